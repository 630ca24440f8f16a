// Package worktree makes every git call: it finds repositories, makes and
// fills the trees that jobs work in, saves what is in them, and merges.
package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"subagy/internal/job"
	"subagy/internal/proc"
)

// settings override the user's for our calls alone.
var settings = []string{
	"core.hooksPath=/dev/null", "core.fsmonitor=false", // both would run programs that an agent can write
	"core.fsync=loose-object,reference", "core.fsyncMethod=batch",
	"core.ignoreStat=false", "core.trustCtime=true", "core.checkStat=default", // miss no edit
	"core.splitIndex=false", "core.untrackedCache=false", "index.sparse=false", // an index is one whole file
	"core.safecrlf=false", "core.quotePath=false", "submodule.recurse=false",
	"checkout.workers=0", "checkout.thresholdForParallelism=400",
	"gc.auto=0", "maintenance.auto=false", "user.useConfigOnly=true",
}

// keptVariables are the GIT_ variables that describe the user rather than one
// repository. The rest, such as GIT_DIR, would send our calls elsewhere.
var keptVariables = []string{
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_",
	"GIT_EXEC_PATH", "GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_LFS_", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM",
	"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
}

var gitPath = sync.OnceValues(func() (string, error) {
	path, err := exec.LookPath("git")
	if err != nil {
		return "", job.Errorf(job.ExitNoRepository, "git is not installed, or not on PATH").Hintf("Install git %s or later.", MinVersion)
	}
	return path, nil
})

// MinVersion is the oldest git that can merge without a work tree.
const MinVersion = "2.38"

// call is one run of git.
type call struct {
	dir     string
	options []string // before the subcommand
	args    []string
	env     []string
	base    proc.Env // nil is our own environment
	sandbox *proc.Rules
	stdin   io.Reader
	inbox   inbox // where its new objects wait, if it may not write the repository's
	warned  bool  // it has run, and said something on stderr
}

// git is the one constructor of git commands. This one finds its repository from dir.
func git(dir string, args ...string) *call { return &call{dir: dir, args: args} }

func (c *call) with(env ...string) *call {
	c.env = append(c.env, env...)
	return c
}

func (c *call) input(text string) *call {
	c.stdin = strings.NewReader(text)
	return c
}

// paths feeds git a list of names, for its -z --stdin.
func (c *call) paths(paths []string) *call {
	return c.input(strings.Join(paths, "\x00") + "\x00")
}

// gitError is git's refusal, in its own words. We decide on Code alone.
type gitError struct {
	Command string
	Code    int
	Stderr  string
}

func (e *gitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s exited %d", e.Command, e.Code)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

// exited reports whether err is git exiting with code.
func exited(err error, code int) bool {
	failed, ok := errors.AsType[*gitError](err)
	return ok && failed.Code == code
}

func (c *call) stream(ctx context.Context, stdout io.Writer) error {
	path, err := gitPath()
	if err != nil {
		return err
	}
	var args []string
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	env := c.base
	if env == nil {
		env = os.Environ()
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") &&
			!slices.ContainsFunc(keptVariables, func(kept string) bool { return strings.HasPrefix(entry, kept) })
	})
	if err := c.inbox.open(); err != nil {
		return err
	}
	stderr := proc.NewEnds(2000)
	code, err := proc.Run(ctx, proc.Command{
		Path: path, Args: slices.Concat(args, c.options, c.args), Dir: c.dir,
		Env:   env.With("LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0").With(c.env...),
		Stdin: c.stdin, Stdout: stdout, Stderr: stderr,
		Sandbox: c.sandbox, NoSweep: c.sandbox == nil,
	})
	if c.warned = len(stderr.Bytes()) > 0; err == nil && code != 0 {
		err = &gitError{c.args[0], code, strings.TrimSpace(string(stderr.Bytes()))}
	}
	return errors.Join(err, c.inbox.deliver())
}

func (c *call) run(ctx context.Context) error { return c.stream(ctx, nil) }

// text returns the output less its last newline, even along with an error.
func (c *call) text(ctx context.Context) (string, error) {
	var out bytes.Buffer
	err := c.stream(ctx, &out)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// fields returns the output of a -z command.
func (c *call) fields(ctx context.Context) ([]string, error) {
	var out bytes.Buffer
	if err := c.stream(ctx, &out); err != nil || out.Len() == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out.String(), "\x00"), "\x00"), nil
}

// lines returns the output's lines.
func (c *call) lines(ctx context.Context) ([]string, error) {
	out, err := c.text(ctx)
	if err != nil || out == "" {
		return nil, err
	}
	return strings.Split(out, "\n"), nil
}

// ask returns the answer of a command that exits 1 for "no".
func (c *call) ask(ctx context.Context) (bool, error) {
	err := c.run(ctx)
	if exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Version returns git's version, like "2.39.5".
func Version(ctx context.Context) (string, error) {
	out, err := git("/", "version").text(ctx)
	if words := strings.Fields(out); len(words) >= 3 {
		out = words[2]
	}
	return out, err
}

// HasIdentity reports whether commits made in dir would carry the user's name.
func HasIdentity(ctx context.Context, dir string) bool {
	return git(dir, "var", "GIT_COMMITTER_IDENT").run(ctx) == nil
}
