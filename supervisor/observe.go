package supervisor

import (
	"context"
	"errors"
	"slices"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/internal/store"
)

// Refresh reads a job again. One that has been purged comes back as Missing.
func (s *Service) Refresh(ctx context.Context, j *job.Job) (*job.Job, error) {
	fresh, err := s.Store.Job(j.ID)
	if errors.Is(err, store.ErrNoJob) {
		return &job.Job{ID: j.ID, Title: j.Title, Round: j.Round, State: job.Missing}, nil
	} else if err != nil {
		return nil, err
	}
	return s.settled(ctx, fresh)
}

// settled returns j as it really stands: an unfinished row whose supervisor is
// gone means interrupted. Where it can write, it also recovers that job.
func (s *Service) settled(ctx context.Context, j *job.Job) (*job.Job, error) {
	j, dead, err := s.inspect(j)
	if err != nil || !dead {
		return j, err
	}
	// A full disk must not keep anyone from looking; the next writer tries again.
	if !s.Store.ReadOnly && !proc.InHostSandbox() && s.recover(ctx, j.ID, j.Owner) == nil {
		return s.Refresh(ctx, j)
	}
	return presumeInterrupted(j), nil
}

// recoverIfDead is for those who cannot go on while a dead supervisor's job stays active.
func (s *Service) recoverIfDead(ctx context.Context, id string) error {
	j, err := s.Store.Job(id)
	if errors.Is(err, store.ErrNoJob) {
		return nil
	} else if err != nil {
		return err
	}
	j, dead, err := s.inspect(j)
	if err != nil || !dead {
		return err
	}
	return s.recover(ctx, id, j.Owner)
}

// inspect reports whether j's supervisor has died, and returns the row that shows it.
func (s *Service) inspect(j *job.Job) (fresh *job.Job, dead bool, err error) {
	for j.State.Active() && !proc.Held(s.Home.Alive(j.Owner)) {
		// It may have finished, and let go, since the row was read.
		if fresh, err = s.Store.Job(j.ID); errors.Is(err, store.ErrNoJob) {
			return &job.Job{ID: j.ID, State: job.Missing}, false, nil
		} else if err != nil {
			return nil, false, err
		}
		if fresh.State.Active() && fresh.Owner == j.Owner {
			return fresh, true, nil
		}
		j = fresh
	}
	return j, false, nil
}

func presumeInterrupted(j *job.Job) *job.Job {
	j.State, j.Position, j.FinishedAt = job.Interrupted, 0, j.Progress.LastEventAt
	if j.FinishedAt.IsZero() {
		j.FinishedAt = j.CreatedAt
	}
	j.Progress.Phase, j.Progress.Activity, j.Progress.Failure = "", "", interruption(j, supervisorDied)
	return j
}

// Settle is for the outcome of any query for jobs: it makes each say how it
// really stands, and drops those that keep, if not nil, then rejects.
func (s *Service) Settle(ctx context.Context, jobs []*job.Job, keep func(*job.Job) bool) ([]*job.Job, error) {
	for i, j := range jobs {
		var err error
		if jobs[i], err = s.settled(ctx, j); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(jobs, func(j *job.Job) bool { return j.State == job.Missing || keep != nil && !keep(j) }), nil
}

// Await keeps jobs up to date as each one ends, until all have or enough says
// so. It blocks on their supervisors' locks, so it wakes at once, even if one is killed.
func (s *Service) Await(ctx context.Context, jobs []*job.Job, enough func() bool) error {
	ended, waiting := make(chan int, len(jobs)), 0
	watch := func(i int) {
		if jobs[i].State.Active() {
			waiting++
			freed := proc.Freed(s.Home.Alive(jobs[i].Owner))
			go func() {
				<-freed
				ended <- i
			}()
		}
	}
	for i := range jobs {
		watch(i)
	}
	for waiting > 0 && (enough == nil || !enough()) {
		select {
		case i := <-ended:
			fresh, err := s.Refresh(ctx, jobs[i])
			if err != nil {
				return err
			}
			jobs[i] = fresh
			waiting--
			watch(i) // feedback may have reopened it already
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Cancel stops a job, and returns once its processes are gone and its work is saved.
func (s *Service) Cancel(ctx context.Context, j *job.Job) (*job.Job, error) {
	if !j.State.Active() {
		return j, nil
	}
	if err := s.Writable(); err != nil {
		return nil, err
	}
	if err := s.Store.RequestCancel(j); err != nil && !errors.Is(err, store.ErrMoved) {
		return nil, err
	}
	proc.Ring(s.Home.Bell(j.Owner))
	select {
	case <-proc.Freed(s.Home.Alive(j.Owner)):
		return s.Refresh(ctx, j)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Attend waits for a foreground job, cancels it if ctx ends first, and harvests its result.
func (s *Service) Attend(ctx context.Context, id string) (*reply.Result, error) {
	j, err := s.Refresh(ctx, &job.Job{ID: id})
	if err != nil {
		return nil, err
	}
	jobs := []*job.Job{j}
	err = s.Await(ctx, jobs, nil)
	j, calledOff, ctx := jobs[0], ctx.Err() != nil, context.WithoutCancel(ctx)
	if calledOff {
		j, err = s.Cancel(ctx, j)
	}
	if err != nil {
		return nil, err
	}
	result, err := s.Result(ctx, j, 0)
	if err != nil {
		return nil, err
	}
	return result, s.Store.Harvest(j)
}
