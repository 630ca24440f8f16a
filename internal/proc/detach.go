package proc

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Detached is a process that Detach has started, and that waits for its input.
type Detached struct {
	input *os.File
	locks []*Lock
}

// Detach starts this program again with args, in a session of its own and
// with none of our streams, so that it outlives us and our caller. It writes a
// crash to log, and shares the locks, which it gets back from Inherit.
// Call Send or Close on the result.
func Detach(args []string, log *os.File, locks ...*Lock) (*Detached, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()

	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = "/", r, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	for _, lock := range locks {
		cmd.ExtraFiles = append(cmd.ExtraFiles, lock.file)
	}
	closeInheritedOnExec()
	if err := cmd.Start(); err != nil {
		w.Close()
		return nil, fmt.Errorf("start %s: %w", self, err)
	}
	go cmd.Wait() //nolint:errcheck // only reaps it, should it end before we do
	return &Detached{input: w, locks: locks}, nil
}

// Send gives the process all of its stdin, and leaves the locks to it.
func (d *Detached) Send(input []byte) error {
	defer d.Close()
	if _, err := d.input.Write(input); err != nil {
		return fmt.Errorf("hand over to the supervisor: %w", err)
	}
	for _, lock := range d.locks {
		lock.file.Close() // without unlocking: the child holds it now
		lock.file = nil
	}
	return nil
}

// Close ends the process's stdin. It does nothing after Send.
func (d *Detached) Close() { d.input.Close() }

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
