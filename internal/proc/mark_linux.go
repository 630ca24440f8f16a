package proc

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// On Linux a mark is the soft RLIMIT_LOCKS, which the kernel no longer
// enforces and which survives setsid, exec and an emptied environment.

// startMarked starts a command with its mark. The limit is set on the child
// and never on this process, where any fork on another thread would inherit it.
func startMarked(command func() *exec.Cmd, m mark, rules *Rules) (cmd *exec.Cmd, err error) {
	children.RLock()
	defer children.RUnlock()
	err = confined(rules, func() error {
		if cmd = command(); !cannotTrace.Load() && startStopped(cmd, m) {
			setMark(cmd.Process.Pid, m)
			_ = unix.PtraceDetach(cmd.Process.Pid) // fails only if it has been killed
			return nil
		}
		// Under a debugger, or where tracing is forbidden, the child runs at
		// once. What it forks before it is marked is found as an orphan.
		cmd = command()
		if err := cmd.Start(); err != nil {
			return err
		}
		setMark(cmd.Process.Pid, m)
		cannotTrace.Store(true)
		return nil
	})
	if err == nil {
		children.started.Store(cmd.Process.Pid, true)
	}
	return cmd, err
}

var cannotTrace atomic.Bool

// startStopped starts cmd traced, so that it stops before its first
// instruction, and reports whether it did. The caller is locked to its thread.
func startStopped(cmd *exec.Cmd, m mark) bool {
	cmd.SysProcAttr.Ptrace = true
	cmd.Env = append(cmd.Env, markVariable+strconv.FormatUint(uint64(m), 10)) // for endStranded
	if cmd.Start() != nil {
		return false
	}
	const trapped = 4 // CLD_TRAPPED
	var info unix.Siginfo
	for errors.Is(unix.Waitid(unix.P_PID, cmd.Process.Pid, &info, unix.WEXITED|unix.WSTOPPED|unix.WNOWAIT, nil), unix.EINTR) {
	}
	if info.Code != trapped {
		_ = cmd.Wait() // a seccomp filter killed it for asking to be traced
	}
	return info.Code == trapped
}

// endStranded kills the commands whose starter died in mid-fork. Such a one is
// traced by whoever adopted it, and so stays stopped, with only a variable for a mark.
func endStranded(match func(mark) bool) {
	for _, pid := range otherPids() {
		folder := "/proc/" + strconv.Itoa(pid)
		if status, err := os.ReadFile(folder + "/status"); err != nil || bytes.Contains(status, []byte("\nTracerPid:\t0\n")) {
			continue
		}
		env, _ := os.ReadFile(folder + "/environ")
		for entry := range strings.SplitSeq(string(env), "\x00") {
			digits, found := strings.CutPrefix(entry, markVariable)
			if m, _ := strconv.ParseUint(digits, 10, 64); found && match(mark(m)) {
				setMark(pid, mark(m))
				signalAndWait(mark(m).is, syscall.SIGKILL, time.Second)
			}
		}
	}
}

// setMark fails under a lowered hard limit, which leaves the process group and
// the adoption of orphans to find descendants.
func setMark(pid int, m mark) {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &limit) == nil {
		_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m), Max: limit.Max}, nil)
	}
}

// A mark here outlives its process's parents, so nothing has to be remembered.
func noteDescendants(mark) {}
func finished(mark)        {}

// signalAndWait signals the living processes whose mark matches, waits up to
// limit for them to end, and reports whether there were any.
func signalAndWait(match func(mark) bool, sig syscall.Signal, limit time.Duration) bool {
	var found []int
	seen := map[int]bool{}
	// One that ends while we look may have just forked, as a daemon does.
	for pass, again := 0, true; again && pass < maxPasses; pass++ {
		again = false
		for _, pid := range otherPids() {
			if seen[pid] {
				continue
			}
			seen[pid] = true
			fd, err := signalMarked(pid, match, sig)
			if err == nil {
				found = append(found, fd)
			}
			again = again || errors.Is(err, unix.ESRCH)
		}
	}

	deadline := time.Now().Add(limit)
	for _, fd := range found {
		exited(fd, time.Until(deadline))
		unix.Close(fd)
	}
	return len(found) > 0
}

// maxPasses ends a search on a machine where others' processes keep coming and going.
const maxPasses = 8

var errUnmarked = errors.New("not ours")

// signalMarked signals pid if its mark matches, and returns its pidfd. The
// error is ESRCH if it has ended.
func signalMarked(pid int, match func(mark) bool, sig syscall.Signal) (int, error) {
	check := func() error {
		var limit unix.Rlimit
		err := unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit)
		if err == nil && !match(mark(limit.Cur)) {
			return errUnmarked
		}
		return err
	}
	if err := check(); err != nil {
		return -1, err
	}
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return -1, err
	}
	// A pidfd pins the process, so look again: the id may have been reused.
	if err = check(); err == nil && exited(fd, 0) {
		err = unix.ESRCH
	}
	if err == nil {
		err = unix.PidfdSendSignal(fd, sig, nil, 0)
	}
	if err != nil {
		unix.Close(fd)
	}
	return fd, err
}

func exited(pidfd int, wait time.Duration) bool {
	for deadline := time.Now().Add(wait); ; {
		ms := max(0, int(time.Until(deadline).Milliseconds()))
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}}, ms)
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}

// otherPids lists every process but this one.
func otherPids() []int {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	var pids []int
	self := os.Getpid()
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && pid != self {
			pids = append(pids, pid)
		}
	}
	return pids
}
