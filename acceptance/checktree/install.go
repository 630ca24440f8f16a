package checktree

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"subagy/internal/detect"
	"subagy/internal/environment"
	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/worktree"
)

// installation is what a tree holds beside its commit. It serves for another
// commit only if installing again would give the same: nothing has written to
// it, and the commits differ in no manifest and in no file that was read to make it.
type installation struct {
	Terms  string   // see environment.Project.Terms
	Commit string   // that it was made for; "" if that did not succeed
	Mixed  bool     // the dependencies are those of yet another commit
	Paths  []string // in the tree

	Copied  stamp.Stamp // of what came from the checkout, before any command ran
	Stamp   stamp.Stamp // of Paths
	Overlay stamp.Stamp // of the folder beside the tree

	Commands []environment.Command
	Reads    stamp.Reads // what the commands read
	Builds   bool        // they also leave other files, which last for one Show
}

// install brings the dependencies, and whatever setup builds, up to the commit.
func (t *Turn) install(ctx context.Context, c Commit, terms string) (failed *job.Check, err error) {
	have := &t.state.Installation
	whole := have.Terms == terms && have.Commit != "" && (c.KeepDependencies || !have.Mixed)
	if whole {
		if whole, err = t.prune(ctx, c); err != nil {
			return nil, err
		}
	}
	if whole {
		if stale, err := t.stale(ctx, c); err != nil || !stale {
			return nil, err
		}
	}

	// Installing over another commit's dependencies would keep what only that one declares.
	if have.Commit, have.Mixed = "", c.KeepDependencies; !whole || !c.KeepDependencies {
		if err := t.reset(ctx, c, terms); err != nil {
			return nil, err
		}
	}
	if len(have.Commands) > 0 {
		if failed, err = t.runSetup(ctx, c); failed != nil || err != nil {
			return failed, err
		}
	}
	if err := t.record(); err != nil {
		return nil, err
	}
	if len(have.Paths)+len(have.Commands) > 0 { // the checks are of the commit, whatever was done to its files
		err = t.files.Restore(ctx, c.ID, c.Changed)
	}
	if err == nil {
		have.Commit = c.ID
	}
	return nil, err
}

// prune removes what checks have written among the dependencies, and reports whether they are still whole.
func (t *Turn) prune(ctx context.Context, c Commit) (whole bool, err error) {
	have := &t.state.Installation
	inTree, err := have.Stamp.Prune(t.Dir(), have.Paths)
	beside, besideErr := have.Overlay.Prune(t.place.private, []string{overlayName})
	if err = errors.Join(err, besideErr); err == nil && inTree.Removed { // perhaps a file that the commit has there
		err = t.files.Restore(ctx, c.ID, c.Changed)
	}
	return inTree.Whole && beside.Whole, err
}

// stale reports whether installing for c could give something other than what is there.
func (t *Turn) stale(ctx context.Context, c Commit) (bool, error) {
	have := &t.state.Installation
	if have.Builds {
		return true, nil
	}
	changes, err := t.files.Changes(ctx, have.Commit, c.ID)
	return slices.ContainsFunc(changes, func(change worktree.Change) bool {
		if c.KeepDependencies && detect.IsManifest(change.Path) {
			return false
		}
		return t.env.AffectsInstall(ctx, change) || have.Reads.Covers(change.Path, change.Old.Absent(), detect.IsManifest)
	}), err
}

// reset leaves just the checkout's dependencies, copying only those that are not there as they were.
func (t *Turn) reset(ctx context.Context, c Commit, terms string) error {
	have := &t.state.Installation
	dependencies, err := t.env.Project.Dependencies()
	if err != nil {
		return err
	}
	if have.Terms != terms {
		have.Copied = nil
	}
	if _, err := have.Copied.Prune(t.Dir(), have.Paths); err != nil {
		return err
	}
	if err := fsutil.RemoveAll(t.env.Overlay); err != nil {
		return err
	}
	if len(have.Paths) > 0 {
		if err := t.files.Restore(ctx, c.ID, c.Changed); err != nil {
			return err
		}
	}
	*have = installation{Terms: terms, Paths: dependencies.Paths(), Mixed: have.Mixed}
	if err := t.env.CopyDependencies(ctx); err != nil {
		return err
	}
	if have.Copied, err = stamp.Take(t.Dir(), dependencies.Copies()); err != nil {
		return err
	}
	have.Commands, err = t.env.Installs(ctx, cmp.Or(t.env.Project.Origin, t.state.First), t.declaring)
	return err
}

// runSetup runs the installation's commands, and notes what they read and leave.
func (t *Turn) runSetup(ctx context.Context, c Commit) (failed *job.Check, err error) {
	have := &t.state.Installation
	files, err := t.files.Files(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	have.Reads = stamp.WatchReads(t.Dir(), files, filepath.Join(t.place.private, "probe"), func() {
		failed, err = t.env.RunAll(ctx, have.Commands, c.Logs)
	})
	if err = cmp.Or(err, t.files.Refresh(context.WithoutCancel(ctx))); failed != nil || err != nil {
		return failed, err
	}
	return nil, t.files.EachStray(ctx, have.Paths, func(name string) error {
		if t.env.IsDependency(name) {
			have.Paths = append(have.Paths, name)
		} else if path.Base(name) != "__pycache__" {
			have.Builds = true
		}
		return nil
	})
}

// record stamps the installation, so that a check's writes to it can be told.
func (t *Turn) record() (err error) {
	have := &t.state.Installation
	if err := t.env.Prepare(); err != nil {
		return err
	}
	dependencies, err := t.env.Project.Dependencies()
	if err != nil {
		return err
	}
	if have.Stamp = have.Copied; len(have.Commands) > 0 || len(have.Paths) != len(dependencies.Copies()) {
		if have.Stamp, err = stamp.Take(t.Dir(), have.Paths); err != nil {
			return err
		}
	}
	have.Overlay, err = stamp.Take(t.place.private, []string{overlayName})
	return err
}
