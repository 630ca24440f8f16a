package main

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// hideLandlock makes the kernel seem to have no Landlock, for the programs that
// this test starts. It binds the test to a thread, which ends with it.
func hideLandlock(t *testing.T) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		t.Fatal(errno)
	}
}

func TestWithNoSandboxRunRefusesUntilTheUserOptsOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	hideLandlock(t)
	const line = `sandbox = \"off\"`
	if r := w.try("run", "--text=Do it."); r.code != 1 || !strings.Contains(r.stdout, line) || !strings.Contains(r.stdout, "config.toml") {
		t.Errorf("run: %+v", r)
	}
	if left := w.sh(`git branch --list 'agy/*'; sub-agy list`); left != "[]" {
		t.Errorf("it left %s", left)
	}
	if r := w.try("doctor"); r.code != 1 || !strings.Contains(r.stdout, `"unavailable"`) || !strings.Contains(r.stdout, line) {
		t.Errorf("doctor: %+v", r)
	}
	w.configure(`sandbox = "off"`)
	w.must(nil, "run", "--wait", "--text="+scripted("checks: [test -e work]", "touch work"))
}
