package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"subagy/internal/config"
	"subagy/internal/environment"
	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/worktree"
)

// branch is a worktree and a branch of the job's own.
type branch struct {
	common
	prepared time.Time // when Prepare last finished, by the files' clock; zero once an agent may have run
}

// WorktreePath is where a new job's worktree goes. It has the name of the checkout,
// which some tools go by, in a folder of the job's own.
func WorktreePath(cfg *config.Config, j *job.Job) (string, error) {
	trees, err := cfg.Trees(j.Project)
	return filepath.Join(proc.RealPath(trees), j.ID, environment.TreeName(j.Root)), err
}

// Worktree is git's view of a job's worktree.
func Worktree(home store.Home, j *job.Job) *worktree.Tree {
	return Repo(home, j).Worktree(j.ID, j.Work.Worktree, home.Job(j.ID).Git())
}

// Locate fills in where a job's work is, if its record is too damaged to say.
func Locate(home store.Home, cfg *config.Config, j *job.Job) {
	if j.Mode != job.InWorktree || j.Work.Worktree != "" {
		return
	}
	j.Work.Worktree, j.Work.Branch = home.Worktree(j.ID), job.BranchPrefix+j.ID
	if dir, err := WorktreePath(cfg, j); err == nil && !fsutil.Exists(j.Work.Worktree) {
		j.Work.Worktree = dir
	}
}

// Folder holds all of a job's worktree, and what was put beside it.
func Folder(j *job.Job) string {
	if parent := filepath.Dir(j.Work.Worktree); filepath.Base(parent) == j.ID {
		return parent
	}
	return j.Work.Worktree
}

func (b *branch) Ref() string { return worktree.Heads + b.Job.Work.Branch }

func (b *branch) Prepare(ctx context.Context, logs string) error {
	if b.stillPrepared(ctx) {
		return nil
	}
	tree, err := b.Tree(ctx)
	if err == nil {
		err = b.restore(ctx)
	}
	if err == nil && b.files.Ready() {
		err = errors.Join(b.takeEdits(ctx), tree.TakeBack(ctx))
	}
	if err == nil && (!b.files.Ready() || b.files.Unfinished()) {
		err = b.setUp(ctx, tree, logs)
	}
	if err == nil {
		err = os.MkdirAll(filepath.Join(b.files.Dir, b.Job.Prefix()), 0o755) // git holds no empty folder
	}
	if err == nil {
		err = b.files.MarkIdle()
		b.prepared = b.files.IdleSince()
	}
	return err
}

// stillPrepared reports whether nobody has touched a tree that was prepared
// while its job waited for a slot. It spares the next agent the calls of git.
func (b *branch) stillPrepared(ctx context.Context) bool {
	if b.prepared.IsZero() || !b.files.Registered() || stamp.ChangedSince(b.files.Dir, b.prepared) {
		return false
	}
	tips, err := b.files.Tips(ctx, b.Ref())
	return err == nil && tips[0] == b.Job.Work.Head
}

// restore brings back whatever is missing of the branch and the worktree,
// after a cleanup, a crash or someone's rm -rf.
func (b *branch) restore(ctx context.Context) error {
	files := b.files
	if !fsutil.Exists(files.Dir) {
		tip, err := b.ensureBranch(ctx)
		if err == nil {
			err = errors.Join(files.Forget(), os.RemoveAll(files.Private))
		}
		if err == nil {
			err = files.Add(ctx, b.Job.Work.Branch, "")
		}
		if err != nil {
			return err
		}
		return b.Record.Update(func(w *job.Work) { w.Head, w.Merging = tip, "" })
	}
	if err := errors.Join(b.reattach(ctx), files.Link()); err != nil || files.Filled() {
		return err
	}
	// Nothing has run here, but a person may have been here, or moved the branch.
	tip, err := b.ensureBranch(ctx)
	if err == nil && tip != b.Job.Work.Head {
		err = b.Record.Update(func(w *job.Work) { w.Head = tip })
	}
	if err != nil || !files.Occupied() {
		return err
	}
	return files.Adopt(ctx, tip)
}

// reattach registers the worktree again if git has forgotten it, as
// `git worktree prune` does one whose .git file is missing.
func (b *branch) reattach(ctx context.Context) error {
	if !fsutil.Exists(b.files.Dir) || b.files.Registered() {
		return nil
	}
	if _, err := b.ensureBranch(ctx); err != nil {
		return err
	}
	return b.files.Reattach(ctx, b.Job.Work.Branch)
}

// ensureBranch returns the tip of the job's branch, which it makes again if it is gone.
func (b *branch) ensureBranch(ctx context.Context) (string, error) {
	work := &b.Job.Work
	tips, err := b.files.Tips(ctx, b.Ref())
	if err == nil && tips[0] == "" {
		return work.Head, b.files.SetRef(ctx, b.Ref(), work.Head)
	}
	return tips[0], err
}

// takeEdits commits what was done in the worktree since it was last saved.
func (b *branch) takeEdits(ctx context.Context) error {
	saved, err := b.commit(ctx, worktree.Saving{Message: "Save edits made between rounds\n\nJob: " + b.Job.ID, Rewritable: true})
	if err != nil {
		return err
	}
	return b.Record.Update(func(w *job.Work) { w.Head, w.Merging = saved.Commit, "" })
}

// setUp fills the worktree and makes the project run there.
func (b *branch) setUp(ctx context.Context, tree *environment.Tree, logs string) error {
	files, head := b.files, b.Job.Work.Head
	go tree.Project.Terms() //nolint:errcheck // only starts to look through the checkout's dependencies; SetUp gets the outcome
	if !files.Filled() {
		if err := files.Fill(ctx, head, Untouched(b.Job, b.Spec, head)); err != nil {
			return err
		}
	}
	done, err := tree.SetUp(ctx, head, filepath.Join(logs, "setup"))
	if err != nil {
		_ = b.markUnfinished(context.WithoutCancel(ctx)) // without it, cleanup only keeps more
		return err
	}
	b.Record.Note(done.Notes...)
	if done.Pristine {
		return files.MarkReady(ctx, worktree.Pristine)
	}
	return files.MarkReady(ctx, worktree.SetUp)
}

// markUnfinished notes what a setup that did not end has left, so that it can be told from what a person does next.
func (b *branch) markUnfinished(ctx context.Context) error {
	return errors.Join(b.files.MarkReady(ctx, worktree.Unfinished), b.files.MarkIdle())
}

func (b *branch) commit(ctx context.Context, s worktree.Saving) (worktree.Saved, error) {
	if err := b.reattach(ctx); err != nil {
		return worktree.Saved{}, err
	}
	work := &b.Job.Work
	s.Branch, s.Last, s.Merging = work.Branch, work.Head, work.Merging
	return b.files.Save(ctx, s)
}

func (b *branch) Save(ctx context.Context, round *job.Round) (Saved, error) {
	b.prepared = time.Time{}
	b.files.ClearLocks(b.Ref())
	if !b.files.Filled() || b.Job.Work.Head == "" {
		return Saved{}, nil
	}
	if _, err := b.Tree(ctx); err != nil {
		return Saved{}, err
	}
	if !b.files.Ready() { // its supervisor died during setup
		return Saved{}, b.markUnfinished(ctx)
	}
	var diff *Diff // is found while the commit is being written
	made, err := b.commit(ctx, worktree.Saving{Message: commitMessage(b.Job, round), Staged: func(tree string) { diff = b.sinceBase(ctx, tree) }})
	if err != nil {
		return Saved{}, err
	}
	return b.saved(ctx, round, made, diff)
}

func (b *branch) Unsaved(ctx context.Context) ([]string, error) {
	files, work := b.files, &b.Job.Work
	if !files.Occupied() && (!files.Filled() || !fsutil.Exists(files.Dir) && !files.Registered()) {
		return nil, nil
	}
	_, err := b.Tree(ctx)
	if err == nil {
		err = b.reattach(ctx)
	}
	if err == nil && files.Occupied() {
		err = files.Adopt(ctx, work.Head)
	}
	if err != nil {
		return nil, err
	}
	return files.Unsaved(ctx, work.Base, work.Head)
}

// Remove first moves the worktree aside, so that a crash cannot leave half of one.
func (b *branch) Remove() (had bool, err error) {
	folder := Folder(b.Job)
	aside := folder + ".removed"
	if err := fsutil.RemoveAll(aside); err != nil {
		return false, err
	}
	if had = fsutil.Exists(b.files.Dir); os.Rename(folder, aside) != nil { // it is gone, or its disk is full
		aside = folder
	}
	for _, dir := range []string{aside, b.files.Private, b.folder.Env()} {
		if err := fsutil.RemoveAll(dir); err != nil {
			return had, err
		}
	}
	return had, b.files.Forget()
}
