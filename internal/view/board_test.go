package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func frame(t *testing.T, o Options) string {
	jobs := honest.jobs()
	slices.Reverse(jobs)
	return screen(t, o, func(v *View) error { v.Board().Draw(jobs); return nil })
}

func TestBoardFitsAndReturnsToItsTop(t *testing.T) {
	for height := 2; height < 30; height++ {
		o := terminal(40)
		o.Height = func() int { return height }
		got := frame(t, o)
		lines := strings.Count(got, "\n")
		if lines >= height || !strings.HasSuffix(got, fmt.Sprintf("\x1b[%dA", lines)) {
			t.Errorf("height %d: %q", height, got)
		}
		if height > 6 && strings.Count(got, "● running") != 2 {
			t.Errorf("height %d hides a running job: %q", height, got)
		}
		if hidden := strings.Count(got, "○")+strings.Count(got, "✓ pass") < 4; hidden && !strings.Contains(got, "not shown") {
			t.Errorf("height %d hides jobs without saying so: %q", height, got)
		}
	}
}

func TestBoardNeedsACapableTerminal(t *testing.T) {
	for _, o := range []Options{{}, {Live: true, JSON: true}, {Live: true, dumb: true}} {
		if got := frame(t, o); got != "" {
			t.Errorf("%+v drew %q", o, got)
		}
	}
}

func TestBoardMakesWayOnce(t *testing.T) {
	got := screen(t, terminal(80), func(v *View) error {
		b := v.Board()
		b.Draw(honest.jobs())
		v.Notice("look")
		b.Close()
		return nil
	})
	if !strings.HasSuffix(got, "A"+eraseBoard+"warning: look\n") {
		t.Errorf("got %q", got)
	}
}
