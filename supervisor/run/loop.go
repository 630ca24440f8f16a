// Package run is a job's supervisor: the one process that has the job, from its
// dispatch or a follow-up to its final state. loop.go is the whole of that life,
// and history.go holds the rules that it decides by.
package run

import (
	"cmp"
	"context"
	"errors"
	"time"

	"subagy/internal/job"
	"subagy/internal/timing"
	"subagy/supervisor/workspace"
)

// live takes the job through its rounds. It returns nil if the last ran to its end.
func (r *runner) live(ctx context.Context) error {
	if r.job.Work.Undecided() {
		return r.chooseCandidate(ctx)
	}
	if err := r.awaitPrerequisites(ctx); err != nil {
		return err
	}
	if err := r.awaitSlotAndPrepare(ctx); err != nil {
		return err
	}
	for {
		if err := r.playRound(ctx); err != nil {
			return err
		}
		cause := r.history().Next(r.spec)
		if cause == "" {
			return nil
		}
		if err := r.startRound(cause); err != nil {
			return err
		}
		if err := r.prepare(ctx); err != nil { // a person may have been in the workspace during the checks
			return err
		}
	}
}

// playRound lets the agent work if there is anything for it to do, saves what
// is there however that ended, and judges it.
func (r *runner) playRound(ctx context.Context) error {
	if err := r.begin(ctx); err != nil {
		return err
	}
	needsAgent := r.history().NeedsAgent(r.job.Kind)
	if r.round.Cause == job.CauseSync {
		conflicts, err := r.mergeTarget(ctx)
		if err != nil {
			return err
		}
		needsAgent = conflicts
	}

	var agentErr error
	if needsAgent {
		agentErr = r.askWorker(ctx)
	} else {
		r.round.Answer = r.history().LastWord()
	}
	saved, err := r.save(ctx)
	if err = cmp.Or(err, agentErr); err != nil {
		return err
	}
	if r.job.Mode == job.ReadOnly { // its answer is the work
		return nil
	} else if r.round.Head == "" {
		return errors.Join(workspace.SaveFailure(r.job, errors.New("our index of its tree is gone")), errUnsaved)
	}
	return r.judge(ctx, saved)
}

// begin stores what the round starts from: the plan as it now stands, and the
// commit that holds any edits by hand.
func (r *runner) begin(ctx context.Context) error {
	if _, err := r.reloadSpec(); err != nil {
		return err
	}
	if err := r.followHandMerges(ctx); err != nil {
		return err
	}
	return r.writeRound(func(j *job.Job, round *job.Round) {
		round.Base, round.Start, round.Revision = j.Work.Base, j.Work.Head, r.spec.Revision()
	})
}

// errUnsaved marks a failure to save, which is reported in preference to a cancel or a signal.
var errUnsaved = errors.New("the work is not saved")

// save commits the work. Nothing calls it off, a cancel least of all.
func (r *runner) save(ctx context.Context) (workspace.Saved, error) {
	r.stopRefresh()
	if err := r.followMove(); err != nil {
		return workspace.Saved{}, errors.Join(err, errUnsaved)
	}
	saved, err := r.space.Save(context.WithoutCancel(ctx), r.round)
	r.clock.Lap(job.SegTail, time.Now())
	if r.round.Head != "" {
		err = errors.Join(err, r.writeRound(func(j *job.Job, round *job.Round) { j.Work.Head, j.Work.Merging = round.Head, "" }))
	}
	if err != nil {
		return saved, errors.Join(workspace.SaveFailure(r.job, err), errUnsaved)
	}
	return saved, nil
}

// startRound records the round that has been judged, and opens the next.
func (r *runner) startRound(cause job.Cause) error {
	defer r.guard.Release()
	next := &job.Round{Number: r.round.Number + 1, Cause: cause, State: job.Running, QueuedAt: time.Now().UTC(), Goal: r.history().Goal(cause)}
	if cause == job.CauseEscalation {
		if err := r.escalate(r.spec.Escalate[r.history().Escalations()]); err != nil {
			return err
		}
	}
	r.round.State, r.round.FinishedAt, r.round.Timing = job.Done, next.QueuedAt, r.clock.Timing()
	r.clock = timing.Start(next.QueuedAt)
	return r.advance(next)
}
