package doctor

import (
	"fmt"
	"strings"
	"testing"

	"subagy/internal/proc"
)

func TestTheTrialNoticesEachFaultOfASandbox(t *testing.T) {
	for want, spoil := range map[string]func(rules *proc.Rules, dir string) *proc.Rules{
		"<nil>":                            func(r *proc.Rules, _ string) *proc.Rules { return r },
		"cannot write where it is allowed": func(r *proc.Rules, dir string) *proc.Rules { return r.Sealing(dir + "/open") },
		"cannot read what it is allowed":   func(r *proc.Rules, dir string) *proc.Rules { return r.Hiding(dir + "/plain") },
		"can write where it must not":      func(*proc.Rules, string) *proc.Rules { return nil },
		"can read what it must not":        func(r *proc.Rules, dir string) *proc.Rules { return r.Unhiding(dir + "/hidden") },
	} {
		dir := t.TempDir()
		if got := fmt.Sprint(tryIn(t.Context(), dir, func(r *proc.Rules) *proc.Rules { return spoil(r, dir) })); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAStrayChildIsEnded(t *testing.T) {
	if err := tryStray(t.Context()); err != nil {
		t.Error(err)
	}
}
