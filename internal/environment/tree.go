package environment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/worktree"
)

const logLimit = 2 << 20 // of each command's output; the middle of a longer one is dropped

var errTimeout = errors.New("timed out")

// Tree is a folder in which the project's commands run.
type Tree struct {
	Project *Project
	Files   *worktree.Tree
	Use     Use
	Overlay string // a folder beside the tree, for what is laid over a virtualenv

	number treeNumber
}

// Command is a line for bash, from a plan or from .subagy.toml.
type Command struct {
	Line string
	Dir  string // relative to the top of the tree
}

// Call is one run of a command.
type Call struct {
	Command
	Log string                  // the file for its output
	Env func(proc.Env) proc.Env // if set, has the last word on its environment

	// What it can reach beyond, or cannot unlike, the tree's other commands.
	Readable, Writable, Hidden []string
}

// Run runs a command. One that fails, or cannot start, is not an error.
func (t *Tree) Run(ctx context.Context, role Role, c Call) (job.Check, error) {
	env, rules, err := t.access(role)
	if err != nil {
		return job.Check{}, err
	}
	if role == ForChecks {
		env = forChecks(env)
	}
	if c.Env != nil {
		env = c.Env(env)
	}
	rules = rules.Unhiding(c.Readable...).Writing(c.Writable...)
	if t.Files.Dir != t.Files.Root {
		restore, err := t.Files.Isolate()
		defer restore() //nolint:errcheck // the link is made again before git is next used there
		if err != nil {
			return job.Check{}, err
		}
	}
	limited, timeout := ctx, t.Project.Config.CheckTimeout
	if timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, timeout, errTimeout)
		defer cancel()
	}
	dir, log := filepath.Join(t.Files.Dir, c.Dir), c.Log
	output, start := proc.NewEnds(logLimit), time.Now()
	code, err := proc.Run(limited, proc.Command{
		Path: "bash", Args: []string{"-e", "-o", "pipefail", "-c", "--", c.Line},
		Dir: dir, Env: env.With("PWD=" + dir), Stdout: output, Stderr: output,
		Sandbox: rules.Hiding(c.Hidden...),
	})
	switch {
	case ctx.Err() != nil:
		return job.Check{}, context.Cause(ctx)
	case errors.Is(err, errTimeout):
		code = ExitTimeout
		fmt.Fprintf(output, "\n[stopped after %s, which is check_timeout]\n", timeout)
	case err != nil:
		code = ExitMissing
		fmt.Fprintln(output, err)
	}

	text := t.Project.Secrets().Redact(output.Bytes())
	check := job.Check{
		Command: c.Line, Passed: code == 0, ExitCode: code, LogPath: log,
		Seconds: time.Since(start).Round(time.Millisecond).Seconds(),
	}
	check.OutputTail = excerpt(string(text), check.Passed)
	if err := os.MkdirAll(filepath.Dir(log), 0o700); err != nil {
		return check, err
	}
	return check, os.WriteFile(log, text, 0o600)
}

// Redact takes out of text the secrets that the tree's commands could print.
func (t *Tree) Redact(text string) string { return t.Project.Secrets().RedactString(text) }
