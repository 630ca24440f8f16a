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
	UntilFailure     bool

	Starting func(environment.Command)
	Finished func(job.Check) // called before the tree changes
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

// Try runs a trial.
func (t *Turn) Try(ctx context.Context, trial Trial) (Outcome, error) {
	var outcome Outcome
	commit := Commit{ID: trial.Commit, Trusted: trial.Trusted, Changed: trial.Changed, Logs: trial.Logs + "-setup", KeepDependencies: trial.KeepDependencies}
	if failed, err := t.Show(ctx, commit); err != nil {
		return outcome, err
	} else if failed != nil {
		return Outcome{Checks: []job.Check{*failed}, SetupFailed: true}, nil
	}
	for i, command := range trial.Commands {
		if trial.Starting != nil {
			trial.Starting(command)
		}
		call := environment.Call{Command: command, Log: fmt.Sprintf("%s-%d.log", trial.Logs, i+1)}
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
