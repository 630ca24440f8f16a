package environment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"subagy/internal/job"
)

// SetUpResult tells what SetUp did.
type SetUpResult struct {
	Pristine bool // it added nothing to the commit's files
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
	f, err := t.Project.Dependencies()
	if err == nil {
		err = t.bring(ctx, f)
	}
	if err != nil {
		return done, err
	}

	commands := t.Project.setupCommands()
	if !f.Empty() || f.active != "" {
		if commands, err = t.Installs(ctx, cmp.Or(t.Project.Origin, commit), commit); err != nil {
			return done, err
		}
	}
	done.Pristine = f.Empty() && len(f.instructions)+len(commands) == 0
	failed, err := t.RunAll(ctx, commands, logs)
	if failed != nil {
		return done, t.setupFailure(*failed)
	}
	return done, err
}

// bring gives an agent's tree all that the checkout has for it.
func (t *Tree) bring(ctx context.Context, f *Dependencies) error {
	if err := t.bringModules(ctx, f); err != nil {
		return err
	}
	t.bringBuild()
	rest := slices.DeleteFunc(slices.Concat(f.copies, f.instructions), func(name string) bool { return path.Base(name) == nodeModules })
	_, err := t.copy(ctx, f, rest)
	return errors.Join(err, t.borrowEnvironments(f), t.Surround())
}

func (t *Tree) setupFailure(failed job.Check) *job.Failure {
	return &job.Failure{
		Reason:  job.SetupFailed,
		Message: fmt.Sprintf("the setup command `%s` exited %d:\n%s", failed.Command, failed.ExitCode, failed.OutputTail),
		Hint:    cmp.Or(t.Project.DeniedRead(failed.OutputTail), Diagnose(failed, t.Files.Dir, NoTests).Hint(false)) + " Its output is in " + failed.LogPath,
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
