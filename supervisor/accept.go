package supervisor

import (
	"context"
	"errors"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Accept records a person's word that a job's commit will do, whatever its
// verdict. The jobs that had stopped for it go back in line.
func (s *Service) Accept(ctx context.Context, j *job.Job, reason string, caller Caller) (*reply.Accepted, error) {
	if err := errors.Join(byPerson("accept"), s.Writable()); err != nil {
		return nil, err
	}
	done := &reply.Accepted{JobID: j.ID, Title: j.Title, HasBranch: j.Mode == job.InWorktree, Resumed: []string{}, Warnings: []string{}}
	err := s.tracker.Revise(ctx, j.ID, func(stored *job.Job, last *job.Round) (bool, error) {
		if err := acceptable(s.tracker.Current(ctx, stored)); err != nil {
			return false, err
		}
		last.Accepted = &job.Acceptance{Reason: reason, Head: last.Head, At: time.Now().UTC()}
		done.Verdict, done.Problems, done.Accepted = last.Judgement.Verdict, job.OrEmpty(last.Judgement.Problems), last.Accepted
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	if s.canStart() == nil {
		done.Resumed = job.OrEmpty(s.resumeDependents(ctx, j.ID, caller, &done.Warnings))
	}
	return done, s.Harvest(j)
}

// acceptable says why a job has no judged commit to accept, or nil.
func acceptable(j *job.Job) error {
	switch {
	case j.State.Active():
		return job.StillActive(j, job.ExitNotFinished)
	case j.Mode == job.ReadOnly:
		return job.Errorf(job.ExitUsage, "job %s only read, so it has no work to accept", j.ID).Hintf("See this project's jobs: sub-agy list")
	case j.Work.Head == j.Work.Base:
		return job.Errorf(job.ExitFailure, "job %s has changed nothing", j.ID).Hintf("See why: sub-agy result %s", j.ID)
	case j.State != job.Done || j.Moved:
		return job.Errorf(job.ExitFailure, "the present commit of job %s has not been judged", j.ID).Hintf("See what you would accept first: sub-agy verify %s", j.ID)
	}
	return nil
}
