package proc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

// strayChildren prints the ids of children that a process group, an environment or TERM would each miss.
const strayChildren = `
setsid sleep 600 & a=$!
env -i "$(command -v setsid)" "$(command -v sleep)" 600 & b=$!
c=$(trap '' TERM; setsid sleep 600 >/dev/null & echo $!)
echo $a $b $c
`

func requireEnded(t *testing.T, pids string) {
	t.Helper()
	if len(strings.Fields(pids)) != 3 {
		t.Fatalf("the children are %q", pids)
	}
	for pid := range strings.FieldsSeq(pids) {
		if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil && !bytes.Contains(stat, []byte(") Z ")) && !bytes.Contains(stat, []byte(") X ")) {
			t.Errorf("still running: %s", stat)
		}
	}
}

// startStray starts a command that stays beside its children, and returns their ids.
func startStray(ctx context.Context, t *testing.T) (*Process, string) {
	r, w := io.Pipe()
	c := bashCommand(strayChildren + "exec sleep 600")
	c.Stdout = w
	p, err := Start(ctx, c)
	if err != nil {
		t.Fatal(err)
	}
	pids, _ := bufio.NewReader(r).ReadString('\n')
	return p, pids
}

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

func TestNothingOutlivesACommand(t *testing.T) {
	t.Parallel()
	pids, _, _, err := Output(t.Context(), bashCommand(strayChildren))
	if err != nil {
		t.Fatal(err)
	}
	requireEnded(t, string(pids))
}

func TestStoppingEndsItsOwnTreeAlone(t *testing.T) {
	t.Parallel()
	p, pids := startStray(t.Context(), t)
	token := NewToken()
	other, others := startStray(OnBehalfOf(t.Context(), token), t)

	why := errors.New("enough")
	stopped, stop := context.WithCancelCause(t.Context())
	stop(why)
	if code, err := p.Wait(stopped); code != 143 || !errors.Is(err, why) {
		t.Errorf("%d, %v", code, err)
	}
	requireEnded(t, pids)
	for pid := range strings.FieldsSeq(others) {
		if stat, _ := os.ReadFile("/proc/" + pid + "/stat"); len(stat) == 0 || bytes.Contains(stat, []byte(") Z ")) {
			t.Errorf("another command's child %s was ended", pid)
		}
	}

	EndLeftovers(token)
	requireEnded(t, others)
	if code, _ := other.Wait(t.Context()); code != 143 {
		t.Errorf("the leftover command exited %d", code)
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
