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
		if head == work.Head {
			return nil
		}
		if base, err = p.baseWithEdits(ctx, head); err != nil {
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

// baseWithEdits returns the job's base with the edits that lead from its last snapshot to
// a later one. Those that cannot be parted from the job's own lines stay with the job.
func (p *inPlace) baseWithEdits(ctx context.Context, later string) (string, error) {
	work := p.Job.Work
	edits, err := p.files.Changes(ctx, work.Head, later)
	if err != nil {
		return "", err
	}
	ours, err := p.files.Changes(ctx, work.Base, work.Head)
	if err != nil {
		return "", err
	}
	own := worktree.NewPathSet(worktree.Paths(ours))
	apart := slices.DeleteFunc(slices.Clone(edits), func(c worktree.Change) bool { return own[c.Path] })
	if len(apart) == len(edits) {
		return p.files.Apply(ctx, work.Base, apart)
	}

	// A file that both have changed gets the later edits alone.
	undone, err := p.files.NewCommit(ctx, work.Base+"^{tree}", "Take the job's work out", work.Head)
	if err != nil {
		return "", err
	}
	merged, err := p.files.Merge(ctx, undone, later)
	if err != nil {
		return "", err
	}
	if edits, err = p.files.Changes(ctx, work.Base, merged.Tree); err != nil {
		return "", err
	}
	shared := slices.DeleteFunc(edits, func(c worktree.Change) bool { return !own[c.Path] || slices.Contains(merged.Conflicts, c.Path) })
	return p.files.Apply(ctx, work.Base, append(apart, shared...))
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
