// Package workspace holds the places where a job's agent can work: a worktree
// of its own, the user's folder, or a view that it may only read.
package workspace

import (
	"context"

	"subagy/internal/config"
	"subagy/internal/environment"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/store"
	"subagy/worktree"
)

// Workspace is where one job's rounds take place.
type Workspace interface {
	// Prepare readies it for a round, and takes in what a person did there. It
	// may be called again. The output of setup goes to the folder logs.
	Prepare(ctx context.Context, logs string) error
	// Tree is the folder that Prepare has readied.
	Tree(ctx context.Context) (*environment.Tree, error)
	// Save commits the files as they are, and sets the round's Base and Head
	// unless there is nothing to judge. All that the round started must have ended.
	Save(ctx context.Context, round *job.Round) (Saved, error)
	// Unsaved names what Remove would destroy for good.
	Unsaved(ctx context.Context) ([]string, error)
	// Remove deletes the job's files, and reports whether it had any. Its commits stay.
	Remove() (bool, error)
	// Ref is what holds the job's commits in the user's repository, or "".
	Ref() string
}

// Saved is what a Save found.
type Saved struct {
	Changes []worktree.Change // from the round's Base to its Head
	LeftOut []worktree.Omission
}

// Record is a job's stored record, which a workspace keeps up to date.
type Record interface {
	Update(change func(*job.Work)) error
	Note(texts ...string)
}

// Options say whose workspace it is, and which process uses it.
type Options struct {
	Home   store.Home
	Config *config.Config
	Job    *job.Job
	Spec   *job.Spec
	Owner  string // the token of this process
	Record Record // needed only by Prepare and Save
}

// Open returns the job's workspace. It makes nothing.
func Open(o Options) Workspace {
	c := common{Options: o, folder: o.Home.Job(o.Job.ID)}
	switch o.Job.Mode {
	case job.InWorktree:
		c.files, c.use = Worktree(o.Home, o.Job), environment.AgentWorktree
		return &branch{common: c}
	case job.InPlace:
		c.files, c.use = c.checkout(), environment.AgentInPlace
		return &inPlace{common: c}
	case job.OfCommit:
		c.files, c.use = c.checkout(), environment.AgentReads
		return &commit{c}
	}
	c.files, c.use = c.checkout(), environment.AgentReads
	return &readOnly{common: c}
}

// Repo is where a job's commits are.
func Repo(home store.Home, j *job.Job) worktree.Repo {
	if private := home.Job(j.ID).Repo(); j.Mode != job.InWorktree && fsutil.Exists(private) {
		return worktree.Repo{Common: private, Root: j.Root}
	}
	return worktree.Repo{Common: j.Project, Root: j.Root}
}

// Untouched reports whether no agent had a hand in a commit that the job builds on.
func Untouched(j *job.Job, spec *job.Spec, commit string) bool {
	return len(j.Work.After) == 0 && (commit == spec.Origin || commit == spec.Start)
}
