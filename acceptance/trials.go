package acceptance

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"subagy/acceptance/checktree"
	"subagy/acceptance/runner"
	"subagy/internal/environment"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/proc"
)

// trials runs checks during one turn in the check tree, and records their tests.
type trials struct {
	turn    *checktree.Turn
	hooks   runner.Hooks
	scratch string
	logs    string
	changed []string
	running func(what string)

	began  time.Time
	hidden []string       // from the checks
	bare   bool           // the hooks are left out, since they break a check
	shown  string         // the commit in the tree
	used   map[string]int // how many logs have each name
}

// version is a commit that checks are tried on.
type version struct {
	commit  string
	name    string // starts the names of its logs
	words   string // tell a person what is being tried
	trusted bool   // no agent had a hand in it

	// partial marks a mix of the base and the work. The work's dependencies stay
	// installed for it, or a missing package would pass for a failing test.
	partial bool
}

func (k *Checker) newTrials(turn *checktree.Turn, logs string, changed []string, running func(string)) (*trials, error) {
	hooks, err := runner.Install(k.project.State.Hooks())
	if err != nil {
		return nil, err
	}
	t := &trials{began: time.Now(), turn: turn, hooks: hooks, scratch: k.project.Scratch(), logs: logs, changed: changed, running: running, used: map[string]int{}}
	return t, os.MkdirAll(t.scratch, 0o700)
}

// log returns a new path for output.
func (t *trials) log(name string) string {
	if t.used[name]++; t.used[name] > 1 {
		name = fmt.Sprintf("%s-run%d", name, t.used[name])
	}
	return filepath.Join(t.logs, name)
}

// show makes the tree hold v and nothing that a check left. It returns the setup command that failed, if one did.
func (t *trials) show(ctx context.Context, v version) (*job.Check, error) {
	t.shown = v.commit
	return t.turn.Show(ctx, checktree.Commit{ID: v.commit, Trusted: v.trusted, Changed: t.changed, KeepDependencies: v.partial, Logs: t.log(v.name + "-setup")})
}

// check runs the check with index i in the tree as it is.
func (t *trials) check(ctx context.Context, v version, i int, command environment.Command) (checkRun, error) {
	t.running(strings.TrimPrefix(v.words+": "+command.Line, ": "))
	return t.run(ctx, command, fmt.Sprintf("%s-%d", v.name, i+1), nil)
}

func (t *trials) run(ctx context.Context, command environment.Command, log string, wanted func(runner.Key) bool) (run checkRun, err error) {
	records, err := os.MkdirTemp(t.scratch, "tests-")
	if err != nil {
		return run, err
	}
	defer fsutil.RemoveAll(records) //nolint:errcheck // it goes with the scratch folder
	var recorder *runner.Recorder
	var recordErr error
	run.Check, err = t.turn.Run(ctx, environment.Call{
		Command: command, Log: t.log(log) + ".log", Readable: []string{t.hooks.Dir}, Writable: []string{records}, Hidden: t.hidden,
		Env: func(env proc.Env) proc.Env {
			if t.bare {
				return env
			}
			if recorder, recordErr = t.hooks.Record(records, t.turn.Dir(), env); recordErr != nil {
				return env
			}
			return env.With(recorder.Env...)
		},
	})
	if err = cmp.Or(err, recordErr); err != nil {
		return run, err
	}
	if recorder != nil {
		run.Records = recorder.Read(wanted)
		t.redact(run)
	}
	if !run.Passed {
		output, _ := os.ReadFile(run.LogPath) // just written; without it the exit code is all that is compared
		run.Lines = fingerprint(strings.ReplaceAll(string(output), t.turn.Dir(), ""))
	}
	return run, nil
}

// redact takes secrets out of what tests said, and out of their names, which may be made from data.
func (t *trials) redact(run checkRun) {
	var names strings.Builder
	for test := range testsOf(run) {
		names.WriteString(test.Name + "\n")
	}
	inNames := t.turn.Redact(names.String()) != names.String()
	for test := range testsOf(run) {
		if inNames {
			test.Name = t.turn.Redact(test.Name)
		}
		if test.Message != "" {
			test.Message = t.turn.Redact(test.Message)
		}
	}
}

// checks shows v and runs commands on it in order, until stop, which may be nil,
// says so. If v cannot be set up, it returns only the command that failed.
func (t *trials) checks(ctx context.Context, v version, commands []environment.Command, stop func(i int, run checkRun) bool) (runs []checkRun, setup *job.Check, err error) {
	if setup, err = t.show(ctx, v); setup != nil || err != nil {
		return nil, setup, err
	}
	for i, command := range commands {
		run, err := t.check(ctx, v, i, command)
		if err != nil {
			return nil, nil, err
		}
		if runs = append(runs, run); stop != nil && stop(i, run) {
			break
		}
	}
	return runs, nil, nil
}

// tests runs some tests in the tree as it is, by calling the runners that
// recorded them in from. A key with no name stands for its suite. It runs none
// of the steps around a runner, and returns nothing for one that it cannot call.
func (t *trials) tests(ctx context.Context, v version, from []checkRun, keys []runner.Key) (runs []checkRun, err error) {
	wanted := map[runner.Key]bool{}
	for _, key := range keys {
		wanted[key] = true
	}
	for _, check := range from {
		for _, record := range check.Records {
			var own []runner.Key
			taken := map[runner.Key]bool{}
			for _, test := range record.Tests {
				if suite := suiteOf(test.Key); wanted[suite] && !taken[suite] {
					own, taken[suite] = append(own, suite), true
				} else if wanted[test.Key] && !taken[suite] {
					own = append(own, test.Key)
				}
			}
			command, ok := t.hooks.Narrow(t.turn.Dir(), record, own)
			if !ok {
				continue
			}
			t.running(strings.TrimPrefix(v.words+": "+nameOf(own[0]), ": "))
			run, err := t.run(ctx, environment.Command{Line: command.Shell()}, v.name+"-tests", func(key runner.Key) bool { return wanted[key] || wanted[suiteOf(key)] })
			if err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	return runs, nil
}

// testsOn is tests in a tree that holds only v. It returns nothing if v cannot be set up.
func (t *trials) testsOn(ctx context.Context, v version, from []checkRun, keys []runner.Key) ([]checkRun, error) {
	if setup, err := t.show(ctx, v); setup != nil || err != nil {
		return nil, err
	}
	return t.tests(ctx, v, from, keys)
}
