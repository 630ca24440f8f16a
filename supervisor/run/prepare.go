package run

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"time"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/supervisor/workspace"
)

// agentStart is how long a job that has come to the head of the line leaves the
// processor to the one before it, which is then starting its agent.
const agentStart = 25 * time.Millisecond

// awaitSlotAndPrepare waits in line and readies the workspace. At the head of
// the line, a job with a tree of its own starts on that while it waits.
func (r *runner) awaitSlotAndPrepare(ctx context.Context) error {
	var early sync.WaitGroup
	begun := make(chan struct{})
	r.waiter.Recover = func(id string) error { return r.tracker.RecoverIfDead(ctx, id) }
	r.waiter.OnHead = sync.OnceFunc(func() {
		if r.job.Work.Worktree != "" {
			early.Add(1)
			r.background.Go(func() {
				defer early.Done()
				select {
				case <-time.After(agentStart):
					_ = r.prepare(ctx) // it is done again below, and may have been mended by then
				case <-begun:
				}
			})
		}
	})
	r.waiter.OnHold = func(held bool) {
		phase := job.AwaitingSlot
		if held {
			phase = job.AwaitingQuota
		}
		_ = r.write(func(j *job.Job) { j.Progress.Phase, j.Progress.Activity = phase, "" }) // the hold itself reports a store that fails
	}

	var err error
	if r.Place != "" || standsInLine(r.job, r.history().NeedsAgent(r.job.Kind)) {
		err = r.awaitSlot(ctx)
	} else {
		err = r.store.Begin(r.job)
	}
	close(begun)
	if r.waiter.OnHead = func() {}; err != nil {
		return err
	}
	r.post(func(j *job.Job) { j.Progress.Phase = job.Preparing })
	early.Wait()
	defer func() { r.clock.Lap(job.SegSetup, time.Now()) }()
	return r.prepare(ctx)
}

// awaitSlot returns once the job has a slot.
func (r *runner) awaitSlot(ctx context.Context) error {
	idle := time.AfterFunc(200*time.Millisecond, debug.FreeOSMemory) // hundreds may wait for hours
	defer idle.Stop()
	defer func() { r.clock.Lap(job.SegQueue, time.Now()) }()
	return r.waiter.Acquire(ctx)
}

func (r *runner) prepare(ctx context.Context) error {
	err := r.followMove()
	if err == nil {
		_, err = r.reloadSpec()
	}
	if err == nil {
		err = r.space.Prepare(ctx, r.logsFolder())
	}
	if _, explained := errors.AsType[*job.Failure](err); err == nil || explained {
		return err
	}
	return &job.Failure{Reason: job.SetupFailed, Message: "cannot ready the job's tree: " + err.Error(), Hint: "Mend that, then: sub-agy retry " + r.job.ID}
}

func (r *runner) logsFolder() string { return r.Home.Job(r.job.ID).Round(r.round.Number) }

// openWorkspace is called again whenever the project's place or the plan changes.
func (r *runner) openWorkspace() {
	r.closeChecker()
	r.space = workspace.Open(workspace.Options{Home: r.Home, Config: r.Config, Job: r.job, Spec: r.spec, Owner: r.Owner, Record: &r.record})
}

// reloadSpec takes the stored plan, and reports whether it has been amended since it was last read.
func (r *runner) reloadSpec() (amended bool, err error) {
	spec, err := r.store.Spec(r.job.ID)
	if err != nil || len(spec.Amendments) == len(r.spec.Amendments) {
		return false, err
	}
	r.spec = spec
	r.post(func(j *job.Job) { j.Title, j.Work.Briefed = spec.Plan.Title, false })
	r.openWorkspace()
	return true, nil
}

// followMove finds a repository that was moved, and claimed from its new
// place, since the job was loaded.
func (r *runner) followMove() error {
	if fsutil.Exists(r.job.Project) {
		return nil
	}
	stored, err := r.store.Job(r.job.ID)
	if err != nil {
		return err
	}
	if !fsutil.Exists(stored.Project) {
		return &job.Failure{
			Reason: job.Crashed, Message: "the project is no longer at " + stored.Root,
			Hint: "What the agent did is still in its worktree. Go to where the project is now, and run: sub-agy retry " + r.job.ID,
		}
	}
	r.post(func(j *job.Job) { j.Project, j.Root, j.Dir = stored.Project, stored.Root, stored.Dir })
	r.openWorkspace()
	return nil
}
