// Package site makes a tree into a place where the project runs: it brings in
// what git does not hold, and runs commands there under the sandbox.
package site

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

const (
	logLimit    = 2 << 20 // of each command's output; the middle of a longer one is dropped
	exitTimeout = 124
	exitMissing = 127
)

var errTimeout = errors.New("timed out")

// Site is a tree and the terms on which commands run in it.
type Site struct {
	Tree    *worktree.Tree // its Sandbox and Env apply, with the tree itself writable
	Spare   string         // a folder beside the tree, for an overlaid virtualenv
	Timeout time.Duration  // for each command; 0 is none
}

// Environ returns env as it should be in the tree. See worktree.Redirect.
func (s *Site) Environ(env proc.Env) (proc.Env, error) {
	if err := os.MkdirAll(s.Spare, 0o700); err != nil {
		return nil, err
	}
	return s.Tree.Redirect(env, s.Spare)
}

// Rules returns the sandbox for commands in the tree, or nil if it is off.
func (s *Site) Rules() *proc.Rules { return s.Tree.Sandbox.With(s.Tree.Dir, s.Spare) }

// Command is a line for bash, from a plan or from .subagy.toml.
type Command struct {
	Line string
	Dir  string // relative to the top of the tree
}

// Run runs a command, unable to read the paths in hidden, and keeps its output
// in the file log. A command that fails, or cannot start, is not an error.
func (s *Site) Run(ctx context.Context, c Command, log string, hidden ...string) (job.Check, error) {
	env, err := s.Environ(s.Tree.Env)
	if err != nil {
		return job.Check{}, err
	}
	limited := ctx
	if s.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, s.Timeout, errTimeout)
		defer cancel()
	}
	dir := filepath.Join(s.Tree.Dir, c.Dir)
	output, start := proc.NewEnds(logLimit), time.Now()
	code, err := proc.Run(limited, proc.Command{
		Path: "bash", Args: []string{"-e", "-o", "pipefail", "-c", "--", c.Line},
		Dir: dir, Env: env.With("PWD=" + dir), Stdout: output, Stderr: output,
		Sandbox: s.Rules().Hiding(hidden...),
	})
	switch {
	case ctx.Err() != nil:
		return job.Check{}, context.Cause(ctx)
	case errors.Is(err, errTimeout):
		code = exitTimeout
		fmt.Fprintf(output, "\n[stopped after %s, which is check_timeout]\n", s.Timeout)
	case err != nil:
		code = exitMissing
		fmt.Fprintln(output, err)
	}

	text := env.Redact()(output.Bytes())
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
