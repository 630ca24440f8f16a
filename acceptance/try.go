package acceptance

import (
	"cmp"
	"context"
	"path/filepath"

	"subagy/acceptance/checktree"
	"subagy/acceptance/runner"
	"subagy/internal/detect"
	"subagy/internal/job"
	"subagy/internal/proc"
)

// Try runs a repository's checks on a commit of the user's, as it would for a
// job and up to the first that fails. It judges no work.
func (k *Checker) Try(ctx context.Context, c Case) (trial detect.Trial, err error) {
	turn, err := checktree.New(k.project, c.Sparse).Acquire(ctx, c.Progress.Waiting)
	if err != nil {
		return trial, err
	}
	defer turn.Release()
	t, err := k.newTrials(turn, filepath.Join(c.Logs, proc.NewToken()), nil, c.Progress.Running)
	if err != nil {
		return trial, err
	}
	if len(c.Spec.Setup) > 0 {
		c.Progress.Running("setup")
	}
	commands := Commands(c.Spec, "")
	runs, setup, err := t.checks(ctx, version{commit: c.Base, name: "check", trusted: true}, commands, func(i int, run checkRun) bool {
		if run.Passed { // a failure may be of a command that is never adopted
			k.rememberBase(t, c.Base, commands[:i+1], run)
		}
		return !run.Passed
	})
	if err != nil {
		return trial, err
	} else if setup != nil {
		runs = []checkRun{{Check: *setup}}
	}

	last := runs[len(runs)-1]
	trial.Last, trial.Counted = last.Check, len(last.Records) > 0
	for test := range testsOf(last) {
		if test.Status == runner.Passed {
			trial.Passed++
		} else if test.Status.Bad() {
			trial.Failed++
		}
	}
	if !last.Passed {
		fault := diagnose(last, turn.Dir())
		trial.Hint = cmp.Or(k.project.DeniedRead(last.OutputTail), fault.Hint(fault.InCheckout(k.project.Repo.Root, "")))
		if trial.Failed > 0 {
			trial.Hint = "These tests fail: " + job.Few(namesOf(innermost(last.bad()))) + ". " + trial.Hint
		}
	}
	modified, err := turn.Modified(ctx)
	trial.Rewrote = len(modified) > 0
	return trial, err
}
