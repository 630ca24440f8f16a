// Package checktree runs checks on commits, in a tree that no agent touches. So
// an ignored file or a patched dependency cannot make a broken branch pass.
//
// A project's jobs take turns in one tree, which is kept between them at one
// path. That keeps their checks from colliding on a port or a database, and
// keeps dependencies installed and compilers' caches warm.
package checktree

import (
	"context"
	"errors"
	"path"
	"path/filepath"

	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/worktree"
)

// ErrGaveWay ends a command of an idle turn, when a verdict needs the tree.
var ErrGaveWay = errors.New("other checks need the tree")

// Tree is a job's access to its project's check trees.
type Tree struct {
	project *environment.Project
	sparse  string
}

// New returns the project's check tree, and touches no file. sparse is the git
// folder whose sparse patterns apply, or "".
func New(project *environment.Project, sparse string) *Tree {
	return &Tree{project: project, sparse: sparse}
}

// Terms is a digest of all, beside the commit, that decides how checks fare.
func (t *Tree) Terms() (string, error) { return t.project.Terms() }

// Acquire waits for a turn, first come first served. If it must wait, it calls
// waiting, which may be nil, with the id of the job that has the turn, or "" for a command.
func (t *Tree) Acquire(ctx context.Context, waiting func(id string)) (*Turn, error) {
	return t.acquire(ctx, false, waiting)
}

// AcquireIdle is Acquire for work that no verdict waits on yet. It comes after
// every Acquire, and gives way to the next: see Turn.Run.
func (t *Tree) AcquireIdle(ctx context.Context) (*Turn, error) { return t.acquire(ctx, true, nil) }

func (t *Tree) acquire(ctx context.Context, idle bool, waiting func(id string)) (*Turn, error) {
	p := t.project
	trees := proc.RealPath(p.Trees)
	got, err := lineOf(trees, max(p.Checks, 1)).acquire(ctx, holder{p.Job, p.Owner, idle}, waiting)
	if err != nil {
		return nil, err
	}
	if got.killed != nil && got.killed.Owner != p.Owner {
		proc.EndLeftovers(got.killed.Owner)
	}
	turn := &Turn{sparse: t.sparse, lease: got, place: placeOf(trees, got.number)}
	turn.files = p.Repo.ScratchAt(filepath.Join(turn.place.parent, environment.TreeName(p.Repo.Root)), filepath.Join(turn.place.private, "git"))
	turn.env = p.Tree(&turn.files.Tree, environment.Checks, filepath.Join(turn.place.private, overlayName))
	turn.state = turn.place.takeState()
	return turn, nil
}

// Turn is the sole use of a check tree. It must be released.
type Turn struct {
	sparse string
	lease  *lease
	place  place
	files  *worktree.Scratch
	env    *environment.Tree
	state  state

	shown     Commit // last
	declaring string // the last commit shown with its own dependencies
}

// Release leaves the tree to the next job. Further calls do nothing.
func (t *Turn) Release() {
	if t.lease == nil {
		return
	}
	t.place.putState(&t.state)
	t.env.FreeNumber()
	t.lease.release()
	t.lease = nil
}

// Dir is the top of the tree.
func (t *Turn) Dir() string { return t.files.Dir }

// Wanted is closed once an idle turn is in the way of a verdict.
func (t *Turn) Wanted() <-chan struct{} { return t.lease.wanted }

// Redact takes out of text the secrets that a check could print.
func (t *Turn) Redact(text string) string { return t.env.Redact(text) }

// marked makes what ctx starts findable by the next holder, should this one be killed.
func (t *Turn) marked(ctx context.Context) context.Context {
	return proc.OnBehalfOf(ctx, t.env.Project.Owner)
}

// Run runs a check in the tree as it is. In an idle turn it returns ErrGaveWay
// as soon as a verdict needs the tree.
func (t *Turn) Run(ctx context.Context, call environment.Call) (job.Check, error) {
	ctx, stop := context.WithCancelCause(t.marked(ctx))
	defer stop(nil)
	go func(wanted <-chan struct{}) {
		select {
		case <-wanted:
			stop(ErrGaveWay)
		case <-ctx.Done():
		}
	}(t.Wanted())

	line := call.Line
	call.Line, call.Hidden = strict(line), append(t.staleCopies(), call.Hidden...)
	check, err := t.env.Run(ctx, environment.ForChecks, call)
	check.Command = line
	return check, err
}

// Modified names the tracked files that checks have changed since Show or Restore.
func (t *Turn) Modified(ctx context.Context) ([]string, error) {
	return t.files.Modified(t.marked(ctx))
}

// Restore puts the tracked files back, and leaves what checks have built.
func (t *Turn) Restore(ctx context.Context) error {
	return t.files.Restore(t.marked(ctx), t.shown.ID, t.shown.Changed)
}

// staleCopies lists the checkout's own copies of changed files. A check that
// reaches one, by an absolute path or an install that we do not know of, would
// test the wrong code; unable to read it, it fails instead.
func (t *Turn) staleCopies() []string {
	const most = 200
	var stale []string
	for _, name := range t.shown.Changed[:min(len(t.shown.Changed), most)] {
		full := filepath.Join(t.files.Root, name)
		if real, err := filepath.EvalSymlinks(full); err != nil || real != full {
			continue // hiding a link would hide what it points to
		}
		stale = append(stale, full)
		if path.Ext(name) == ".py" {
			stale = append(stale, filepath.Join(filepath.Dir(full), "__pycache__"))
		}
	}
	return stale
}
