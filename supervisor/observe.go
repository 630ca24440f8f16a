package supervisor

import (
	"cmp"
	"context"
	"errors"
	"io"

	"subagy/acceptance/review"
	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor/run"
	"subagy/worktree"
)

// Load returns the jobs with these ids as they really stand. One that has been purged is Missing.
func (s *Service) Load(ctx context.Context, ids ...string) ([]*job.Job, error) {
	return s.tracker.Load(ctx, ids...)
}

// Refresh reads a job again.
func (s *Service) Refresh(ctx context.Context, j *job.Job) (*job.Job, error) {
	return s.tracker.Refresh(ctx, j)
}

// Await keeps jobs up to date as each one ends, until all have or enough, if not nil, says so.
func (s *Service) Await(ctx context.Context, jobs []*job.Job, enough func() bool) error {
	return s.tracker.Await(ctx, jobs, enough)
}

// Cancel stops jobs, and returns them once their processes are gone and their work is saved.
func (s *Service) Cancel(ctx context.Context, jobs ...*job.Job) ([]*job.Job, error) {
	return s.tracker.Cancel(ctx, jobs...)
}

// Attend waits for a foreground job, cancels it if ctx ends first, and harvests its result.
func (s *Service) Attend(ctx context.Context, id string) (*reply.Result, error) {
	jobs, err := s.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if err = s.Await(ctx, jobs, nil); ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
		jobs, err = s.Cancel(ctx, jobs...)
	}
	if err != nil {
		return nil, err
	}
	result, err := s.Result(ctx, jobs[0], 0)
	if err != nil {
		return nil, err
	}
	return result, s.Harvest(jobs[0])
}

// Rounds returns a job's rounds, the last of them in agreement with j.
func (s *Service) Rounds(j *job.Job) ([]job.Round, error) { return s.tracker.Rounds(j) }

// Result describes round n of a job, or its last for 0.
func (s *Service) Result(ctx context.Context, j *job.Job, n int) (*reply.Result, error) {
	return s.tracker.Result(ctx, j, n)
}

// ErrReadOnly means that the state folder cannot be written from here.
var ErrReadOnly = errors.New("the state folder is read-only here")

// Harvest notes that a finished job's result has been read.
func (s *Service) Harvest(j *job.Job) error {
	if s.store.ReadOnly {
		return ErrReadOnly
	}
	return s.store.Harvest(j)
}

// Logs are the paths of a job's files that scripts may read.
type Logs struct{ Events, Activity, Result string }

// Logs names the files of the job with this id.
func (s *Service) Logs(id string) Logs {
	folder := s.store.Home.Job(id)
	return Logs{folder.Events(), folder.Activity(), folder.Result()}
}

// DiffOptions pick what Diff shows.
type DiffOptions struct {
	Round int  // as of this round; 0 is as last saved
	Only  bool // what that round changed, and not all since the base
	Stat  bool
}

// Diff writes a job's changes.
func (s *Service) Diff(ctx context.Context, w io.Writer, j *job.Job, o DiffOptions) error {
	from, to := j.Work.Base, j.Work.Head
	if o.Round != 0 || o.Only {
		rounds, err := s.tracker.UpTo(j, o.Round)
		if err != nil {
			return err
		}
		round := &rounds[len(rounds)-1]
		if from, to = round.Base, round.Head; o.Only {
			from = cmp.Or(round.Start, to)
		}
	} else if j.State.Active() && from == to {
		return job.StillActive(j, job.ExitNotFinished)
	} else if j.Moved { // what a merge would bring
		to = worktree.Heads + j.Work.Branch
	}
	if from == to {
		return nil
	}
	return s.tracker.Repo(j).Patch(ctx, w, from, to, o.Stat)
}

// ReviewTarget freezes the changes of the job that name stands for.
func (s *Service) ReviewTarget(ctx context.Context, p *Project, name string) (*review.Target, error) {
	j, err := s.Find(ctx, p.Dir, name)
	switch {
	case err != nil:
		return nil, err
	case j.State.Active():
		return nil, job.StillActive(j, job.ExitNotFinished)
	case j.Mode == job.ReadOnly:
		return nil, job.Errorf(job.ExitUsage, "job %s only read, so it has no changes to review", j.ID).Hintf("See this project's jobs: sub-agy list")
	case j.Moved:
		return nil, job.Errorf(job.ExitFailure, "the branch of job %s has moved since its verdict", j.ID).Hintf("Have it judged first: sub-agy verify %s", j.ID)
	case j.Project != p.Key:
		return nil, job.Errorf(job.ExitUsage, "job %s belongs to %s", j.ID, j.Root).Hintf("Run this there, or pass --cwd.")
	}
	spec, err := s.store.Spec(j.ID)
	if err != nil {
		return nil, err
	}
	rounds, err := s.Rounds(j)
	if err != nil {
		return nil, err
	}
	earlier, _ := run.History(rounds).LastReview()
	target, err := review.OfJob(ctx, s.tracker.Repo(j), j, spec.Plan, &rounds[len(rounds)-1].Judgement, earlier)
	if err == nil && p.Plain { // its commits are its own, so the reviewer reads the folder
		target.Spec.Commit = ""
	}
	return target, err
}
