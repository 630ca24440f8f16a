package supervisor

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"subagy/internal/fsutil"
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
	if err := r.takeHandWork(ctx); err != nil {
		return err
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
	go space.env.Project.Dependencies() //nolint:errcheck // only starts the search; Ready gets the outcome
	if !tree.Filled() {
		if err := tree.Fill(ctx, head, r.untouched(head)); err != nil {
			return err
		}
	}
	if len(r.spec.Setup) > 0 {
		r.waiter.Launched()
	}
	// The project's own commands may take minutes, which later jobs need not wait out.
	readied, err := space.env.SetUp(ctx, head, filepath.Join(space.folder.Round(r.round.Number), "setup"))
	if err != nil {
		// Without these, cleanup only keeps more.
		_ = errors.Join(tree.MarkReady(context.WithoutCancel(ctx), worktree.Unfinished), tree.Stamp())
		return err
	}
	r.tell(readied.Notes...)
	if readied.Pristine {
		return tree.MarkReady(ctx, worktree.Pristine)
	}
	return tree.MarkReady(ctx, worktree.SetUp)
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
	if err := errors.Join(tree.Forget(tree.Dir), fsutil.RemoveAll(tree.Dir), os.RemoveAll(tree.Private)); err != nil {
		return err
	}
	if err := tree.Add(ctx, tree.Dir, work.Branch, ""); err != nil {
		return err
	}
	return r.note(func(j *job.Job) { j.Work.Head, j.Work.Merging = tip, "" })
}

// relocate follows a repository that was moved, and claimed from its new
// place, since the job was loaded.
func (r *runner) relocate() error {
	if exists(r.job.Project) {
		return nil
	}
	stored, err := r.Store.Job(r.job.ID)
	if err != nil {
		return err
	}
	if !exists(stored.Project) {
		return &job.Failure{
			Reason: job.Crashed, Message: "the project is no longer at " + stored.Root,
			Hint: "What the agent did is still in its worktree. Go to where the project is now, and run: sub-agy retry " + r.job.ID,
		}
	}
	r.post(func(j *job.Job) { j.Project, j.Root, j.Dir = stored.Project, stored.Root, stored.Dir })
	if r.space != nil {
		if r.lab != nil {
			r.lab.Close() // it is replaced, since it looks to the old place
			r.lab = nil
		}
		r.space, err = r.workspace(r.space.life, r.job, r.spec, r.handover.Owner)
	}
	return err
}
