package environment

import (
	"context"
	"fmt"

	"subagy/internal/job"
)

// SetUpResult tells what SetUp did.
type SetUpResult struct {
	Pristine bool      // it added nothing to the commit's files
	Commands []Command // that it ran
	Notes    []string
}

// SetUp completes a tree that holds commit. The output of its commands goes to
// files whose names start with logs. If one fails, the error is a *job.Failure.
func (t *Tree) SetUp(ctx context.Context, commit, logs string) (SetUpResult, error) {
	var done SetUpResult
	empty, err := t.Files.FillSubmodules(ctx, t.Files.Root)
	if err != nil {
		return done, err
	}
	if len(empty) > 0 {
		done.Notes = append(done.Notes, "These submodules are empty in the job, since the checkout has no clone with their commit: "+job.Few(empty))
	}
	dependencies, err := t.Project.Dependencies()
	if err == nil {
		err = t.CopyDependencies(ctx)
	}
	if err != nil {
		return done, err
	}

	commands := t.Project.setupCommands()
	if t.Project.Origin != "" && !dependencies.Empty() {
		if commands, err = t.Installs(ctx, t.Project.Origin, commit); err != nil {
			return done, err
		}
	}
	done.Commands, done.Pristine = commands, dependencies.Empty() && len(commands) == 0
	failed, err := t.RunAll(ctx, commands, logs)
	if failed != nil {
		return done, SetupFailure(*failed)
	}
	return done, err
}

// SetupFailure explains a setup command that failed.
func SetupFailure(failed job.Check) *job.Failure {
	return &job.Failure{
		Reason:  job.SetupFailed,
		Message: fmt.Sprintf("the setup command `%s` exited %d:\n%s", failed.Command, failed.ExitCode, failed.OutputTail),
		Hint:    Diagnose(failed).Hint() + " Its output is in " + failed.LogPath,
	}
}

func (p *Project) setupCommands() []Command {
	var commands []Command
	for _, line := range p.Setup {
		commands = append(commands, Command{Line: line})
	}
	return commands
}

// RunAll runs commands up to the first that fails, and returns that one.
func (t *Tree) RunAll(ctx context.Context, commands []Command, logs string) (*job.Check, error) {
	for i, command := range commands {
		ran, err := t.Run(ctx, ForSetup, Call{Command: command, Log: fmt.Sprintf("%s-%d.log", logs, i+1)})
		if err != nil {
			return nil, err
		}
		if !ran.Passed {
			return &ran, nil
		}
	}
	return nil, nil
}
