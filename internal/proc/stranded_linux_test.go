package proc

import (
	"os/exec"
	"runtime"
	"syscall"
	"testing"
)

func TestACommandThatWasNeverLetGoIsEnded(t *testing.T) {
	runtime.LockOSThread() // the tracer, which never marks or frees it
	defer runtime.UnlockOSThread()
	token, cmd := NewToken(), exec.Command("sleep", "600")
	cmd.SysProcAttr = new(syscall.SysProcAttr)
	if !startStopped(cmd, nextMark(OnBehalfOf(t.Context(), token))) {
		t.Skip("tracing is forbidden here")
	}
	defer cmd.Wait()         //nolint:errcheck // it is killed
	defer cmd.Process.Kill() //nolint:errcheck // or has ended
	ended := func() bool {
		var status syscall.WaitStatus
		for {
			if pid, _ := syscall.Wait4(cmd.Process.Pid, &status, syscall.WNOHANG, nil); pid <= 0 || status.Signaled() {
				return status.Signaled()
			}
		}
	}
	if EndLeftovers(NewToken()); ended() {
		t.Fatal("another's recovery ended it")
	}
	if EndLeftovers(token); !ended() {
		t.Error("it is still stopped")
	}
}
