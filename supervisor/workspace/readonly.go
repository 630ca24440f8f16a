package workspace

import (
	"context"
	"os"
	"path/filepath"

	"subagy/internal/environment"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/worktree"
)

// readOnly is what an agent that may not write looks at. Under the sandbox that
// is the checkout itself. Without it, or for a commit, it is a throw-away copy.
type readOnly struct {
	common
	copied string // the commit that the copy was made of, or ""
}

func (*readOnly) Ref() string { return "" }

func (r *readOnly) Prepare(ctx context.Context, _ string) error {
	tree, err := r.Tree(ctx)
	if err != nil || r.copied != "" {
		return err
	}
	j, commit := r.Job, ""
	if r.Spec.Review != nil {
		commit = r.Spec.Review.Commit
	}
	trusted := commit == ""
	if commit == "" && j.Root == j.Project && !r.Spec.Plain { // a bare repository
		commit = r.Spec.Origin
	}
	if commit == "" && r.Config.Sandbox {
		return nil
	}
	if commit == "" {
		head, err := r.files.HeadCommit(ctx)
		if err != nil {
			return err
		}
		checkout := worktree.Checkout{Repo: r.files.Repo, GitDir: r.files.GitDir, Head: head}
		frozen, err := checkout.Freeze(ctx, "The checkout as job "+j.ID+" saw it")
		if err != nil {
			return err
		}
		commit = frozen.Commit
	}
	if tree, err = View(ctx, tree.Project, r.folder.View(), commit, trusted); err == nil {
		r.tree, r.copied = tree, commit
	}
	return err
}

// View makes a copy of a commit under dir, for an agent to read. See worktree.Tree.Fill for trusted.
func View(ctx context.Context, project *environment.Project, dir, commit string, trusted bool) (*environment.Tree, error) {
	if err := fsutil.RemoveAll(dir); err != nil {
		return nil, err
	}
	view, err := project.Repo.NewScratch(ctx, dir, "")
	if err != nil {
		return nil, err
	}
	tree := project.Tree(&view.Tree, environment.AgentReads, "")
	if err := view.Show(ctx, commit, trusted, nil); err != nil {
		return nil, err
	}
	return tree, os.MkdirAll(filepath.Join(view.Dir, project.Prefix), 0o755)
}

// Save throws the copy away, and tells what the agent wrote there.
func (r *readOnly) Save(ctx context.Context, _ *job.Round) (Saved, error) {
	if r.copied != "" {
		if written, _ := r.tree.Files.Written(ctx, r.copied); len(written) > 0 {
			r.Record.Note("The agent was to read only, but wrote to its copy of the project, which is thrown away: " + job.Few(written))
		}
		r.tree, r.copied = nil, ""
	}
	_ = fsutil.RemoveAll(r.folder.View()) // the next round or a purge tries again
	return Saved{}, nil
}

// commit is the workspace of a job with no agent: two commits, given at its dispatch.
type commit struct{ common }

func (c *commit) Prepare(ctx context.Context, _ string) error {
	return c.files.SetRef(ctx, c.Ref(), c.Job.Work.Head)
}

func (c *commit) Save(ctx context.Context, round *job.Round) (Saved, error) {
	return c.saved(ctx, round, worktree.Saved{Commit: c.Job.Work.Head}, c.sinceBase(ctx, c.Job.Work.Head))
}
