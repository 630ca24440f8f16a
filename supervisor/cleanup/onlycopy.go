package cleanup

import (
	"context"
	"slices"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/supervisor/merge"
	"subagy/supervisor/workspace"
	"subagy/worktree"
)

// onlyCopy says what a cleaning would destroy for good, or nil. The commits of
// a candidate that has been ranked are not needed, unless a person added to them.
func (c Cleaner) onlyCopy(ctx context.Context, j *job.Job, ranked bool, o Options) error {
	keep := func(hint, format string, args ...any) error {
		return job.Errorf(job.ExitFailure, "kept job "+j.ID+": "+format, args...).Hintf("%s, or pass --force to lose it.", hint)
	}
	if j.Work.Branch == "" && !o.Purge {
		return nil
	}
	if j.Work.Branch == "" { // its record holds its answer, or the folder as it was before
		if rounds, _ := c.Store.Rounds(j.ID); len(rounds) > 0 {
			if i := slices.IndexFunc(rounds, func(r job.Round) bool { return r.Lost != nil }); i >= 0 {
				return keep("Bring it back ("+rounds[i].Lost.Restore+")", "it may hold the only copy of your work in %s", job.Few(rounds[i].Lost.Paths))
			}
		}
		if !j.Harvested {
			return keep("Read it with `sub-agy result "+j.ID+"`", "it has no branch, and nobody has read its result")
		}
		return nil
	}

	repo, dir := c.Repo(j), j.Work.Worktree
	if !fsutil.Exists(j.Project) && fsutil.Exists(dir) {
		return keep("Run this from where the repository is now", "its repository is no longer at %s, so its worktree may be all that is left", j.Root)
	} else if !fsutil.Exists(j.Project) {
		return nil
	}
	if workspace.Worktree(c.Home, j).Locked() {
		return keep("Run `git worktree unlock "+dir+"`", "its worktree is locked")
	}
	if lost, err := c.unsaved(ctx, j); err != nil {
		return keep("Look at "+dir, "cannot tell whether its worktree holds unsaved work: %v", err)
	} else if len(lost) > 0 {
		return keep("Commit or copy what you need from "+dir, "its worktree holds what is in no commit: %s", job.Few(lost))
	}

	tip, err := repo.ResolveCommit(ctx, worktree.Heads+j.Work.Branch)
	if err != nil {
		return err
	}
	branchless := tip == "" && fsutil.Exists(dir) && j.Work.Head != ""
	if branchless { // with the branch gone, the worktree is what is left of it
		tip = j.Work.Head
	} else if !o.DeleteBranch || tip == "" {
		return nil
	}
	if ranked && tip == j.Work.Head {
		return nil
	}
	if j.Landed, err = merge.Landed(ctx, repo, j, tip); err != nil || j.Landed {
		j.Landed = j.Landed && tip != j.Work.Base
		return err
	}
	if branchless {
		return keep("Put its branch back (git branch "+j.Work.Branch+" "+tip+")", "its branch is gone, and its commits are on no other")
	}
	how := "git merge " + j.Work.Branch
	if j.Trust() == job.MayLand {
		how = "sub-agy land " + j.ID + ", or " + how
	}
	return keep("Take it in ("+how+"), leave out --delete-branch", "%s has commits that are on no other branch", j.Work.Branch)
}

func (c Cleaner) unsaved(ctx context.Context, j *job.Job) ([]string, error) {
	if !fsutil.Exists(j.Work.Worktree) && !workspace.Worktree(c.Home, j).Registered() {
		return nil, nil
	}
	spec, err := c.Store.Spec(j.ID)
	if err != nil {
		return nil, err
	}
	owner, release, err := c.BorrowScratch()
	if err != nil {
		return nil, err
	}
	defer release()
	return c.workspace(j, spec, owner).Unsaved(ctx)
}
