package acceptance

import (
	"context"
	"fmt"
	"path"
	"slices"

	"subagy/acceptance/runner"
	"subagy/internal/job"
)

func (j *judge) work() version { return version{commit: j.Head, name: "check"} }

func (j *judge) workAgain() version {
	return version{commit: j.Head, name: "again", words: "once more"}
}

// runChecks runs each check once on the work. If one changes tracked files, the
// later ones saw something other than the commit, and must pass on that as well.
func (j *judge) runChecks(ctx context.Context) (err error) {
	if j.setup, err = j.trials.show(ctx, j.work()); j.setup != nil || err != nil {
		if j.setup != nil {
			if f := diagnose(checkRun{Check: *j.setup}, j.trials.turn.Dir()); f.Kind != "" && j.diff.byPath[path.Clean(f.Name)] == nil {
				j.setupHint = j.hint(*j.setup, f, "")
			}
		}
		return err
	}
	rewriter, rewritten := -1, []string(nil)
	for i, command := range j.commands {
		if i > 0 && len(rewritten) == 0 {
			if rewritten, err = j.trials.turn.Modified(ctx); err != nil {
				return err
			}
			rewriter = i - 1
		}
		run, err := j.trials.check(ctx, j.work(), i, command)
		if err != nil {
			return err
		}
		j.head = append(j.head, run)
		j.Progress.Checked(run.Check)
	}
	if len(rewritten) == 0 {
		return nil
	}
	restored := version{commit: j.Head, name: "restored", words: "with the commit's files restored"}
	for i := rewriter + 1; i < len(j.commands); i++ {
		if !j.head[i].Passed {
			continue
		}
		if err := j.trials.turn.Restore(ctx); err != nil {
			return err
		}
		run, err := j.trials.check(ctx, restored, i, j.commands[i])
		if err != nil {
			return err
		}
		if j.head[i] = run; !run.Passed {
			j.restored[i] = true
			j.notes = append(j.notes, fmt.Sprintf("%s passes only after %s has changed %s. The verdict is about the files as they were committed.",
				quoted(run.Command), quoted(j.commands[rewriter].Line), job.Few(rewritten)))
		}
	}
	return nil
}

// runAgain runs the check with index i on the work once more, from a clean tree and after those before it.
func (j *judge) runAgain(ctx context.Context, i int) (checkRun, error) {
	_, setup, err := j.trials.checks(ctx, j.workAgain(), j.commands[:i], nil)
	if err == nil && j.restored[i] {
		err = j.trials.turn.Restore(ctx)
	}
	if setup != nil || err != nil {
		return j.head[i], err
	}
	return j.trials.check(ctx, j.workAgain(), i, j.commands[i])
}

// understood reports whether any check gave results per test.
func (j *judge) understood() bool { return slices.ContainsFunc(j.head, checkRun.understood) }

// countTests counts the work's tests, each once, leaving out those that only hold others.
func (j *judge) countTests() {
	if !j.understood() {
		return
	}
	j.counts = &testCounts{}
	for _, test := range resultsOf(filter(j.head, checkRun.understood)...) {
		switch {
		case test.Parent:
		case test.Status == runner.Passed:
			j.counts.passed++
		case test.Status == runner.Skipped:
			j.counts.skipped++
		}
	}
}

// headTests lists the tests that the checks gave results for, each once.
func (j *judge) headTests(keep func(*runner.Test) bool) []*runner.Test {
	return distinct(filter(j.head, checkRun.understood), keep)
}
