package supervisor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"subagy/internal/job"
	"subagy/worktree"
)

// prepare readies the place where the agent will work.
func (r *runner) prepare(ctx context.Context) (err error) {
	if err := r.relocate(); err != nil {
		return err
	}
	if r.space, err = r.workspace(ctx, r.job, r.spec, r.handover.Owner); err != nil {
		return err
	}
	switch r.job.Mode {
	case job.InWorktree:
		err = r.prepareWorktree(ctx)
	case job.InPlace:
		err = r.catchUpInPlace(ctx)
	case job.ReadOnly:
		err = r.prepareView(ctx)
	}
	if _, explained := errors.AsType[*job.Failure](err); err == nil || explained {
		return err
	}
	return &job.Failure{Reason: job.SetupFailed, Message: "cannot ready the job's tree: " + err.Error(), Hint: "Mend that, then: sub-agy retry " + r.job.ID}
}

func (r *runner) prepareWorktree(ctx context.Context) error {
	tree := r.space.Tree
	if err := r.ensureWorktree(ctx); err != nil {
		return err
	}
	if tree.Ready() {
		if err := r.catchUp(ctx); err != nil {
			return err
		}
	}
	if !tree.Ready() || tree.Unfinished() {
		if err := r.setUp(ctx); err != nil {
			return err
		}
	}
	return os.MkdirAll(filepath.Join(tree.Dir, r.job.Prefix()), 0o755) // git holds no empty folder
}

// setUp fills the worktree and makes it the project.
func (r *runner) setUp(ctx context.Context) error {
	space, tree, head := r.space, r.space.Tree, r.job.Work.Head
	go space.recipe.Furniture() //nolint:errcheck // only starts the search; Ready gets the outcome
	if !tree.Filled() {
		if err := tree.Fill(ctx, head, r.untouched(head)); err != nil {
			return err
		}
	}
	// The project's own commands may take minutes, which later jobs need not wait out.
	readied, err := space.Ready(ctx, space.recipe, head, filepath.Join(space.folder.Round(r.round.Number), "setup"), r.waiter.Launched)
	if err != nil {
		// Without these, cleanup only keeps more.
		_ = errors.Join(tree.MarkReady(context.WithoutCancel(ctx), worktree.Unfinished), tree.Stamp())
		return err
	}
	r.tell(readied.Notes...)
	if readied.Pristine {
		return tree.MarkReady(ctx, worktree.Pristine)
	}
	return tree.MarkReady(ctx, worktree.Furnished)
}

// untouched reports whether no agent had a hand in a commit.
func (r *runner) untouched(commit string) bool {
	return len(r.job.Work.After) == 0 && (commit == r.spec.Origin || commit == r.spec.Start)
}

// ensureWorktree brings back whatever is missing of the job's branch and
// worktree, after a cleanup, a crash or someone's rm -rf.
func (r *runner) ensureWorktree(ctx context.Context) error {
	tree, work := r.space.Tree, r.job.Work
	if exists(tree.Dir) && (tree.Filled() || r.round.Number == 1 && tree.Registered(tree.Dir)) {
		return errors.Join(r.space.reattach(ctx, r.job), tree.Link(tree.Dir))
	}
	tip, err := r.space.ensureBranch(ctx, r.job)
	if err != nil {
		return err
	}
	// No agent has run in what is there, if anything is.
	if err := errors.Join(tree.Forget(tree.Dir), worktree.RemoveAll(tree.Dir), os.RemoveAll(tree.Private)); err != nil {
		return err
	}
	if err := tree.Add(ctx, tree.Dir, work.Branch, ""); err != nil {
		return err
	}
	return r.note(func(j *job.Job) { j.Work.Head, j.Work.Merging = tip, "" })
}

// catchUp takes in what was done in the worktree since it was last saved, so
// that the round starts from a commit.
func (r *runner) catchUp(ctx context.Context) error {
	saved, err := r.space.commit(ctx, r.job, "Save edits made between rounds\n\nJob: "+r.job.ID, true)
	if err != nil {
		return err
	}
	return r.note(func(j *job.Job) { j.Work.Head, j.Work.Merging = saved.Commit, "" })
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
	if err := errors.Join(tree.SetRef(ctx, keepRef(r.job.ID), head), tree.MarkReady(ctx, worktree.Furnished)); err != nil {
		return err
	}
	return r.note(func(j *job.Job) { j.Work.Base, j.Work.Head = base, head })
}

// prepareView chooses what a read-only agent looks at. Under the sandbox that
// is the checkout itself. Without it, or for a commit, it is a throw-away copy.
func (r *runner) prepareView(ctx context.Context) error {
	space, commit := r.space, ""
	if r.spec.Review != nil {
		commit = r.spec.Review.Commit
	}
	if commit == "" && r.job.Root == r.job.Project && !r.spec.Plain { // a bare repository
		commit = r.spec.Origin
	}
	if commit == "" && space.rules != nil {
		return nil
	}
	if commit == "" {
		head, err := space.Tree.HeadCommit(ctx)
		if err != nil {
			return err
		}
		checkout := worktree.Checkout{Repo: space.Tree.Repo, GitDir: space.Tree.GitDir, Head: head}
		frozen, err := checkout.Freeze(ctx, "The checkout as job "+r.job.ID+" saw it")
		if err != nil {
			return err
		}
		commit = frozen.Commit
	}
	view, _, err := space.scratch(space.folder.View())
	if err == nil {
		err = view.Show(ctx, commit, r.spec.Review == nil || r.spec.Review.Commit == "", nil)
	}
	if err != nil {
		return err
	}
	space.Tree = &view.Tree
	return os.MkdirAll(filepath.Join(view.Dir, r.job.Prefix()), 0o755)
}
