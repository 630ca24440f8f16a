package acceptance

import (
	"context"
	"fmt"
	"slices"

	"subagy/acceptance/runner"
	"subagy/internal/environment"
	"subagy/internal/job"
)

// retryDoubtful repeats the job's own tests that passed but may have been lucky:
// those that draw on chance, and those that flaked in an earlier round.
func (j *judge) retryDoubtful(ctx context.Context) error {
	flaked := map[string]string{} // the commit that each flaked on
	for _, round := range j.Earlier {
		if tests := round.Judgement.Tests; tests != nil {
			for _, name := range filter(tests.Flaky, func(name string) bool { return slices.Contains(tests.Failed, name) }) {
				flaked[name] = round.Head
			}
		}
	}
	for i, run := range j.head {
		c := &j.checks[i]
		if !run.Passed || len(c.failures) > 0 || j.trials.shown != j.Head {
			continue
		}
		tests := filter(slices.Collect(testsOf(run)), func(test *runner.Test) bool {
			return test.Status == runner.Passed && j.diff.wrote(test) && (j.diff.chancy(test) || flaked[nameOf(test.Key)] != "")
		})
		tallies, err := j.repeat(ctx, j.workAgain(), j.head[i:i+1], keysOf(tests), func(_ runner.Key, t tally) bool {
			return t.passed+t.failed < steadyRuns && (t.passed == 0 || t.failed == 0)
		})
		if err != nil {
			return err
		}
		for _, test := range tests {
			if t := tallies[test.Key]; t.passed > 0 && t.failed > 0 || flaked[nameOf(test.Key)] == j.Head {
				c.failures = append(c.failures, &failure{Test: test, own: true, retry: passedAgain})
			}
		}
	}
	return nil
}

// recallRounds says so when a check passes on a commit that it failed on in an earlier round.
func (j *judge) recallRounds() {
	for i := range j.checks {
		c := &j.checks[i]
		for _, round := range slices.Backward(j.Earlier) {
			at := slices.IndexFunc(round.Judgement.Checks, func(was job.Check) bool { return was.Command == c.Command && !was.Passed })
			if at < 0 || round.Head != j.Head || !c.Passed || len(c.failures) > 0 {
				continue
			}
			j.notes = append(j.notes, fmt.Sprintf("%s failed on this same commit in round %d.", quoted(c.Command), round.Number))
			// Unless the cause lay outside the work, where it may have been mended, that is a flake.
			was := round.Judgement.Checks[at]
			if was.PassedOnBase != nil && *was.PassedOnBase && diagnose(checkRun{Check: was}, j.trials.turn.Dir()) == (environment.Fault{}) {
				c.retry = passedAgain
			}
			break
		}
	}
}
