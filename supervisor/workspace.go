package supervisor

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/worktree"
	"subagy/worktree/site"
)

// WorkerVariable is set for all that a job runs, so that our hooks keep out of it.
const WorkerVariable = "SUB_AGY_WORKER"

// workspace is where a job's agent works, and the terms of all that runs for the job.
type workspace struct {
	site.Site
	folder store.Folder
	rules  *proc.Rules // for any command of the job; nil with the sandbox off
	env    proc.Env    // likewise
	lfs    proc.Env    // more of that, for a tree whose git folder is closed
	recipe site.Recipe
	life   context.Context // bounds what is done on the job's behalf

	// What the last save found.
	changes []worktree.Change
	leftOut []worktree.Omission
}

// workspace describes j's tree, for a process that has the scratch folder named owner.
func (s *Service) workspace(ctx context.Context, j *job.Job, spec *job.Spec, owner string) (*workspace, error) {
	cfg, err := s.Config()
	if err != nil {
		cfg = config.Default() // saving work must not wait for a typo to be mended
	}
	w := &workspace{folder: s.Home.Job(j.ID), life: ctx, env: proc.AllowedEnv(cfg.EnvPass).With(WorkerVariable + "=1")}
	w.Spare, w.Timeout = w.folder.Env(), cfg.CheckTimeout
	if cfg.Sandbox {
		w.rules = proc.BaseRules([]string{j.Root, j.Project, string(s.Home), config.Path(), filepath.Dir(config.Path())}, cfg.SandboxWritable)
	}
	if err := w.giveRoom(s.Home.Scratch(owner), j, spec); err != nil {
		return nil, s.Home.Unusable(err)
	}
	if spec.Plain && (j.Mode == job.InPlace || !cfg.Sandbox) {
		if _, err := worktree.InitPrivate(ctx, w.folder.Repo(), j.Root); err != nil {
			return nil, err
		}
	}
	w.point(s.repo(j), j, spec)
	return w, nil
}

// giveRoom makes folders under scratch for what the job's commands need to
// write, where the usual place is closed to them.
func (w *workspace) giveRoom(scratch string, j *job.Job, spec *job.Spec) error {
	var made []string
	temp := os.TempDir()
	if !w.rules.Grants(temp) { // it holds something of the user's
		temp = filepath.Join(scratch, "tmp")
		made = append(made, temp)
	}
	w.env = w.env.With("TMPDIR=" + temp)
	if w.rules != nil && !spec.Plain && (worktree.Repo{Common: j.Project, Root: j.Root}).ReadyLFS() {
		lfs := filepath.Join(scratch, "lfs")
		w.lfs, made = []string{worktree.LFSStorage(lfs)}, append(made, lfs)
	}
	if j.Mode != job.InPlace { // there the agent may commit, and LFS must keep what it does
		w.env = w.env.With(w.lfs...)
	}
	for _, dir := range made {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	w.rules = w.rules.With(made...)
	return nil
}

// point aims the workspace at the job's tree in repo, again if that has moved.
func (w *workspace) point(repo worktree.Repo, j *job.Job, spec *job.Spec) {
	w.rules = w.rules.Protecting(j.Root, j.Project)
	prefix := j.Prefix()
	w.recipe = site.Recipe{Origin: spec.Origin, Setup: spec.Setup, Furniture: sync.OnceValues(func() (*worktree.Furniture, error) {
		return repo.Furniture(w.life, prefix)
	})}
	rules := w.rules
	if j.Mode == job.InWorktree {
		w.Tree = repo.Worktree(j.Work.Worktree, w.folder.Git())
	} else {
		w.Tree = repo.InPlace(filepath.Join(repo.Common, spec.GitDir), w.folder.Git())
	}
	if j.Mode == job.InPlace {
		rules = rules.Opening(j.Root, j.Project)
	}
	w.Tree.Sandbox, w.Tree.Env = rules, w.env
}

// reattach registers the job's worktree again if git has forgotten it, as
// `git worktree prune` does one whose .git file is missing.
func (w *workspace) reattach(ctx context.Context, j *job.Job) error {
	tree := w.Tree
	if !exists(tree.Dir) || tree.Registered(tree.Dir) {
		return nil
	}
	if _, err := w.ensureBranch(ctx, j); err != nil {
		return err
	}
	return tree.Reattach(ctx, j.Work.Branch)
}

// ensureBranch returns the tip of the job's branch, which it makes again if it is gone.
func (w *workspace) ensureBranch(ctx context.Context, j *job.Job) (string, error) {
	tip, err := w.Tree.Commit(ctx, worktree.Heads+j.Work.Branch)
	if err == nil && tip == "" {
		return j.Work.Head, w.Tree.SetRef(ctx, worktree.Heads+j.Work.Branch, j.Work.Head)
	}
	return tip, err
}

// scratch makes a throw-away tree of the same project under dir, on the same terms.
func (w *workspace) scratch(dir string) (*worktree.Scratch, *site.Site, error) {
	if err := worktree.RemoveAll(dir); err != nil {
		return nil, nil, err
	}
	scratch, err := w.Tree.NewScratch(w.life, dir, w.Tree.SparseFrom())
	scratch.Sandbox, scratch.Env = w.rules, w.env.With(w.lfs...)
	return scratch, &site.Site{Tree: &scratch.Tree, Spare: filepath.Join(dir, "env"), Timeout: w.Timeout}, err
}
