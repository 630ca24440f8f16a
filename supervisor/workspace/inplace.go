package workspace

import (
	"context"
	"errors"
	"slices"
	"time"

	"subagy/internal/job"
	"subagy/worktree"
)

// inPlace is the user's own folder. Snapshots of it stand in for a branch.
type inPlace struct {
	common
	intact  map[string]bool // the user's ignored files that the last Save found unharmed
	savedAt time.Time
}

// Prepare snapshots the folder. What changed in it while the job was not
// running goes into the base, since it is not the job's.
func (p *inPlace) Prepare(ctx context.Context, _ string) error {
	if _, err := p.Tree(ctx); err != nil {
		return err
	}
	if err := p.copyIgnored(ctx); err != nil {
		return err
	}
	tree, work := p.files, p.Job.Work
	if work.Base == "" {
		if err := tree.Track(ctx, p.Spec.Origin); err != nil {
			return err
		}
		work.Head = p.Spec.Origin
	}
	saved, err := tree.Snapshot(ctx, work.Head, "The folder as job "+p.Job.ID+" found it")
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
	if err := errors.Join(tree.SetRef(ctx, p.Ref(), head), tree.MarkReady(ctx, worktree.SetUp)); err != nil {
		return err
	}
	return p.Record.Update(func(w *job.Work) { w.Base, w.Head = base, head })
}

func (p *inPlace) Save(ctx context.Context, round *job.Round) (Saved, error) {
	p.files.ClearLocks(p.Ref())
	if !p.files.Ready() || p.Job.Work.Head == "" {
		return Saved{}, nil
	}
	if _, err := p.Tree(ctx); err != nil {
		return Saved{}, err
	}
	made, err := p.files.Snapshot(ctx, p.Job.Work.Head, commitMessage(p.Job, round))
	if err == nil {
		err = p.files.SetRef(ctx, p.Ref(), made.Commit)
	}
	if err != nil {
		return Saved{}, err
	}
	saved, err := p.saved(ctx, round, made, p.sinceBase(ctx, made.Commit))
	if err == nil {
		round.Lost, err = p.findLoss(ctx, saved.Changes)
	}
	return saved, err
}
