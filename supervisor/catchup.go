package supervisor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"subagy/internal/job"
	"subagy/worktree"
)

// catchUp takes in what was done in the worktree since it was last saved, so
// that the round starts from a commit.
func (r *runner) catchUp(ctx context.Context) error {
	saved, err := r.space.commit(ctx, r.job, "Save edits made between rounds\n\nJob: "+r.job.ID, true)
	if err != nil {
		return err
	}
	return r.note(func(j *job.Job) { j.Work.Head, j.Work.Merging = saved.Commit, "" })
}

// takeHandWork keeps what a person has done to the branch between rounds
// from counting as the agent's. A repair would undo it.
func (r *runner) takeHandWork(ctx context.Context) error {
	repo, work := r.space.Tree.Repo, r.job.Work
	left := r.findHandEdits(ctx)
	if left == work.Head {
		return nil
	}

	// What a merge or rebase took from the target belongs in the base.
	fork, _ := repo.MergeBase(ctx, cmp.Or(work.Target, "HEAD"), work.Head) // a target that is gone gave nothing
	if fork == "" || fork == work.Head && r.round.Cause == job.CauseSync { // all has landed, as the sync will say
		return nil
	}
	for _, commit := range []string{left, work.Base} {
		if had, err := repo.Contains(ctx, commit, fork); had || err != nil {
			return err
		}
	}
	base, after, err := r.baseAt(ctx, fork)
	if err != nil {
		return err
	}
	return r.note(func(j *job.Job) { j.Work.Base, j.Work.After = base, after })
}

// findHandEdits fills in byHand from the gaps between the rounds that did any
// work, and returns the commit at which the last of those left the branch.
func (r *runner) findHandEdits(ctx context.Context) (left string) {
	r.byHand = worktree.PathSet{}
	gap := func(from, to string) {
		changes, _ := r.space.Tree.Changes(ctx, from, to) // what a rebase replaced may be gone by now
		maps.Copy(r.byHand, worktree.NewPathSet(worktree.Paths(changes)))
	}
	for _, round := range r.past {
		if round.Head != "" && (round.Attempts > 0 || round.State == job.Done) {
			left = cmp.Or(left, round.Base)
			gap(left, cmp.Or(round.Start, left))
			left = round.Head
		}
	}
	left = cmp.Or(left, r.job.Work.Base)
	gap(left, r.job.Work.Head)
	return left
}

// catchUpInPlace snapshots the user's folder. What changed in it while the job
// was not running goes into the base, since it is not the job's.
func (r *runner) catchUpInPlace(ctx context.Context) error {
	tree, work := r.space.Tree, r.job.Work
	if work.Base == "" {
		if err := tree.Track(ctx, r.spec.Origin); err != nil {
			return err
		}
		work.Head = r.spec.Origin
	}
	saved, err := tree.Snapshot(ctx, work.Head, "The folder as job "+r.job.ID+" found it")
	if err != nil {
		return err
	}

	head, base := saved.Commit, saved.Commit
	if work.Base != "" {
		theirs, err := tree.Changes(ctx, work.Head, head)
		if err != nil || len(theirs) == 0 {
			return err
		}
		ours, err := tree.Changes(ctx, work.Base, work.Head)
		if err != nil {
			return err
		}
		own := worktree.NewPathSet(worktree.Paths(ours))
		if base, err = tree.Apply(ctx, work.Base, slices.DeleteFunc(theirs, func(c worktree.Change) bool { return own[c.Path] })); err != nil {
			return err
		}
		if head, err = tree.NewCommit(ctx, head+"^{tree}", "Keep the new base", head, base); err != nil {
			return err
		}
	}
	if err := errors.Join(tree.SetRef(ctx, keepRef(r.job.ID), head), tree.MarkReady(ctx, worktree.SetUp)); err != nil {
		return err
	}
	return r.note(func(j *job.Job) { j.Work.Base, j.Work.Head = base, head })
}
