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
