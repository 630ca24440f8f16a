package supervisor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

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
	recipe site.Recipe
	locked func(worktree.Repo, func() error) error // Service.withRepoLock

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
	w := &workspace{folder: s.Home.Job(j.ID), locked: s.withRepoLock, env: proc.AllowedEnv(cfg.EnvPass).With(WorkerVariable + "=1")}
	w.Spare, w.Timeout = w.folder.Env(), cfg.CheckTimeout
	if cfg.Sandbox {
		w.rules = proc.BaseRules([]string{j.Root, j.Project, string(s.Home), config.Path(), filepath.Dir(config.Path())}, cfg.SandboxWritable)
	}
	temp := os.TempDir()
	if !w.rules.Grants(temp) { // it holds something of the user's
		temp = filepath.Join(s.Home.Scratch(owner), "tmp")
		if err := os.MkdirAll(temp, 0o700); err != nil {
			return nil, s.Home.Unusable(err)
		}
		w.rules = w.rules.With(temp)
	}
	w.env = w.env.With("TMPDIR=" + temp)
	if w.rules != nil && !spec.Plain && j.Mode != job.InPlace && s.repo(j).ReadyLFS() {
		spare := filepath.Join(s.Home.Scratch(owner), "lfs")
		if err := os.MkdirAll(spare, 0o700); err != nil {
			return nil, s.Home.Unusable(err)
		}
		w.rules, w.env = w.rules.With(spare), w.env.With(worktree.LFSStorage(spare))
	}

	if spec.Plain && (j.Mode == job.InPlace || !cfg.Sandbox) {
		if _, err := worktree.InitPrivate(ctx, w.folder.Repo(), j.Root); err != nil {
			return nil, err
		}
	}
	w.point(s.repo(j), j, spec)
	w.recipe = site.Recipe{Origin: spec.Origin, Setup: spec.Setup, Furniture: sync.OnceValues(func() (*worktree.Furniture, error) {
		return w.Tree.Furniture(ctx, j.Prefix())
	})}
	return w, nil
}

// point aims the workspace at the job's tree in repo.
func (w *workspace) point(repo worktree.Repo, j *job.Job, spec *job.Spec) {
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
	return w.locked(tree.Repo, func() error {
		if _, err := w.ensureBranch(ctx, j); err != nil {
			return err
		}
		return tree.Reattach(ctx, j.Work.Branch)
	})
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
	scratch, err := w.Tree.NewScratch(dir, w.Tree.SparseFrom())
	scratch.Sandbox, scratch.Env = w.rules, w.env
	return scratch, &site.Site{Tree: &scratch.Tree, Spare: filepath.Join(dir, "env"), Timeout: w.Timeout}, err
}

// keepRef is what holds the commits of a job in place, which has no branch.
func keepRef(id string) string { return "refs/sub-agy/" + id }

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
	if j.Mode == job.InWorktree {
		w.Tree.ClearLocks(worktree.Heads + j.Work.Branch)
	}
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
