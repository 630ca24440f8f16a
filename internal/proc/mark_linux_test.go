package proc

import (
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

const printMark = "ulimit -S -x"

func TestAProgramStartedBesideACommandDoesNotGetItsMark(t *testing.T) {
	plain := func() string {
		out, err := exec.Command("bash", "-c", printMark).Output()
		if err != nil {
			t.Error(err)
		}
		return strings.TrimSpace(string(out))
	}
	want, stop := plain(), make(chan struct{})
	var starters sync.WaitGroup
	for range 2 {
		starters.Go(func() {
			for {
				select {
				case <-stop:
					return
				default:
					_, _ = Run(t.Context(), Command{Path: "true", NoSweep: true})
				}
			}
		})
	}
	marked := 0
	for range 100 {
		if plain() != want {
			marked++
		}
	}
	close(stop)
	starters.Wait()
	if marked > 0 {
		t.Errorf("%d of 100 got a command's mark", marked)
	}
}

func TestACommandIsMarkedBeforeItRuns(t *testing.T) {
	for _, rules := range []*Rules{nil, {Writable: devices}} {
		for range 20 {
			var out strings.Builder
			c := bashCommand(printMark)
			c.Stdout, c.Sandbox = &out, rules
			p, err := Start(t.Context(), c)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := p.Wait(t.Context()); err != nil || out.String() != fmt.Sprintln(p.mark) {
				t.Fatalf("it has the mark %q, want %d: %v", &out, p.mark, err)
			}
		}
	}
}

func TestACommandIsMarkedWhereItCannotBeTraced(t *testing.T) {
	for _, refusal := range []uint32{unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM), unix.SECCOMP_RET_KILL_PROCESS} {
		t.Run(fmt.Sprint(refusal), func(t *testing.T) {
			defer cannotTrace.Store(false)
			runtime.LockOSThread() // for good, so that the filter ends with the test
			filter := []unix.SockFilter{
				{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
				{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_PTRACE, Jf: 1},
				{Code: unix.BPF_RET | unix.BPF_K, K: refusal},
				{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
			}
			program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
			_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
			if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
				t.Fatal(errno)
			}
			var out strings.Builder
			input, marked := io.Pipe()
			c := bashCommand("cat; " + printMark)
			c.Stdin, c.Stdout, c.Dir = input, &out, t.TempDir()
			p, err := Start(t.Context(), c)
			if err != nil {
				t.Fatal(err)
			}
			marked.Close()
			if _, err := p.Wait(t.Context()); err != nil || out.String() != fmt.Sprintln(p.mark) || !cannotTrace.Load() {
				t.Errorf("it has the mark %q, want %d: %v", &out, p.mark, err)
			}
		})
	}
}
