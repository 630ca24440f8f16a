package proc

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// children tells commands from adopted orphans. It is read-locked while a
// command starts, so that the new child is never taken for an orphan.
var children struct {
	sync.RWMutex
	started  sync.Map // the ids of commands, which their own Wait reaps
	adopting bool
}

func forget(pid int) { children.started.Delete(pid) }

func anyStarted() bool {
	for range children.started.Range {
		return true
	}
	return false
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
		if _, started := children.started.Load(int(info.pid)); info.pid == 0 || started {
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
	for children.adopting && reapOrphans() && !anyStarted() {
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
