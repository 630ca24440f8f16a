package proc

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Detach starts this program again with args, in a session of its own and
// with none of our streams, so that it outlives us and our caller. It reads
// input on stdin, writes a crash to log, and takes over the locks, which it
// gets back from Inherit.
func Detach(args []string, input []byte, log *os.File, locks ...*Lock) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer w.Close()

	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = "/", r, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	for _, lock := range locks {
		cmd.ExtraFiles = append(cmd.ExtraFiles, lock.file)
	}
	closeInheritedOnExec()
	err = cmd.Start()
	r.Close()
	if err != nil {
		return fmt.Errorf("start %s: %w", self, err)
	}
	go cmd.Wait() //nolint:errcheck // only reaps it, should it end before we do
	if _, err := w.Write(input); err != nil {
		return fmt.Errorf("hand over to the supervisor: %w", err)
	}
	for _, lock := range locks {
		lock.file.Close() // without unlocking: the child holds it now
		lock.file = nil
	}
	return nil
}

// closeInheritedOnExec keeps descriptors that our caller leaked to us, such
// as a pipe that it reads to the end, from living on in a detached child.
func closeInheritedOnExec() {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1) // on macOS, ReadDir stops at a kqueue, which it cannot stat
	for _, name := range names {
		if fd, err := strconv.Atoi(name); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}

// Inherit returns the nth lock (from 0) that Detach passed, whose file is path.
func Inherit(n int, path string) *Lock {
	fd := 3 + n
	syscall.CloseOnExec(fd)
	return &Lock{file: os.NewFile(uintptr(fd), path), path: path}
}
