package proc

import (
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

// SandboxAvailable says why commands cannot be confined here, or nil.
func SandboxAvailable() error {
	_, err := landlockVersion()
	return err
}

// confined calls start on a thread of its own, which it has confined and then
// discards. A child inherits its thread's confinement, so no launcher is needed.
func confined(rules *Rules, start func() error) error {
	if rules == nil {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		return start()
	}
	real := rules.resolved()
	set, err := newRuleset(real)
	if err != nil {
		return fmt.Errorf("build the sandbox: %w", err)
	}
	defer unix.Close(set.fd)

	return onOwnThread(func() error {
		// This thread is in the child's domain while it lasts, and shares our
		// memory. A process that is not dumpable cannot be looked into.
		err := errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropCapabilities())
		if err != nil {
			return fmt.Errorf("enter the sandbox: %w", err)
		}
		if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(set.fd), 0, 0); errno != 0 {
			return fmt.Errorf("enter the sandbox: %w", errno)
		}
		guardCalls(real)
		return start()
	})
}

// dropCapabilities gives up, for this thread and its children, the powers of
// root that reach past Landlock. Some of them read any process's environment.
func dropCapabilities() error {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil || sets == [2]unix.CapUserData{} {
		return err
	}
	for _, capability := range []int{
		unix.CAP_SYS_ADMIN, unix.CAP_PERFMON, unix.CAP_SYS_PTRACE, unix.CAP_BPF, unix.CAP_SYS_MODULE, unix.CAP_SYS_RAWIO, unix.CAP_SYS_BOOT,
	} {
		set, bit := &sets[capability/32], uint32(1)<<(capability%32)
		set.Effective, set.Permitted, set.Inheritable = set.Effective&^bit, set.Permitted&^bit, set.Inheritable&^bit
	}
	return unix.Capset(&header, &sets[0])
}

// onOwnThread runs f on a thread that ends with it.
func onOwnThread(f func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The main thread cannot end. Keep it busy so that f gets another.
			defer runtime.UnlockOSThread()
			done <- onOwnThread(f)
			return
		}
		done <- f()
	}()
	return <-done
}

func systemTemp() []string { return nil }
