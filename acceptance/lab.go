package acceptance

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"subagy/internal/job"
	"subagy/worktree"
	"subagy/worktree/site"
)

// Lab is a tree that no agent touches, in which checks run on commits. So an
// ignored file or a patched dependency cannot make a broken branch pass.
type Lab struct {
	scratch   *worktree.Scratch
	site      *site.Site
	recipe    site.Recipe
	installed string         // the commit whose dependencies are in the tree
	builders  []site.Command // setting up that leaves more than dependencies, and so is done for each commit

	ready chan struct{}
	err   error // of getting ready
}

// OpenLab starts to ready scratch, which is at's tree, with the commit base.
// It returns at once, since an agent is usually at work meanwhile. See
// worktree.Tree.Fill for trusted.
func OpenLab(ctx context.Context, scratch *worktree.Scratch, at *site.Site, recipe site.Recipe, base string, trusted bool, logs string) *Lab {
	l := &Lab{scratch: scratch, site: at, recipe: recipe, installed: base, ready: make(chan struct{})}
	go func() {
		defer close(l.ready)
		if l.err = scratch.Show(ctx, base, trusted, nil); l.err != nil {
			return
		}
		var readied site.Readied
		readied, l.err = at.Ready(ctx, recipe, base, filepath.Join(logs, "check-setup"), func() {})
		if l.err == nil && !readied.Pristine {
			l.err = l.keep(ctx, readied.Commands)
		}
	}()
	return l
}

// keep notes what the commands that have just run installed.
func (l *Lab) keep(ctx context.Context, ran []site.Command) error {
	furniture, err := l.recipe.Furniture()
	if err != nil {
		return err
	}
	built, err := l.scratch.Keep(ctx, furniture)
	if l.builders = nil; built {
		l.builders = ran
	}
	return err
}

// Wait returns once the lab is ready, or has failed to be.
func (l *Lab) Wait() error {
	<-l.ready
	return l.err
}

// Trial is a set of checks to run on a commit.
type Trial struct {
	Commit   string
	Commands []site.Command
	Logs     string   // the start of each log's path
	Changed  []string // what the work under test changed

	// KeepDependencies leaves the installed ones as they are, for a commit that
	// is a part of the one checked last.
	KeepDependencies bool
	UntilFailure     bool
	Starting         func(site.Command)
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

// Check runs a trial.
func (l *Lab) Check(ctx context.Context, t Trial) (Outcome, error) {
	if err := l.Wait(); err != nil {
		return Outcome{}, err
	}
	if err := l.show(ctx, t); err != nil {
		return Outcome{}, err
	}
	if failed, err := l.setUp(ctx, t); err != nil {
		return Outcome{}, err
	} else if failed != nil {
		return Outcome{Checks: []job.Check{*failed}, SetupFailed: true}, nil
	}

	var checks []job.Check
	hidden := l.staleCopies(t.Changed)
	for i, command := range t.Commands {
		if t.Starting != nil {
			t.Starting(command)
		}
		check, err := l.site.Run(ctx, site.Command{Line: strict(command.Line), Dir: command.Dir}, fmt.Sprintf("%s-%d.log", t.Logs, i+1), hidden...)
		if err != nil {
			return Outcome{}, err
		}
		check.Command = command.Line
		checks = append(checks, check)
		if t.Finished != nil {
			t.Finished(check)
		}
		if t.UntilFailure && !check.Passed {
			break
		}
	}
	return Outcome{Checks: checks}, nil
}

func (l *Lab) show(ctx context.Context, t Trial) error {
	if err := l.scratch.Show(ctx, t.Commit, false, t.Changed); err != nil {
		return err
	}
	_, err := l.scratch.FillSubmodules(ctx, l.scratch.Root)
	return err
}

// setUp brings the dependencies, and whatever setup builds, up to the trial's commit.
func (l *Lab) setUp(ctx context.Context, t Trial) (failed *job.Check, err error) {
	var commands []site.Command
	if !t.KeepDependencies {
		if commands, err = l.site.Installs(ctx, l.recipe, l.installed, t.Commit); err != nil {
			return nil, err
		}
	}
	for _, builder := range l.builders {
		if !slices.Contains(commands, builder) {
			commands = append(commands, builder)
		}
	}
	if len(commands) == 0 {
		return nil, nil
	}
	if failed, err = l.site.RunAll(ctx, commands, t.Logs+"-setup"); failed != nil || err != nil {
		return failed, err
	}
	if !t.KeepDependencies {
		l.installed = t.Commit
	}
	if err := l.keep(ctx, commands); err != nil {
		return nil, err
	}
	return nil, l.scratch.Restore(ctx, t.Commit, t.Changed) // the checks are of the commit, whatever those did to it
}

// staleCopies lists the checkout's own copies of changed files. A check that
// reaches one, by an absolute path or an install that we do not know of, would
// test the wrong code; unable to read it, it fails instead.
func (l *Lab) staleCopies(changed []string) []string {
	const most = 200
	var stale []string
	for _, name := range changed[:min(len(changed), most)] {
		full := filepath.Join(l.scratch.Root, name)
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
