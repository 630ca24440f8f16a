package track

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
)

// Cancel stops jobs, and returns them once their processes are gone and their
// work is saved. All are told before any is waited for, so that none of them
// takes the slot that another frees.
func (t *Tracker) Cancel(ctx context.Context, jobs ...*job.Job) ([]*job.Job, error) {
	jobs = slices.Clone(jobs)
	active := slices.DeleteFunc(slices.Clone(jobs), func(j *job.Job) bool { return !j.State.Active() })
	if len(active) == 0 {
		return jobs, nil
	}
	// On a full disk the flag cannot be stored, but the pipe still reaches a supervisor that listens.
	unflagged := t.Writable()
	if proc.InHostSandbox() {
		return nil, unflagged
	}
	for _, j := range active {
		if err := t.Store.RequestCancel(j); err != nil && !errors.Is(err, store.ErrMoved) {
			unflagged = cmp.Or(unflagged, err)
		}
	}
	for _, j := range slices.Backward(active) {
		if heard := proc.Wake(t.Home.CancelPipe(j.Owner)); !heard && unflagged != nil && proc.Held(t.Home.Alive(j.Owner)) {
			return nil, unflagged
		}
	}
	for i, j := range jobs {
		if !j.State.Active() {
			continue
		}
		select {
		case <-proc.Freed(t.Home.Alive(j.Owner)):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		var err error
		if jobs[i], err = t.Refresh(ctx, j); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

// Load returns the jobs with these ids as they really stand. One that has been purged is Missing.
func (t *Tracker) Load(ctx context.Context, ids ...string) ([]*job.Job, error) {
	jobs := make([]*job.Job, len(ids))
	for i, id := range ids {
		var err error
		if jobs[i], err = t.Refresh(ctx, &job.Job{ID: id}); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

// CancelCandidates stops those of a job's candidates that are still at work.
func (t *Tracker) CancelCandidates(ctx context.Context, j *job.Job) error {
	candidates, err := t.Load(ctx, j.Work.Candidates...)
	if err == nil {
		_, err = t.Cancel(ctx, candidates...)
	}
	return err
}
