package acceptance

import (
	"context"
	"path"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/worktree"
)

// recheck looks for work that passes by having changed what tests it. It runs
// the checks again with the base's tests and scripts put back.
func (j *judge) recheck(ctx context.Context) error {
	var deleted, weakened []string
	for _, c := range j.Changes {
		switch {
		case c.Path == config.RepoFile:
			j.find(job.ChecksChanged, "%s was changed, which decides the checks of later jobs", c.Path)
		case c.New.Absent() && isTest(c.Path):
			deleted = append(deleted, c.Path)
		case j.runsFewerTests(ctx, c):
			weakened = append(weakened, c.Path)
		}
	}
	if len(weakened) > 0 {
		j.find(job.ChecksChanged, "fewer tests run than on the base, going by %s", job.Few(weakened))
	}
	if len(deleted) > 0 {
		j.find(job.ChecksChanged, "test files were deleted: %s", job.Few(deleted))
	}
	if len(deleted) > 0 || len(j.commands) == 0 || j.onHead.Failed() != nil {
		return nil
	}
	return j.putBack(ctx)
}

// text is a file's content, or "" if there is none.
func (j *judge) text(ctx context.Context, entry worktree.Entry) (text string) {
	if entry.Regular() {
		text, _ = j.Repo.Blob(ctx, entry.ID) // the checks have just read the same objects
	}
	return text
}

// runsFewerTests catches what cannot be put back: see testsRun.
func (j *judge) runsFewerTests(ctx context.Context, c worktree.Change) bool {
	if !c.Old.Regular() || isTest(c.Path) || path.Ext(c.Path) != ".rs" && !named(c.Path, buildFiles) {
		return false
	}
	return testsRun(c.Path, j.text(ctx, c.New)) < testsRun(c.Path, j.text(ctx, c.Old))
}
