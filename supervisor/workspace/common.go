package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"subagy/internal/agent"
	"subagy/internal/environment"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/store"
	"subagy/worktree"
)

// common is what every kind of workspace has.
type common struct {
	Options
	folder store.Folder
	files  *worktree.Tree
	use    environment.Use
	tree   *environment.Tree // made when first needed
}

// checkout is the user's folder, seen through an index of the job's own.
func (c *common) checkout() *worktree.Tree {
	repo := Repo(c.Home, c.Job)
	if c.Spec.Plain {
		repo.Common = c.folder.Repo()
	}
	return repo.InPlace(filepath.Join(repo.Common, c.Spec.GitDir), c.folder.Git())
}

// Tree also confines git's calls on the files, so it comes before any of them.
func (c *common) Tree(ctx context.Context) (*environment.Tree, error) {
	if c.tree != nil {
		return c.tree, nil
	}
	if c.Spec.Plain && (c.use == environment.AgentInPlace || !c.Config.Sandbox) {
		if _, err := worktree.InitPrivate(ctx, c.folder.Repo(), c.Job.Root); err != nil {
			return nil, err
		}
	}
	project, err := Project(ctx, c.Options, c.files.Repo)
	if err != nil {
		return nil, err
	}
	c.tree = project.Tree(c.files, c.use, c.folder.Env())
	return c.tree, nil
}

// Project returns the environment of all that runs for a job.
func Project(ctx context.Context, o Options, repo worktree.Repo) (*environment.Project, error) {
	j, spec := o.Job, o.Spec
	trees, err := o.Config.Trees(j.Project)
	if err != nil {
		return nil, err
	}
	var needs []agent.Needs
	for _, worker := range spec.Workers(j.Agent) {
		if found, err := agent.Find(worker.Agent, o.Config); err == nil {
			needs = append(needs, found.Needs())
		}
	}
	return environment.New(ctx, environment.Options{
		Config: o.Config, State: o.Home, Repo: repo, Key: j.Project, Trees: trees, Plain: spec.Plain, Prefix: j.Prefix(),
		Origin: spec.Origin, Base: j.Work.Base, Setup: spec.Setup, Checks: spec.ParallelChecks, Job: j.ID, Owner: o.Owner, Agents: needs,
	})
}

func (*common) Unsaved(context.Context) ([]string, error) { return nil, nil }

func (*common) Remove() (bool, error) { return false, nil }

// Ref holds the commits of a job that has no branch.
func (c *common) Ref() string { return "refs/sub-agy/" + c.Job.ID }

// saved completes a round that has been committed, given how the commit differs from the base.
func (c *common) saved(ctx context.Context, round *job.Round, made worktree.Saved, diff *Diff) (Saved, error) {
	round.Base, round.Head = c.Job.Work.Base, made.Commit
	changes, err := diff.WaitInto(round)
	if err != nil {
		return Saved{}, err
	}
	hidden, err := c.files.Hidden(ctx, made, round.Base, changes)
	return Saved{changes, append(made.LeftOut, hidden...)}, err
}

// sinceBase starts to compare a commit or a git tree with the job's base.
func (c *common) sinceBase(ctx context.Context, to string) *Diff {
	return Compare(ctx, c.files.Repo, c.Job.Work.Base, to)
}

// Diff is a comparison that may still be running.
type Diff struct {
	group   errgroup.Group
	stat    string
	changes []worktree.Change
}

// Compare starts to find what changed from a commit to another, or to a git tree.
func Compare(ctx context.Context, repo worktree.Repo, from, to string) *Diff {
	d := new(Diff)
	d.group.Go(func() (err error) {
		d.stat, err = repo.ShortStat(ctx, from, to)
		return err
	})
	d.group.Go(func() (err error) {
		d.changes, err = repo.Changes(ctx, from, to)
		return err
	})
	return d
}

// WaitInto waits for the changes, and notes them in a round.
func (d *Diff) WaitInto(round *job.Round) ([]worktree.Change, error) {
	err := d.group.Wait()
	round.DiffStat, round.Files = d.stat, worktree.Paths(d.changes)
	return d.changes, err
}

// SaveFailure explains that a job's work could not be committed, and where it still is.
func SaveFailure(j *job.Job, err error) *job.Failure {
	dir := cmp.Or(j.Work.Worktree, j.Root)
	if !fsutil.Exists(dir) {
		return &job.Failure{
			Reason: job.Crashed, Message: dir + " was deleted while the job ran",
			Hint: "Earlier rounds are safe in the repository. Go on from them: sub-agy retry " + j.ID,
		}
	}
	return &job.Failure{
		Reason: job.Crashed, Message: "the work could not be committed: " + err.Error(),
		Hint: fmt.Sprintf("It is still in %s. Mend the cause, then: sub-agy retry %s", dir, j.ID),
	}
}
