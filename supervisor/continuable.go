package supervisor

import (
	"cmp"
	"context"
	"errors"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/store"
	"subagy/worktree"
)

// canContinue says why a job cannot have the round, or nil.
func (s *Service) canContinue(ctx context.Context, j *job.Job, f Followup) error {
	if j.State.Active() {
		return job.StillActive(j, job.ExitFailure)
	}
	if _, err := s.store.Rounds(j.ID); err != nil {
		return err
	}
	if j.Mode == job.InWorktree && (j.Work.Worktree == "" || j.Work.Base == "" && !j.Work.AwaitsJobs()) {
		return store.Damaged(j.ID, errors.New("it no longer says where its work is"))
	}
	if !fsutil.Exists(j.Project) {
		return job.Errorf(job.ExitNoRepository, "the project of job %s is no longer at %s", j.ID, j.Root).
			Hintf("Run this from where the repository is now.")
	}
	repo := s.tracker.Repo(j)
	if j.Cleaned && j.Work.Head != "" {
		if head, err := repo.ResolveCommit(ctx, j.Work.Head); err != nil || head == "" {
			return job.Errorf(job.ExitFailure, "the commits of job %s are no longer in the repository", j.ID).Hintf("Start a new job.")
		}
	}
	target := cmp.Or(f.Onto, j.Work.Target)
	switch {
	case j.Kind == job.KindVerify && f.Message != "":
		return job.Errorf(job.ExitFailure, "job %s has no agent to hear that", j.ID).Hintf("Mend the work, and run `sub-agy verify` on it again.")
	case f.Cause == job.CauseVerify && j.Mode == job.ReadOnly:
		return job.Errorf(job.ExitUsage, "job %s only read, so it has no work to judge", j.ID).Hintf("See this project's jobs: sub-agy list")
	case f.Cause == job.CauseVerify && j.Work.Base == "":
		return job.Errorf(job.ExitFailure, "job %s has not started", j.ID).Hintf("Start it: sub-agy retry %s", j.ID)
	case f.Cause != job.CauseSync:
		return nil
	case j.Mode != job.InWorktree:
		return job.Errorf(job.ExitFailure, "job %s has no branch to bring up to date", j.ID).Hintf("Only a job with a worktree can be synced.")
	case j.Work.Base == "":
		return job.Errorf(job.ExitFailure, "job %s has not started", j.ID).Hintf("Start it: sub-agy retry %s", j.ID)
	case target == "":
		return job.Errorf(job.ExitFailure, "job %s did not start from a branch, so there is none to follow", j.ID).
			Hintf("Name one: sub-agy sync %s --onto BRANCH", j.ID)
	}
	tip, err := repo.ResolveCommit(ctx, target)
	if err == nil && tip == "" {
		err = job.Errorf(job.ExitFailure, "the branch %s, which job %s started from, is gone", worktree.Short(j.Work.Target), j.ID).
			Hintf("Name another: sub-agy sync %s --onto BRANCH", j.ID)
	}
	return err
}
