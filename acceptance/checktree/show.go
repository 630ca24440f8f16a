package checktree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"subagy/internal/environment"
	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/worktree"
)

// Commit says what a tree should hold.
type Commit struct {
	ID      string
	Trusted bool     // no agent had a hand in it; see worktree.Tree.Fill
	Changed []string // what the work under test changed
	Logs    string   // the start of the path of each setup command's log

	// KeepDependencies leaves the installed ones as they are, for a commit that
	// is a part of the one shown last in this turn.
	KeepDependencies bool
}

// Show makes the tree hold a commit and its dependencies, and nothing that an
// earlier check left. It returns the setup command that failed, if one did.
func (t *Turn) Show(ctx context.Context, c Commit) (failed *job.Check, err error) {
	ctx = t.marked(ctx)
	if c.KeepDependencies = c.KeepDependencies && t.declaring != ""; !c.KeepDependencies {
		t.declaring = c.ID
	}
	reused := t.state.Commit != ""
	if failed, err = t.show(ctx, c); err != nil && reused && ctx.Err() == nil {
		t.Clean() // a check may have left it in any state, and its last commit may be gone
		failed, err = t.show(ctx, c)
	}
	t.shown = c
	return failed, err
}

// Clean makes the next Show start from nothing.
func (t *Turn) Clean() { t.state = state{} }

func (t *Turn) show(ctx context.Context, c Commit) (*job.Check, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	terms, err := t.env.Project.Terms()
	if err != nil {
		return nil, err
	}
	// A git that is stopped halfway would cost the next job the whole tree, so
	// in a tree that is worth keeping it is left to finish.
	moving := ctx
	if t.state.Commit != "" {
		moving = context.WithoutCancel(ctx)
	}
	if err := t.move(moving, c); err != nil {
		t.Clean()
		return nil, err
	}
	if t.shown.ID == "" || t.state.Installation.Terms == "" {
		if err := t.env.Surround(); err != nil {
			return nil, err
		}
	}
	return t.install(ctx, c, terms)
}

// move puts the commit's files in the tree, and removes all others but dependencies.
func (t *Turn) move(ctx context.Context, c Commit) error {
	var changes []worktree.Change
	layout, err := t.layout(), error(nil)
	fresh := t.state.Layout != layout || !t.files.Filled() || !fsutil.Exists(t.Dir())
	if !fresh {
		if changes, err = t.files.Changes(ctx, t.state.Commit, c.ID); err != nil {
			return err
		}
		// Attributes decide the bytes of files that git would not write again.
		fresh = slices.ContainsFunc(changes, func(c worktree.Change) bool { return path.Base(c.Path) == ".gitattributes" })
	}
	if fresh {
		first := c.ID
		if t.state.Layout == layout {
			first = t.state.First
		}
		t.state = state{Layout: layout, First: first}
		if err := t.place.remove(); err != nil {
			return err
		}
		if err := t.files.Create(ctx, t.sparse); err != nil {
			return err
		}
	}
	for _, name := range crateRoots(worktree.Paths(changes), func(name string) bool { return fsutil.Exists(filepath.Join(t.Dir(), name)) }) {
		if stamp.Inside(t.Dir(), name) {
			os.Remove(filepath.Join(t.Dir(), name)) // git writes it again, with a new time
		}
	}
	if err := t.files.Switch(ctx, c.ID, c.Trusted, c.Changed); err != nil {
		return err
	}
	t.state.Commit = c.ID
	if _, err := t.files.FillSubmodules(ctx, t.files.Root); err != nil || fresh {
		return err
	}
	return t.files.EachStray(ctx, t.state.Installation.Paths, func(name string) error {
		full := filepath.Join(t.Dir(), name)
		if environment.IsCargoTarget(full) {
			return trimTarget(full)
		}
		return fsutil.RemoveAll(full)
	})
}

// layout differs between jobs that cannot share a git folder.
func (t *Turn) layout() string {
	text := fmt.Appendf(nil, "1 %q %q", t.files.Common, t.Dir())
	for _, name := range []string{"config.worktree", "info/sparse-checkout"} {
		if t.sparse != "" {
			settings, _ := os.ReadFile(filepath.Join(t.sparse, name)) // most have neither
			text = append(text, settings...)
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
