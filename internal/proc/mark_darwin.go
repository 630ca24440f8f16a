package proc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// On macOS a mark is an environment variable, so a descendant that empties
// its environment is found only while it stays in the command's process group.
const markVariable = "SUB_AGY_MARK="

func startMarked(command func() *exec.Cmd, m mark, rules *Rules) (*exec.Cmd, error) {
	cmd := command()
	cmd.Env = append(cmd.Env, fmt.Sprintf("%s%d", markVariable, m))
	return cmd, startConfined(cmd, rules)
}

// macOS has no subreaper: launchd takes the orphans.
func forget(int)    {}
func adoptOrphans() {}
func endOrphans()   {}

// signalAndWait signals the living processes whose mark matches, waits up to
// limit for them to end, and reports whether there were any.
func signalAndWait(match func(mark) bool, sig syscall.Signal, limit time.Duration) bool {
	procs, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	if err != nil {
		return false
	}
	queue, err := unix.Kqueue()
	if err != nil {
		return false
	}
	defer unix.Close(queue)

	found := 0
	for i := range procs {
		pid := int(procs[i].Proc.P_pid)
		if pid == os.Getpid() || !match(markOf(pid)) {
			continue
		}
		watch := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_ONESHOT, Fflags: unix.NOTE_EXIT}
		if _, err := unix.Kevent(queue, []unix.Kevent_t{watch}, nil, nil); err == nil && unix.Kill(pid, sig) == nil {
			found++
		}
	}
	deadline := time.Now().Add(limit)
	for left := found; left > 0 && time.Now().Before(deadline); {
		wait := unix.NsecToTimespec(max(0, time.Until(deadline).Nanoseconds()))
		if n, err := unix.Kevent(queue, nil, make([]unix.Kevent_t, left), &wait); err == nil {
			left -= n
		}
	}
	return found > 0
}

func markOf(pid int) mark {
	args, _ := unix.SysctlRaw("kern.procargs2", pid)
	_, rest, _ := bytes.Cut(args, []byte("\x00"+markVariable))
	digits, _, _ := bytes.Cut(rest, []byte{0})
	n, _ := strconv.ParseUint(string(digits), 10, 64)
	return mark(n)
}
