package proc

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// On Linux a mark is the soft RLIMIT_LOCKS, which the kernel no longer
// enforces and which survives setsid, exec and an emptied environment.

// children guards forking, since a limit belongs to the whole process.
var children = struct {
	sync.Mutex
	started  map[int]bool // by Start, whose Wait reaps them
	adopting bool
}{started: map[int]bool{}}

func startMarked(cmd *exec.Cmd, m mark, rules *Rules) error {
	children.Lock()
	defer children.Unlock()

	var old unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &old) == nil {
		// Under a lowered hard limit this fails, which leaves the process
		// group and the adoption of orphans to find descendants.
		_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: uint64(m), Max: old.Max})
		defer unix.Setrlimit(unix.RLIMIT_LOCKS, &old) //nolint:errcheck // it was in force a moment ago
	}
	err := startConfined(cmd, rules)
	if err == nil {
		children.started[cmd.Process.Pid] = true
	}
	return err
}

func forget(pid int) {
	children.Lock()
	defer children.Unlock()
	delete(children.started, pid)
}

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

// adoptOrphans makes this process the parent of its orphaned descendants, and
// reaps them as they end, as init would.
func adoptOrphans() {
	children.Lock()
	defer children.Unlock()
	if unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != nil {
		return
	}
	children.adopting = true
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGCHLD)
	go func() {
		for range ended {
			children.Lock()
			reapOrphans()
			children.Unlock()
		}
	}()
}

// reapOrphans reaps ended children up to the first that a Wait is about to
// reap, and reports whether any child remains. The caller holds children.
func reapOrphans() bool {
	for {
		var info childInfo
		if unix.Waitid(unix.P_ALL, 0, info.siginfo(), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) != nil {
			return false
		}
		if info.pid == 0 || children.started[int(info.pid)] {
			return true
		}
		_, _ = unix.Wait4(int(info.pid), nil, unix.WNOHANG, nil) // it has ended, so this cannot fail
	}
}

// endOrphans kills adopted processes that shed their mark. It cannot tell whose
// they are, so it acts only when no command is running.
func endOrphans() {
	children.Lock()
	defer children.Unlock()
	for children.adopting && reapOrphans() && len(children.started) == 0 {
		killed := false
		for _, pid := range otherPids() {
			if parentOf(pid) == os.Getpid() && unix.Kill(pid, unix.SIGKILL) == nil {
				_, _ = unix.Wait4(pid, nil, 0, nil) // its own children are ours next
				killed = true
			}
		}
		if !killed {
			return
		}
	}
}

// childInfo is the siginfo that waitid fills, whose pid x/sys leaves unnamed.
type childInfo struct {
	_   [3]int32
	_   [0]uintptr // the union that follows is aligned as a pointer
	pid int32
	_   [unsafe.Sizeof(unix.Siginfo{})]byte
}

func (c *childInfo) siginfo() *unix.Siginfo { return (*unix.Siginfo)(unsafe.Pointer(c)) }
