package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
)

// Rounds returns a job's rounds, the last of them in agreement with j.
func (s *Service) Rounds(j *job.Job) ([]job.Round, error) {
	rounds, err := s.Store.Rounds(j.ID)
	if err != nil {
		return nil, err
	}
	rounds = rounds[:min(len(rounds), j.Round)]
	if last := &rounds[len(rounds)-1]; last.State.Active() {
		last.State, last.Failure, last.FinishedAt = j.State, j.Progress.Failure, j.FinishedAt
	}
	return rounds, nil
}

// upTo returns a job's rounds up to the finished one numbered n, or all for 0.
func (s *Service) upTo(j *job.Job, n int) ([]job.Round, error) {
	if n < 0 || n > j.Round {
		return nil, job.Errorf(job.ExitUsage, "job %s has no round %d", j.ID, n).Hintf("Its rounds are 1 to %d.", j.Round)
	}
	if n = cmp.Or(n, j.Round); n == j.Round && j.State.Active() {
		return nil, stillActive(j, job.ExitNotFinished)
	}
	rounds, err := s.Rounds(j)
	if err != nil {
		return nil, err
	}
	return rounds[:min(n, len(rounds))], nil
}

// Result describes round n of a job, or its last for 0.
func (s *Service) Result(ctx context.Context, j *job.Job, n int) (*reply.Result, error) {
	rounds, err := s.upTo(j, n)
	if err != nil {
		return nil, err
	}
	spec, err := s.Store.Spec(j.ID)
	if err != nil {
		return nil, err
	}
	return s.result(ctx, j, spec, rounds), nil
}

// result adds to the record how the branch stands now.
func (s *Service) result(ctx context.Context, j *job.Job, spec *job.Spec, rounds []job.Round) *reply.Result {
	r := reply.NewResult(j, spec, rounds)
	if r.Head == nil || r.Round != j.Round {
		return r
	}
	repo, work := s.repo(j), &j.Work
	tips, err := repo.Tips(ctx, worktree.Heads+work.Branch, work.Target)
	if err == nil && tips[1] != "" {
		r.Merge, err = repo.Standing(ctx, work.Target, tips[1], *r.Base, *r.Head)
	}
	if err != nil {
		r.Notes = append(r.Notes, "How the branch would merge is not known: "+err.Error())
	} else if tips[0] != "" && tips[0] != *r.Head {
		r.Moved = true
		r.Notes = append(r.Notes, fmt.Sprintf("The branch has moved since this verdict, which is about %.12s. Have it checked again: sub-agy sync %s", *r.Head, j.ID))
	}
	for _, need := range work.After {
		if other, err := s.Store.Job(need.ID); err == nil && need.Head != "" && other.Work.Head != need.Head {
			if has, _ := repo.Contains(ctx, *r.Head, other.Work.Head); !has {
				r.Notes = append(r.Notes, fmt.Sprintf("Job %s, which this one builds on, has moved on since. Merge that one, then: sub-agy sync %s", need.ID, j.ID))
			}
		}
	}
	return r
}

// Diff writes a job's changes as of round n, or as last saved for 0.
func (s *Service) Diff(ctx context.Context, w io.Writer, j *job.Job, n int, stat bool) error {
	base, head := j.Work.Base, j.Work.Head
	if n != 0 {
		rounds, err := s.upTo(j, n)
		if err != nil {
			return err
		}
		base, head = rounds[len(rounds)-1].Base, rounds[len(rounds)-1].Head
	} else if j.State.Active() && base == head {
		return stillActive(j, job.ExitNotFinished)
	}
	if base == head {
		return nil
	}
	return s.repo(j).Patch(ctx, w, base, head, stat)
}
