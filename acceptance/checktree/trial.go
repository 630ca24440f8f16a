package checktree

import (
	"context"
	"fmt"
	"slices"

	"subagy/internal/environment"
	"subagy/internal/job"
)

// Trial is a set of checks to run on a commit.
type Trial struct {
	Commit   string
	Trusted  bool // as in Commit, and so are Changed and KeepDependencies
	Commands []environment.Command
	Logs     string // the start of each log's path
	Changed  []string

	KeepDependencies bool
	AsIs             bool // run in the tree as the last trial left it
	RestoreEach      bool // put the tracked files back before each command
	UntilFailure     bool

	Starting func(environment.Command)
	Extend   func(i int, env []string) (environment.Extra, error) // see environment.Call
	Finished func(job.Check)                                      // called before the tree changes
}

// Outcome is how a trial went.
type Outcome struct {
	Checks      []job.Check // in the order of its commands
	SetupFailed bool        // Checks then holds only the setup command that failed
	Rewrote     int         // the first command but the last that changed tracked files, or -1
}

// Failed returns the first command that failed, or nil.
func (o Outcome) Failed() *job.Check {
	if i := slices.IndexFunc(o.Checks, func(c job.Check) bool { return !c.Passed }); i >= 0 {
		return &o.Checks[i]
	}
	return nil
}

// Try runs a trial.
func (t *Turn) Try(ctx context.Context, trial Trial) (Outcome, error) {
	outcome := Outcome{Rewrote: -1}
	if !trial.AsIs {
		commit := Commit{ID: trial.Commit, Trusted: trial.Trusted, Changed: trial.Changed, Logs: trial.Logs + "-setup", KeepDependencies: trial.KeepDependencies}
		if failed, err := t.Show(ctx, commit); err != nil {
			return outcome, err
		} else if failed != nil {
			outcome.Checks, outcome.SetupFailed = []job.Check{*failed}, true
			return outcome, nil
		}
	}
	for i, command := range trial.Commands {
		if i > 0 && trial.RestoreEach {
			if err := t.Restore(ctx); err != nil {
				return outcome, err
			}
		} else if i > 0 && outcome.Rewrote < 0 {
			if modified, err := t.Modified(ctx); err != nil {
				return outcome, err
			} else if len(modified) > 0 {
				outcome.Rewrote = i - 1
			}
		}
		if trial.Starting != nil {
			trial.Starting(command)
		}
		call := environment.Call{Command: command, Log: fmt.Sprintf("%s-%d.log", trial.Logs, i+1)}
		if trial.Extend != nil {
			call.Extend = func(env []string) (environment.Extra, error) { return trial.Extend(i, env) }
		}
		check, err := t.Run(ctx, call)
		if err != nil {
			return outcome, err
		}
		outcome.Checks = append(outcome.Checks, check)
		if trial.Finished != nil {
			trial.Finished(check)
		}
		if trial.UntilFailure && !check.Passed {
			break
		}
	}
	return outcome, nil
}
