package supervisor

import (
	"context"
	"path/filepath"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/environment"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/store"
	"subagy/worktree"
)

const WorkerVariable = environment.WorkerVariable

// workspace is where a job's agent works, and the terms of all that runs for the job.
type workspace struct {
	Tree   *worktree.Tree
	env    *environment.Tree
	folder store.Folder
	life   context.Context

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
	w := &workspace{folder: s.Home.Job(j.ID), life: ctx}
	if spec.Plain && (j.Mode == job.InPlace || !cfg.Sandbox) {
		if _, err := worktree.InitPrivate(ctx, w.folder.Repo(), j.Root); err != nil {
			return nil, err
		}
	}
	repo := s.repo(j)
	o := environment.Options{Config: cfg, State: s.Home, Repo: repo, Key: j.Project, Plain: spec.Plain, Prefix: j.Prefix(), Origin: spec.Origin, Setup: spec.Setup, Job: j.ID, Owner: owner}
	if o.Trees, err = cfg.Trees(j.Project); err != nil {
		return nil, err
	}
	if a, err := agent.Find(j.Agent, cfg); err == nil {
		o.Agents = append(o.Agents, a.Needs())
	}
	project, err := environment.New(ctx, o)
	if err != nil {
		return nil, err
	}
	if w.Tree = repo.InPlace(filepath.Join(repo.Common, spec.GitDir), w.folder.Git()); j.Mode == job.InWorktree {
		w.Tree = repo.Worktree(j.Work.Worktree, w.folder.Git())
	}
	use := map[job.Mode]environment.Use{job.InWorktree: environment.AgentWorktree, job.InPlace: environment.AgentInPlace, job.ReadOnly: environment.AgentReads}[j.Mode]
	w.env = project.Tree(w.Tree, use, w.folder.Env())
	return w, nil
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
	tip, err := w.Tree.ResolveCommit(ctx, worktree.Heads+j.Work.Branch)
	if err == nil && tip == "" {
		return j.Work.Head, w.Tree.SetRef(ctx, worktree.Heads+j.Work.Branch, j.Work.Head)
	}
	return tip, err
}

// scratch makes a throw-away tree of the same project under dir, on the same terms.
func (w *workspace) scratch(dir string) (*worktree.Scratch, error) {
	if err := fsutil.RemoveAll(dir); err != nil {
		return nil, err
	}
	scratch, err := w.Tree.NewScratch(w.life, dir, w.Tree.SparseFrom())
	w.env = w.env.Project.Tree(&scratch.Tree, environment.AgentReads, "")
	return scratch, err
}
