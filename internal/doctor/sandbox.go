package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"subagy/internal/config"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/proc"
)

// trySandbox runs a confined command on each file system that a job writes, since
// some, such as WSL's /mnt/c, deny what the rules allow. It also reads the project's.
func trySandbox(ctx context.Context, cfg *config.Config, state, project string) error {
	trees, err := cfg.TreesRoot()
	if err != nil {
		return err
	}
	tried := map[string]bool{}
	for _, place := range []string{trees, state, os.TempDir()} {
		for !fsutil.Exists(place) {
			place = filepath.Dir(place)
		}
		if tried[place] {
			continue
		}
		tried[place] = true
		dir, err := os.MkdirTemp(place, ".sub-agy-doctor-")
		if err != nil {
			continue // no fault of the sandbox's, and a job says where it cannot write
		}
		err = tryIn(ctx, dir, func(rules *proc.Rules) *proc.Rules { return rules })
		if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
			return fmt.Errorf("in %s, %w", place, err)
		}
	}
	return tryReading(ctx, project)
}

// trial prints the first thing that goes wrong.
const trial = `exec 2>/dev/null
fail() { echo "$1"; exit; }
(echo a >open/new && cat open/new >/dev/null) || fail "cannot write where it is allowed to"
(cat plain >/dev/null) || fail "cannot read what it is allowed to"
(echo a >>plain) && fail "can write where it must not"
(cat hidden >/dev/null) && fail "can read what it must not"
echo ok`

// tryIn lets a test spoil the rules.
func tryIn(ctx context.Context, dir string, change func(*proc.Rules) *proc.Rules) error {
	open, hidden := filepath.Join(dir, "open"), filepath.Join(dir, "hidden")
	err := errors.Join(os.Mkdir(open, 0o700), os.WriteFile(filepath.Join(dir, "plain"), nil, 0o600), os.WriteFile(hidden, nil, 0o600))
	if err != nil {
		return err
	}
	return confined(ctx, dir, change(&proc.Rules{Writable: []string{os.DevNull, open}, Unreadable: []string{hidden}}), trial)
}

// tryReading reads a file in a hidden folder that a rule opens, as a job reads the git folder.
func tryReading(ctx context.Context, dir string) error {
	git := filepath.Join(dir, ".git")
	if _, err := os.ReadFile(filepath.Join(git, "HEAD")); err != nil {
		return nil //nolint:nilerr // there is nothing to try it on
	}
	rules := &proc.Rules{Writable: []string{os.DevNull}, Readable: []string{git}, Unreadable: []string{dir}}
	return confined(ctx, dir, rules, `cat .git/HEAD >/dev/null && echo ok || echo "cannot read the git folder of this project"`)
}

func confined(ctx context.Context, dir string, rules *proc.Rules, script string) error {
	stdout, stderr, code, err := proc.Output(ctx, proc.Command{
		Path: "/bin/sh", Args: []string{"-c", script}, Dir: dir, Env: proc.AllowedEnv(), Sandbox: rules,
	})
	switch said := strings.TrimSpace(string(stdout)); {
	case err != nil || said == "ok":
		return err
	case said != "":
		return errors.New("a confined command " + said)
	}
	return fmt.Errorf("a confined command exited %d: %s", code, strings.TrimSpace(string(stderr)))
}

// tryStray runs a command that leaves a child behind in another process group
// and with no environment. The child holds a pipe, which closes when it ends.
func tryStray(ctx context.Context) error {
	alive, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer alive.Close()
	_, err = proc.Run(ctx, proc.Command{
		Path: "bash", Args: []string{"-c", `set -m; env -i "$(command -v sleep)" 5 3<&0 &`}, Env: proc.AllowedEnv(), Stdin: held,
	})
	held.Close()
	if err != nil {
		return nil // a missing bash is an issue of its own
	}
	_ = alive.SetReadDeadline(time.Now().Add(time.Second)) // a pipe takes one
	if _, err := alive.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		return job.Errorf(job.ExitFailure, "a process that a command left behind could not be ended").
			Hintf("A server that an agent starts may then answer the checks. On Linux, see that `ulimit -H -x` is unlimited and /proc is mounted.")
	}
	return nil
}
