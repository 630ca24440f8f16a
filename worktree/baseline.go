package worktree

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"subagy/internal/fsutil"

	"github.com/google/renameio/v2"
)

// baseline is what was in a tree, beyond its commit, before any agent ran.
type baseline struct {
	At         time.Time         `json:"at"`
	Ignored    []string          `json:"ignored"` // never to be committed
	Touched    map[string]string `json:"touched"` // fingerprints of other files that setup changed
	Submodules []submodule       `json:"submodules"`
	Nested     []string          `json:"nested"`     // repositories made in the tree since
	ByHand     []string          `json:"by_hand"`    // ignored files that someone changed between rounds
	Unfinished bool              `json:"unfinished"` // setup failed, and has to be run again
}

func (t *Tree) baselinePath() string { return filepath.Join(t.Private, "baseline.json") }

// Ready reports whether MarkReady has been called.
func (t *Tree) Ready() bool { return fsutil.Exists(t.baselinePath()) }

// Unfinished reports whether the tree was last marked after a setup that failed.
func (t *Tree) Unfinished() bool {
	base, err := t.baseline()
	return err == nil && base.Unfinished
}

// Readiness is how readying a tree went.
type Readiness int

// A tree is marked even when its setup fails, so that what a person then does
// in it can be told from what setup did.
const (
	SetUp    Readiness = iota
	Pristine           // it holds only what Fill put there, which spares looking
	Unfinished
)

// MarkReady notes that what the tree now holds is not the agent's doing.
func (t *Tree) MarkReady(ctx context.Context, how Readiness) error {
	base, err := t.baseline()
	if err != nil {
		return err
	}
	base.Touched, base.Submodules, base.Unfinished = map[string]string{}, t.submodules, how == Unfinished
	if how != Pristine {
		found, err := t.status(ctx)
		if err != nil {
			return err
		}
		base.Ignored = found.ignored
		for _, paths := range [][]string{found.modified, found.deleted, found.untracked, found.submodules, found.closed} {
			for _, path := range paths {
				base.Touched[path] = t.fingerprint(path)
			}
		}
	}
	base.At = time.Now()
	return t.putBaseline(base)
}

func (t *Tree) putBaseline(base *baseline) error {
	text, err := json.Marshal(base)
	if err != nil {
		return err
	}
	return renameio.WriteFile(t.baselinePath(), text, 0o600, renameio.WithTempDir(t.Private))
}

func (t *Tree) baseline() (*baseline, error) {
	base := new(baseline)
	text, err := os.ReadFile(t.baselinePath())
	if errors.Is(err, fs.ErrNotExist) {
		return base, nil
	}
	if err == nil {
		err = json.Unmarshal(text, base)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", t.baselinePath(), err)
	}
	return base, nil
}

// bySetup reports whether setup changed a path, and nobody has since.
func (t *Tree) bySetup(base *baseline, name string) bool {
	was, ok := base.Touched[name]
	return ok && was == t.fingerprint(name)
}

// fingerprint tells apart the contents that a path may have.
func (t *Tree) fingerprint(name string) string {
	full := filepath.Join(t.Dir, name)
	info, err := os.Lstat(full)
	if err != nil {
		return "absent"
	}
	sum := sha256.New()
	if target, err := os.Readlink(full); err == nil {
		sum.Write([]byte(target))
	} else if f, err := os.OpenFile(full, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		_, _ = io.Copy(sum, f) // a folder has no content, which is as good a fingerprint
		f.Close()
	}
	return fmt.Sprintf("%v %x", info.Mode(), sum.Sum(nil))
}
