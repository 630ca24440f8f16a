package track

import (
	"cmp"
	"context"
	"errors"
	"os"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/queue"
	"subagy/supervisor/workspace"
	"subagy/worktree"
)

// recover does what the dead supervisor called owner could not: it ends the
// job's processes, saves its work and records it as interrupted. Only then is
// its slot free. Whoever comes second waits for the first, and finds it done.
func (t *Tracker) recover(ctx context.Context, id, owner string) error {
	err := t.Guarded(id, func(j *job.Job) error {
		if !j.State.Active() || j.Owner != owner {
			return nil
		}
		proc.EndLeftovers(owner)
		// What we start from here on bears the same mark, in case we are killed too.
		return t.interrupt(proc.OnBehalfOf(context.WithoutCancel(ctx), owner), j)
	})
	if errors.Is(err, store.ErrNoJob) {
		return nil
	}
	return err
}

func (t *Tracker) interrupt(ctx context.Context, j *job.Job) error {
	if err := t.CancelCandidates(ctx, j); err != nil {
		return err
	}
	// A damaged record must not block the queue.
	spec, specErr := t.Store.Spec(j.ID)
	if specErr != nil {
		spec = new(job.Spec)
	}
	rounds, roundsErr := t.Store.Rounds(j.ID)
	if roundsErr != nil {
		rounds = []job.Round{{Number: j.Round}}
	}
	last := &rounds[len(rounds)-1]
	last.State, last.Failure = job.Interrupted, t.death(j)
	if damage, ok := errors.AsType[*job.Error](cmp.Or(specErr, roundsErr)); ok {
		last.Failure.Message, last.Failure.Hint = last.Failure.Message+"; "+damage.Message, damage.Hint
	}
	if !last.Answered {
		last.Answer = job.Answer{Text: j.Progress.Summary, Usage: j.Progress.Usage}
		for _, round := range rounds[:len(rounds)-1] {
			last.Answer.Usage = last.Answer.Usage.Minus(round.Usage())
		}
	}
	if last.Start == "" && !j.Progress.LastEventAt.IsZero() { // version 0.2 stored a round only at its end
		last.Attempts = 1
	}
	t.saveWork(ctx, j, spec, last)

	logs, err := journal.Open(t.Home.Job(j.ID))
	if err == nil {
		defer logs.Close()
	}
	result, err := t.Finish(j, spec, rounds, logs)
	if err != nil {
		return err
	}
	if logs != nil {
		t.Announce(j, result, logs)
	}
	for _, path := range append(queue.LockPaths(t.Home, j.Place), t.Home.Alive(j.Owner), t.Home.CancelPipe(j.Owner)) {
		os.Remove(path)
	}
	_ = fsutil.RemoveAll(t.Home.Scratch(j.Owner)) // cleanup sweeps what stays
	return nil
}

func (t *Tracker) saveWork(ctx context.Context, j *job.Job, spec *job.Spec, last *job.Round) {
	// While it was queued, what happened in the user's folder was not its doing.
	if !fsutil.Exists(j.Project) || j.Mode == job.InPlace && j.State == job.Queued {
		return
	}
	cfg := t.Settings()
	if j.Mode == job.InWorktree && j.Work.Worktree == "" {
		workspace.Locate(t.Home, cfg, j)
		j.Work.Head, _ = t.Repo(j).ResolveCommit(ctx, worktree.Heads+j.Work.Branch) // without one, the work stays in the worktree
	}
	space := workspace.Open(workspace.Options{Home: t.Home, Config: cfg, Job: j, Spec: spec, Owner: j.Owner})
	// A round that is saved may still fail to be described.
	before := last.Head
	if _, err := space.Save(ctx, last); err != nil && last.Head == before {
		last.Failure = workspace.SaveFailure(j, err)
	}
	if last.Head != "" {
		j.Work.Head, j.Work.Merging = last.Head, ""
	}
}

// death explains the end of a job whose supervisor is gone.
func (t *Tracker) death(j *job.Job) *job.Failure {
	return cmp.Or(t.fullDisk(j), Interruption(j, "its supervisor was killed, or the machine went down"))
}

// Interruption is the failure of a job that was stopped from outside.
func Interruption(j *job.Job, why string) *job.Failure {
	return &job.Failure{Reason: job.Crashed, Message: why, Hint: "The work so far is kept. Go on from it: sub-agy retry " + j.ID}
}
