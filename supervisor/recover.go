package supervisor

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
	"subagy/worktree"
)

const supervisorDied = "its supervisor was killed, or the machine went down"

// recover does what the dead supervisor called owner could not: it ends the
// job's processes, saves its work and records it as interrupted. Only then is
// its slot free. Whoever comes second waits for the first, and finds it done.
func (s *Service) recover(ctx context.Context, id, owner string) error {
	ctx = context.WithoutCancel(ctx)
	guard, err := s.guard(id)
	if err != nil {
		return s.Home.Unusable(err)
	}
	defer guard.Release()
	j, err := s.Store.Job(id)
	if errors.Is(err, store.ErrNoJob) || err == nil && (!j.State.Active() || j.Owner != owner) {
		return nil
	} else if err != nil {
		return err
	}
	proc.EndLeftovers(owner)
	// What we start from here on bears the same mark, in case we are killed too.
	ctx = proc.OnBehalfOf(ctx, owner)

	// A damaged record must not block the queue.
	spec, specErr := s.Store.Spec(id)
	if specErr != nil {
		spec = new(job.Spec)
	}
	rounds, roundsErr := s.Store.Rounds(id)
	if roundsErr != nil {
		rounds = []job.Round{{Number: j.Round}}
	}
	last := &rounds[len(rounds)-1]
	last.State, last.Failure = job.Interrupted, interruption(j, supervisorDied)
	if damage, ok := errors.AsType[*job.Error](cmp.Or(specErr, roundsErr)); ok {
		last.Failure.Message, last.Failure.Hint = supervisorDied+"; "+damage.Message, damage.Hint
	}
	last.Answer = job.Answer{Text: j.Progress.Summary, Usage: j.Progress.Usage}
	for _, round := range rounds[:len(rounds)-1] {
		last.Answer.Usage = last.Answer.Usage.Minus(round.Answer.Usage)
	}
	if !j.Progress.LastEventAt.IsZero() {
		last.Attempts = 1
	}
	if j.Mode == job.InWorktree && j.Work.Worktree == "" { // damaged, but these follow from the id
		j.Work.Worktree, j.Work.Branch = s.Home.Worktree(id), job.BranchPrefix+id
		j.Work.Head, _ = s.repo(j).ResolveCommit(ctx, worktree.Heads+j.Work.Branch) // without one, the work stays in the worktree
	}
	if j.Mode != job.ReadOnly && exists(j.Project) {
		s.rescueWork(ctx, j, spec, last)
	}

	logs, err := journal.Open(s.Home.Job(id))
	if err == nil {
		defer logs.Close()
	}
	foreground := j.Place == "" && len(j.Work.After) == 0 // all others stand in line, or will
	result, err := s.record(j, spec, rounds, logs)
	if err != nil {
		return err
	}
	if !foreground && logs != nil {
		s.announce(j, result, logs)
	}
	for _, path := range append(queue.LockPaths(s.Home, j.Place), s.Home.Alive(owner), s.Home.Bell(owner)) {
		os.Remove(path)
	}
	_ = fsutil.RemoveAll(s.Home.Scratch(owner)) // cleanup sweeps what stays
	return nil
}

func (s *Service) rescueWork(ctx context.Context, j *job.Job, spec *job.Spec, last *job.Round) {
	space, err := s.workspace(ctx, j, spec, j.Owner)
	if err != nil {
		last.Failure.Message += "; " + err.Error()
		return
	}
	space.clearLocks(j)
	// While it was queued, what happened in the user's folder was not its doing.
	if !space.Tree.Ready() || j.Work.Head == "" || j.Mode == job.InPlace && j.State == job.Queued {
		return
	}
	// A round that is saved may still fail to be described.
	if err := space.save(ctx, j, last); err != nil && last.Head == "" {
		last.Failure = unsaved(j, space, err)
	}
	if last.Head != "" {
		j.Work.Head, j.Work.Merging = last.Head, ""
	}
}
