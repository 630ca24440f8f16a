package track

import (
	"context"
	"errors"
	"slices"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/worktree"
)

// Refresh reads a job again. One that has been purged comes back as Missing.
func (t *Tracker) Refresh(ctx context.Context, j *job.Job) (*job.Job, error) {
	fresh, err := t.Store.Job(j.ID)
	if errors.Is(err, store.ErrNoJob) {
		return &job.Job{ID: j.ID, Title: j.Title, Round: j.Round, State: job.Missing}, nil
	} else if err != nil {
		return nil, err
	}
	return t.Settled(ctx, fresh)
}

// Settled is Settle for one job that has just been read.
func (t *Tracker) Settled(ctx context.Context, j *job.Job) (*job.Job, error) {
	j, err := t.settled(ctx, j)
	if err == nil {
		t.seeBranches(ctx, j)
	}
	return j, err
}

// settled returns j as it really stands: an unfinished row whose supervisor is
// gone means interrupted. Where it can write, it also recovers that job.
func (t *Tracker) settled(ctx context.Context, j *job.Job) (*job.Job, error) {
	j, dead, err := t.inspect(j)
	if err != nil || !dead {
		return j, err
	}
	// A full disk must not keep anyone from looking; the next writer tries again.
	if !t.Store.ReadOnly && !proc.InHostSandbox() && t.recover(ctx, j.ID, j.Owner) == nil {
		return t.Refresh(ctx, j)
	}
	return t.presumeInterrupted(j), nil
}

// RecoverIfDead is for those who cannot go on while a dead supervisor's job stays active.
func (t *Tracker) RecoverIfDead(ctx context.Context, id string) error {
	j, err := t.Store.Job(id)
	if errors.Is(err, store.ErrNoJob) {
		return nil
	} else if err != nil {
		return err
	}
	j, dead, err := t.inspect(j)
	if err != nil || !dead {
		return err
	}
	return t.recover(ctx, id, j.Owner)
}

// inspect reports whether j's supervisor has died, and returns the row that shows it.
func (t *Tracker) inspect(j *job.Job) (fresh *job.Job, dead bool, err error) {
	for j.State.Active() && !proc.Held(t.Home.Alive(j.Owner)) {
		// It may have finished, and let go, since the row was read.
		if fresh, err = t.Store.Job(j.ID); errors.Is(err, store.ErrNoJob) {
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

func (t *Tracker) presumeInterrupted(j *job.Job) *job.Job {
	j.State, j.Position, j.FinishedAt = job.Interrupted, 0, j.Progress.LastEventAt
	if j.FinishedAt.IsZero() {
		j.FinishedAt = j.CreatedAt
	}
	j.Progress.Phase, j.Progress.Activity, j.Progress.Failure = "", "", t.death(j)
	return j
}

// Settle is for the outcome of any query for jobs: it makes each say how it
// really stands, and drops those that keep, if not nil, then rejects.
func (t *Tracker) Settle(ctx context.Context, jobs []*job.Job, keep func(*job.Job) bool) ([]*job.Job, error) {
	for i, j := range jobs {
		var err error
		if jobs[i], err = t.settled(ctx, j); err != nil {
			return nil, err
		}
	}
	t.seeBranches(ctx, jobs...)
	return slices.DeleteFunc(jobs, func(j *job.Job) bool { return j.State == job.Missing || keep != nil && !keep(j) }), nil
}

// Await keeps jobs up to date as each one ends, until all have or enough says
// so. It blocks on their supervisors' locks, so it wakes at once, even if one is killed.
func (t *Tracker) Await(ctx context.Context, jobs []*job.Job, enough func() bool) error {
	ended, waiting := make(chan int, len(jobs)), 0
	watch := func(i int) {
		if jobs[i].State.Active() {
			waiting++
			freed := proc.Freed(t.Home.Alive(jobs[i].Owner))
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
			fresh, err := t.Refresh(ctx, jobs[i])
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

// Current returns a copy of a stored job, held against the tip of its branch.
func (t *Tracker) Current(ctx context.Context, stored *job.Job) *job.Job {
	j := *stored
	t.seeBranches(ctx, &j)
	return &j
}

// seeBranches holds each finished job against the tip of its branch.
func (t *Tracker) seeBranches(ctx context.Context, jobs ...*job.Job) {
	byProject := map[string][]*job.Job{}
	for _, j := range jobs {
		if j.State == job.Done && j.Work.Branch != "" && !j.Work.WasLanded {
			byProject[j.Project] = append(byProject[j.Project], j)
		}
	}
	for _, jobs := range byProject {
		branches := make([]string, len(jobs))
		for i, j := range jobs {
			branches[i] = worktree.Heads + j.Work.Branch
		}
		tips, _ := t.Repo(jobs[0]).Tips(ctx, branches...) // in a repository that is gone, nothing has moved
		for i, j := range jobs {
			j.SeeBranch(tips[i])
		}
	}
}

// Ended keeps the jobs that are final, or whose supervisor has died, and that
// nobody has read. Unlike Settle it recovers nothing, so it is quick.
func (t *Tracker) Ended(ctx context.Context, jobs []*job.Job) ([]*job.Job, error) {
	for _, j := range jobs {
		fresh, dead, err := t.inspect(j)
		if err != nil {
			return nil, err
		}
		if *j = *fresh; dead {
			t.presumeInterrupted(j)
		}
	}
	t.seeBranches(ctx, jobs...)
	return slices.DeleteFunc(jobs, func(j *job.Job) bool { return j.State.Active() || j.State == job.Missing || j.Harvested }), nil
}
