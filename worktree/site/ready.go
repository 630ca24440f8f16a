package site

import (
	"context"
	"fmt"

	"subagy/internal/job"
	"subagy/worktree"
)

// Recipe says how to ready a project's trees.
type Recipe struct {
	Furniture func() (*worktree.Furniture, error) // looked for once, however many trees there are
	Origin    string                              // the commit that the checkout's dependencies match, or ""
	Setup     []string
}

// Readied tells what Ready did.
type Readied struct {
	Pristine bool      // it added nothing to the commit's files
	Commands []Command // that it ran
	Notes    []string
}

// Ready completes a tree that holds commit. The output of its commands goes to
// files whose names start with logs, and beforeCommands is called ahead of the
// first. If one fails, the error is a *job.Failure.
func (s *Site) Ready(ctx context.Context, recipe Recipe, commit, logs string, beforeCommands func()) (Readied, error) {
	var done Readied
	empty, err := s.Tree.FillSubmodules(ctx, s.Tree.Root)
	if err != nil {
		return done, err
	}
	if len(empty) > 0 {
		done.Notes = append(done.Notes, "These submodules are empty in the job, since the checkout has no clone with their commit: "+job.Few(empty))
	}
	furniture, err := recipe.Furniture()
	if err == nil {
		err = s.Tree.Furnish(ctx, furniture)
	}
	if err != nil {
		return done, err
	}

	commands := recipe.setup()
	if len(commands) == 0 && recipe.Origin != "" && !furniture.Empty() {
		if commands, err = s.Installs(ctx, recipe, recipe.Origin, commit); err != nil {
			return done, err
		}
	}
	done.Commands, done.Pristine = commands, furniture.Empty() && len(commands) == 0
	if len(commands) > 0 {
		beforeCommands()
	}
	failed, err := s.RunAll(ctx, commands, logs)
	if failed != nil {
		return done, &job.Failure{
			Reason:  job.SetupFailed,
			Message: fmt.Sprintf("the setup command `%s` exited %d:\n%s", failed.Command, failed.ExitCode, failed.OutputTail),
			Hint:    Diagnose(*failed).Hint() + " Its output is in " + failed.LogPath,
		}
	}
	return done, err
}

func (r Recipe) setup() []Command {
	var commands []Command
	for _, line := range r.Setup {
		commands = append(commands, Command{Line: line})
	}
	return commands
}

// RunAll runs commands up to the first that fails, and returns that one.
func (s *Site) RunAll(ctx context.Context, commands []Command, logs string) (*job.Check, error) {
	for i, command := range commands {
		ran, err := s.Run(ctx, command, fmt.Sprintf("%s-%d.log", logs, i+1))
		if err != nil {
			return nil, err
		}
		if !ran.Passed {
			return &ran, nil
		}
	}
	return nil, nil
}
