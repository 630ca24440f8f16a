package run

import (
	"context"
	"path/filepath"
	"time"

	"subagy/acceptance/checktree"
	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/supervisor/workspace"
)

// beginRelease returns a function that gives up the disk that the job no longer
// needs. It locks the tree's dependencies now, before the job is final, and that
// function unlocks them, so that a later round cannot start in a half-emptied tree.
func (r *runner) beginRelease() (release func()) {
	giveUp := func() {}
	if r.job.Mode == job.InWorktree && fsutil.Exists(r.job.Work.Worktree) {
		if tree, err := r.space.Tree(context.Background()); err == nil {
			giveUp = tree.Release()
		}
	}
	return func() {
		giveUp()
		if r.job.Mode == job.InWorktree {
			_ = r.store.NoteSize(r.job.ID, stamp.Size(workspace.Folder(r.job))) // only `status` and `doctor` miss it
		}
		if trees, err := r.Config.Trees(r.job.Project); err == nil {
			checktree.Measure(trees)
			checktree.Reclaim(filepath.Dir(trees), time.Now())
		}
	}
}
