package supervisor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"subagy/internal/job"
	"subagy/worktree"
)

// save commits the tree. Nothing calls it off, a cancel least of all.
func (r *runner) save(ctx context.Context) error {
	r.stopSettle()
	if err := r.relocate(); err != nil {
		return err
	}
	err := r.space.save(context.WithoutCancel(ctx), r.job, r.round)
	r.watch.Lap(job.SegTail, time.Now())
	if r.round.Head != "" {
		err = errors.Join(err, r.note(func(j *job.Job) { j.Work.Head, j.Work.Merging = r.round.Head, "" }))
	}
	if err != nil {
		return unsaved(r.job, r.space, err)
	}
	return nil
}

// keepRef is what holds the commits of a job in place, which has no branch.
func keepRef(id string) string { return "refs/sub-agy/" + id }

// clearLocks removes what a killed git left of its locks on the job's tree and ref.
func (w *workspace) clearLocks(j *job.Job) {
	ref := keepRef(j.ID)
	if j.Mode == job.InWorktree {
		ref = worktree.Heads + j.Work.Branch
	}
	w.Tree.ClearLocks(ref)
}

// commit saves the tree as it is, and returns the commit that holds it.
func (w *workspace) commit(ctx context.Context, j *job.Job, message string, byHand bool) (worktree.Saved, error) {
	if j.Mode == job.InWorktree {
		if err := w.reattach(ctx, j); err != nil {
			return worktree.Saved{}, err
		}
		return w.Tree.Save(ctx, worktree.Saving{
			Branch: j.Work.Branch, Last: j.Work.Head, Merging: j.Work.Merging, Message: message, Rewritable: byHand,
		})
	}
	saved, err := w.Tree.Snapshot(ctx, j.Work.Head, message)
	if err == nil {
		err = w.Tree.SetRef(ctx, keepRef(j.ID), saved.Commit)
	}
	return saved, err
}

// save commits a round's work and describes it in the round. All that the round
// started has ended, so any lock of git's that is left is stale.
func (w *workspace) save(ctx context.Context, j *job.Job, round *job.Round) error {
	w.clearLocks(j)
	title := strings.Join(strings.Fields(j.Title), " ")
	if j.Work.Merging != "" {
		title = "Merge " + worktree.Short(j.Work.Target) + " into " + j.Work.Branch
	}
	saved, err := w.commit(ctx, j, fmt.Sprintf("%s\n\nJob: %s\nRound: %d (%s)", title, j.ID, round.Number, round.Cause), false)
	if err != nil {
		return err
	}
	round.Base, round.Head = j.Work.Base, saved.Commit
	if w.changes, err = describe(ctx, w.Tree.Repo, round); err != nil {
		return err
	}
	hidden, err := w.Tree.Hidden(ctx, saved, round.Base, w.changes)
	w.leftOut = append(saved.LeftOut, hidden...)
	return err
}

// describe fills in what changed from a round's base to its head.
func describe(ctx context.Context, repo worktree.Repo, round *job.Round) (changes []worktree.Change, err error) {
	var group errgroup.Group
	group.Go(func() (err error) {
		round.DiffStat, err = repo.ShortStat(ctx, round.Base, round.Head)
		return err
	})
	group.Go(func() (err error) {
		changes, err = repo.Changes(ctx, round.Base, round.Head)
		round.Files = worktree.Paths(changes)
		return err
	})
	err = group.Wait()
	return changes, err
}

// unsaved explains that work could not be committed, and where it still is.
func unsaved(j *job.Job, w *workspace, err error) *job.Failure {
	if !exists(w.Tree.Dir) {
		return &job.Failure{
			Reason: job.Crashed, Message: w.Tree.Dir + " was deleted while the job ran",
			Hint: "Earlier rounds are safe in the repository. Go on from them: sub-agy retry " + j.ID,
		}
	}
	return &job.Failure{
		Reason: job.Crashed, Message: "the work could not be committed: " + err.Error(),
		Hint: fmt.Sprintf("It is still in %s. Mend the cause, then: sub-agy retry %s", w.Tree.Dir, j.ID),
	}
}
