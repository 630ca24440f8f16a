// Package checktree runs checks on commits, in a tree that no agent touches. So
// an ignored file or a patched dependency cannot make a broken branch pass.
package checktree

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"subagy/internal/environment"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/worktree"
)

// Tree is the tree in which a job's checks run.
type Tree struct {
	scratch   *worktree.Scratch
	env       *environment.Tree
	installed string                // the commit whose dependencies are in the tree
	builders  []environment.Command // setting up that leaves more than dependencies, and so is done for each commit

	ready chan struct{}
	err   error // of getting ready
}

// Start says what a tree holds at first.
type Start struct {
	Commit  string
	Trusted bool   // no agent had a hand in it; see worktree.Tree.Fill
	Sparse  string // the git folder whose sparse patterns apply, or ""
	Logs    string // a folder for the output of setup
}

// Open starts to set a tree up. It returns at once, since an agent is usually still at work.
func Open(ctx context.Context, project *environment.Project, start Start) *Tree {
	t := &Tree{installed: start.Commit, ready: make(chan struct{})}
	go func() {
		defer close(t.ready)
		t.err = t.open(ctx, project, start)
	}()
	return t
}

func (t *Tree) open(ctx context.Context, project *environment.Project, start Start) (err error) {
	dir := filepath.Join(project.Scratch(), "checks")
	if err := fsutil.RemoveAll(dir); err != nil {
		return err
	}
	if t.scratch, err = project.Repo.NewScratch(ctx, dir, start.Sparse); err != nil {
		return err
	}
	t.env = project.Tree(&t.scratch.Tree, environment.Checks, filepath.Join(dir, "env"))
	if err := t.scratch.Show(ctx, start.Commit, start.Trusted, nil); err != nil {
		return err
	}
	done, err := t.env.SetUp(ctx, start.Commit, filepath.Join(start.Logs, "check-setup"))
	if err != nil || done.Pristine {
		return err
	}
	return t.keep(ctx, done.Commands)
}

// keep notes what the commands that have just run installed. Any other untracked
// file may have been built from the commit, and so cannot outlast it.
func (t *Tree) keep(ctx context.Context, ran []environment.Command) error {
	dependencies, err := t.env.Project.Dependencies()
	if err != nil {
		return err
	}
	t.scratch.Keep(dependencies.Paths()...)
	t.builders = nil
	return t.scratch.EachStray(ctx, func(name string) error {
		if t.env.IsDependency(name) {
			t.scratch.Keep(name)
		} else if path.Base(name) != "__pycache__" {
			t.builders = ran
		}
		return nil
	})
}

// Wait returns once the tree is ready, or has failed to be.
func (t *Tree) Wait() error {
	<-t.ready
	return t.err
}

// Trial is a set of checks to run on a commit.
type Trial struct {
	Commit   string
	Commands []environment.Command
	Logs     string   // the start of each log's path
	Changed  []string // what the work under test changed

	// KeepDependencies leaves the installed ones as they are, for a commit that
	// is a part of the one checked last.
	KeepDependencies bool
	UntilFailure     bool
	Starting         func(environment.Command)
	Finished         func(job.Check)
}

// Outcome is how a trial went.
type Outcome struct {
	Checks      []job.Check // in the order of its commands
	SetupFailed bool        // Checks then holds only the setup command that failed
}

// Failed returns the first command that failed, or nil.
func (o Outcome) Failed() *job.Check {
	if i := slices.IndexFunc(o.Checks, func(c job.Check) bool { return !c.Passed }); i >= 0 {
		return &o.Checks[i]
	}
	return nil
}

// Run runs a trial.
func (t *Tree) Run(ctx context.Context, trial Trial) (Outcome, error) {
	if err := t.Wait(); err != nil {
		return Outcome{}, err
	}
	if err := t.show(ctx, trial); err != nil {
		return Outcome{}, err
	}
	if failed, err := t.setUp(ctx, trial); err != nil {
		return Outcome{}, err
	} else if failed != nil {
		return Outcome{Checks: []job.Check{*failed}, SetupFailed: true}, nil
	}

	var checks []job.Check
	hidden := t.staleCopies(trial.Changed)
	for i, command := range trial.Commands {
		if trial.Starting != nil {
			trial.Starting(command)
		}
		check, err := t.env.Run(ctx, environment.ForChecks, environment.Command{Line: strict(command.Line), Dir: command.Dir}, fmt.Sprintf("%s-%d.log", trial.Logs, i+1), hidden...)
		if err != nil {
			return Outcome{}, err
		}
		check.Command = command.Line
		checks = append(checks, check)
		if trial.Finished != nil {
			trial.Finished(check)
		}
		if trial.UntilFailure && !check.Passed {
			break
		}
	}
	return Outcome{Checks: checks}, nil
}

func (t *Tree) show(ctx context.Context, trial Trial) error {
	if err := t.scratch.Show(ctx, trial.Commit, false, trial.Changed); err != nil {
		return err
	}
	_, err := t.scratch.FillSubmodules(ctx, t.scratch.Root)
	return err
}

// setUp brings the dependencies, and whatever setup builds, up to the trial's commit.
func (t *Tree) setUp(ctx context.Context, trial Trial) (failed *job.Check, err error) {
	var commands []environment.Command
	if !trial.KeepDependencies {
		if commands, err = t.env.Installs(ctx, t.installed, trial.Commit); err != nil {
			return nil, err
		}
	}
	for _, builder := range t.builders {
		if !slices.Contains(commands, builder) {
			commands = append(commands, builder)
		}
	}
	if len(commands) == 0 {
		return nil, nil
	}
	if failed, err = t.env.RunAll(ctx, commands, trial.Logs+"-setup"); failed != nil || err != nil {
		return failed, err
	}
	if !trial.KeepDependencies {
		t.installed = trial.Commit
	}
	if err := t.keep(ctx, commands); err != nil {
		return nil, err
	}
	return nil, t.scratch.Restore(ctx, trial.Commit, trial.Changed) // the checks are of the commit, whatever those did to it
}

// staleCopies lists the checkout's own copies of changed files. A check that
// reaches one, by an absolute path or an install that we do not know of, would
// test the wrong code; unable to read it, it fails instead.
func (t *Tree) staleCopies(changed []string) []string {
	const most = 200
	var stale []string
	for _, name := range changed[:min(len(changed), most)] {
		full := filepath.Join(t.scratch.Root, name)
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
