package proc

import (
	"io"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestExitCodes(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]int{"true": 0, "exit 7": 7, "kill -KILL $$": 137, "cat": 0} {
		if code, err := Run(t.Context(), bashCommand(script)); code != want || err != nil {
			t.Errorf("%s: %d, %v", script, code, err)
		}
	}
	if _, err := Run(t.Context(), Command{Path: "/no/such/program"}); err == nil {
		t.Error("a missing program ran")
	}
}

func TestUnreadInputHoldsNothingUp(t *testing.T) {
	t.Parallel()
	c := bashCommand("head -c 3")
	c.Stdin = strings.NewReader(strings.Repeat("x", 1<<20))
	if out, _, _, err := Output(t.Context(), c); string(out) != "xxx" || err != nil {
		t.Errorf("%q, %v", out, err)
	}
}

// stalling takes longer over its first write than a pipe is given to drain.
type stalling struct {
	got     []byte
	stalled io.Closer
}

func (s *stalling) Write(p []byte) (int, error) {
	if s.got == nil {
		s.stalled.Close()
		time.Sleep(drainLimit + 300*time.Millisecond)
	}
	s.got = append(s.got, p...)
	return len(p), nil
}

func TestASlowReaderLosesNoOutput(t *testing.T) {
	t.Parallel()
	r, w := io.Pipe()
	out, c := &stalling{stalled: w}, bashCommand("echo first; cat; echo last")
	c.Stdin, c.Stdout = r, out
	if _, err := Run(t.Context(), c); err != nil || string(out.got) != "first\nlast\n" {
		t.Errorf("%q, %v", out.got, err)
	}
}

func TestAChildThatIsLeftWithStderrHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	c := bashCommand("sleep 600 >/dev/null & echo $!")
	c.NoSweep = true
	out, _, _, err := Output(t.Context(), c)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil || pid == 0 || syscall.Kill(pid, syscall.SIGKILL) != nil {
		t.Errorf("it printed %q: %v", out, err)
	}
}
