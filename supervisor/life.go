package supervisor

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"subagy/internal/agent"
	"subagy/internal/job"
	"subagy/internal/timing"
)

// live is the life of a job. It returns nil if the last round ran to its end.
func (r *runner) live(ctx context.Context) error {
	r.logs.Round(r.round)
	r.prepared = sync.OnceValue(func() error { return r.prepare(ctx) })
	err := r.awaitPrerequisites(ctx)
	if err == nil {
		err = r.awaitSlot(ctx)
	}
	if r.watch.Lap(job.SegQueue, time.Now()); err != nil {
		return err
	}
	err = r.prepared()
	if r.watch.Lap(job.SegSetup, time.Now()); err != nil {
		return err
	}
	if err := r.findAgent(); err != nil {
		return err
	}
	if r.job.Mode == job.ReadOnly {
		return r.consult(ctx)
	}

	for repairs := 0; ; repairs++ {
		if err := r.work(ctx); err != nil {
			return err
		}
		if err := r.judge(ctx); err != nil {
			return err
		}
		// A sync that found nothing to merge has yet to give the agent its turn.
		stuck := r.round.Head == r.round.Start && r.round.Attempts > 0
		if !r.round.Judgement.Repairable || stuck || repairs >= r.spec.MaxRepairs && r.round.Attempts > 0 {
			return nil
		}
		if err := r.nextRound(); err != nil {
			return err
		}
	}
}

// awaitSlot waits in line. The head of the line readies its tree meanwhile.
func (r *runner) awaitSlot(ctx context.Context) (err error) {
	r.waiter.Recover = func(id string) error { return r.recoverIfDead(ctx, id) }
	r.waiter.OnHead = sync.OnceFunc(func() {
		if r.job.Mode == job.InWorktree {
			r.background.Go(func() { _ = r.prepared() }) // live gets the error
		}
	})
	r.waiter.OnHold = func(held bool) {
		phase := job.AwaitingSlot
		if held {
			phase = job.AwaitingQuota
		}
		_ = r.note(func(j *job.Job) { j.Progress.Phase, j.Progress.Activity = phase, "" }) // the hold itself reports a store that fails
	}
	if r.handover.Foreground {
		err = r.Store.Begin(r.job)
	} else {
		idle := time.AfterFunc(200*time.Millisecond, debug.FreeOSMemory) // hundreds may wait for hours
		err = r.waiter.Acquire(ctx)
		idle.Stop()
	}
	if err == nil {
		r.post(func(j *job.Job) { j.Progress.Phase = job.Preparing })
	}
	return err
}

// findAgent goes by the program that the dispatch found, whatever PATH says now.
func (r *runner) findAgent() (err error) {
	if r.agent, err = agent.Find(r.job.Agent, r.config); err == nil && exists(r.handover.AgentPath) {
		r.agent.Path = r.handover.AgentPath
	}
	if missing, ok := errors.AsType[*job.Error](err); ok {
		return &job.Failure{Reason: job.NotInstalled, Message: missing.Message, Hint: missing.Hint}
	}
	return err
}

// work is a round up to its verdict: merge if asked to, let the agent work,
// and save what is there however that ended.
func (r *runner) work(ctx context.Context) error {
	r.round.Start = r.job.Work.Head
	callAgent := true
	if r.round.Cause == job.CauseSync {
		conflicts, err := r.mergeTarget(ctx)
		if err != nil {
			return err
		}
		callAgent = conflicts
	}
	var err error
	if callAgent {
		err = r.converse(ctx, r.brief(), r.reportSchema())
	} else {
		r.waiter.Launched()
	}
	if saveErr := r.save(ctx); saveErr != nil {
		r.unsaved = true
		return saveErr
	}
	return err
}

func (r *runner) nextRound() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.round.State, r.round.FinishedAt, r.round.Timing = job.Done, time.Now().UTC(), r.watch.Timing()
	next := &job.Round{Number: r.round.Number + 1, Cause: job.CauseRepair, State: job.Running, QueuedAt: r.round.FinishedAt}
	r.job.Progress.Phase, r.job.Progress.Checks, r.job.Progress.Summary = job.Working, nil, ""
	if err := r.Store.NextRound(r.job, r.round, next); err != nil {
		return fmt.Errorf("record round %d: %w", r.round.Number, err)
	}
	r.past, r.round, r.job.Round = append(r.past, *r.round), next, next.Number
	r.watch = timing.Start(next.QueuedAt)
	r.logs.Round(next)
	return nil
}
