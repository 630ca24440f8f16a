package acceptance

import (
	"context"
	"slices"
	"time"

	"subagy/acceptance/runner"
	"subagy/acceptance/script"
	"subagy/internal/environment"
)

// How often a failure is tried again.
const (
	testRetries  = 4   // with two, a one-in-three flake is blamed too often
	flakeRetries = 12  // for a test that is known to flake
	steadyRuns   = 8   // passes in a row that show a test to be steady
	wholeRetries = 3   // of a check whose failed tests all pass by themselves
	manyFailures = 25  // so many are no flake, and are tried once
	mostRetried  = 500 // if so many all fail again, the rest are taken to as well
)

// firstFailures is as many of a check's failures as are tried again at first.
func firstFailures(tests []*runner.Test) []*runner.Test { return tests[:min(len(tests), mostRetried)] }

// tally counts a test's results over several runs.
type tally struct {
	passed, failed int
	relapsed       bool // it failed after it had passed
}

// repeat runs tests in the tree as it is, again and again, as long as more says so of each.
// It stops early, though not before testRetries runs, once it has taken longer than the checks themselves.
func (j *judge) repeat(ctx context.Context, v version, from []checkRun, keys []runner.Key, more func(runner.Key, tally) bool) (map[runner.Key]tally, error) {
	budget := 30 * time.Second
	for _, run := range j.head {
		budget += time.Duration(run.Seconds * float64(time.Second))
	}
	tallies, start := map[runner.Key]tally{}, time.Now()
	for n := 0; n < testRetries || time.Since(start) < budget; n++ {
		if keys = filter(keys, func(key runner.Key) bool { t := tallies[key]; return t.passed+t.failed == n && more(key, t) }); len(keys) == 0 {
			break
		}
		runs, err := j.trials.tests(ctx, v, from, keys)
		if err != nil {
			return nil, err
		}
		got := resultsOf(runs...)
		for _, key := range keys {
			t := tallies[key]
			if got.passed(key) {
				t.passed++
			} else if got.bad(key) {
				t.failed, t.relapsed = t.failed+1, t.passed > 0
			}
			tallies[key] = t
		}
	}
	return tallies, nil
}

// examineFailures runs each failure again before anyone is blamed, and then sees how it fares on the base.
func (j *judge) examineFailures(ctx context.Context) error {
	j.checks = make([]checkEvidence, len(j.commands))
	for i, command := range j.commands {
		c := &j.checks[i]
		if err := j.retryCheck(ctx, i, c); err != nil {
			return err
		}
		c.Check, c.ofRepo = j.head[i].Check, ofRepo(j.Spec, command)
	}
	j.countTests()
	if err := j.retryDoubtful(ctx); err != nil {
		return err
	}
	j.recallRounds()
	return j.compareBase(ctx)
}

// retryCheck tries a check's failed tests by themselves. If they all pass, it
// runs the whole check again, which may have stopped at them or may be what makes them fail.
func (j *judge) retryCheck(ctx context.Context, i int, c *checkEvidence) (err error) {
	for n := 0; !j.head[i].Passed; n++ {
		run := j.head[i]
		if len(run.bad()) == 0 || j.restored[i] || !run.complete() && run.ExitCode == environment.ExitTimeout {
			c.failures = nil
			return j.retryExit(ctx, i, c)
		}
		c.whole = run.complete() && script.EndsWithRunners(j.commands[i], len(run.Records), j.reader(ctx, j.Head))
		if err := j.retryTests(ctx, run, c, n == 0); err != nil {
			return err
		}
		known := j.memory.flakes()
		switch has := func(is func(*failure) bool) bool { return slices.ContainsFunc(c.failures, is) }; {
		case has(func(f *failure) bool { return f.retry == failedAgain }):
			return j.retryWithoutHooks(ctx, i, c)
		case n == wholeRetries, has(func(f *failure) bool { return f.own && f.retry == passedAgain }) && n > 0:
			return nil
		case c.whole && !has(func(f *failure) bool { return f.own || !known.has(f.Key) }):
			return nil
		}
		if j.head[i], err = j.runAgain(ctx, i); err != nil {
			return err
		}
		again := resultsOf(j.head[i])
		for _, f := range c.failures {
			if f.inSuiteOnly = again.bad(f.Key) && (n == 0 || f.inSuiteOnly); again.bad(f.Key) && f.retry == collided {
				f.retry = passedAgain
			}
		}
	}
	c.whole = true
	return nil
}

// retryTests adds the failed tests of a run that c does not have yet, and tries them by themselves.
func (j *judge) retryTests(ctx context.Context, run checkRun, c *checkEvidence, first bool) error {
	seen := map[runner.Key]bool{}
	for _, f := range c.failures {
		seen[f.Key] = true
	}
	tests := distinct([]checkRun{run}, func(test *runner.Test) bool { return test.Status.Bad() && !seen[test.Key] })
	fresh := make([]*failure, len(tests))
	for i, test := range tests {
		fresh[i] = &failure{Test: test, own: j.diff.wrote(test)}
	}
	known, crowded := j.memory.flakes(), j.crowded()
	more := func(key runner.Key, t tally) bool {
		switch {
		case t.passed > 0:
			return crowded && !known.has(key) && !t.relapsed && t.passed < steadyRuns
		case key.Name == "", len(tests) > manyFailures:
			return t.failed < 1
		case known.has(key):
			return t.failed < flakeRetries
		}
		return t.failed < testRetries
	}
	tried := keysOf(firstFailures(tests))
	tallies, err := j.repeat(ctx, j.workAgain(), []checkRun{run}, tried, more)
	if err == nil && len(tried) < len(tests) && slices.ContainsFunc(tried, func(key runner.Key) bool { return tallies[key].failed == 0 }) {
		tried = keysOf(tests)
		tallies, err = j.repeat(ctx, j.workAgain(), []checkRun{run}, tried, more)
	}
	if err != nil {
		return err
	}
	// What could not be tried by itself is tried with the whole check, once.
	untried := slices.ContainsFunc(tried, func(key runner.Key) bool { return tallies[key] == tally{} })
	for _, f := range fresh {
		if t := tallies[f.Key]; t.passed >= steadyRuns && !t.relapsed {
			f.retry = collided
		} else if t.passed > 0 {
			f.retry = passedAgain
		}
	}
	if c.failures = append(c.failures, fresh...); !untried || !first {
		return nil
	}
	again, err := j.runAgain(ctx, slices.IndexFunc(j.head, func(other checkRun) bool { return other.LogPath == run.LogPath }))
	got := resultsOf(again)
	for _, f := range fresh {
		if tallies[f.Key] == (tally{}) && (again.Passed || got.passed(f.Key)) {
			f.retry = passedAgain
		}
	}
	return err
}

// retryWithoutHooks finds out whether tests that keep failing do so because they are being recorded.
func (j *judge) retryWithoutHooks(ctx context.Context, i int, c *checkEvidence) error {
	if j.trials.bare || slices.ContainsFunc(c.failures, func(f *failure) bool { return f.Name == "" && f.MissingName }) {
		return nil
	}
	j.trials.bare = true
	runs, err := j.trials.tests(ctx, j.workAgain(), j.head[i:i+1], keysOf(firstFailures(j.head[i].bad())))
	for n := 0; err == nil && len(runs) > 0 && !slices.ContainsFunc(runs, func(run checkRun) bool { return !run.Passed }); n++ {
		if n == 2 {
			c.failures = nil
			j.dropHooks(i, runs[0])
			return nil
		}
		runs = runs[:1]
		runs[0], err = j.runAgain(ctx, i)
	}
	j.trials.bare = false
	return err
}

func (j *judge) dropHooks(i int, passed checkRun) {
	j.trials.bare, j.head[i] = true, passed
	j.notes = append(j.notes, quoted(passed.Command)+" fails while its tests are being recorded and passes otherwise, so only its exit code counts.")
}

// retryExit runs again a check that failed for no test that we know of. It leaves
// the hooks out, and if the check then passes, sees whether they were the cause.
func (j *judge) retryExit(ctx context.Context, i int, c *checkEvidence) error {
	crowded, wasBare := j.crowded(), j.trials.bare
	if j.head[i].ExitCode == environment.ExitTimeout && !crowded {
		return nil
	}
	passes := func(bare bool) (checkRun, bool, error) {
		j.trials.bare = bare
		run, err := j.runAgain(ctx, i)
		j.trials.bare = wasBare
		return run, run.Passed && err == nil, err
	}
	second, ok, err := passes(true)
	if !ok {
		return err
	}
	third, ok, err := passes(wasBare)
	if j.head[i], c.retry = second, passedAgain; ok {
		if j.head[i] = third; crowded {
			c.retry = collided
		}
		return nil
	}
	// The hooks fail the same way each time, where a flake seldom keeps in step with them.
	for _, bare := range []bool{true, false, true} {
		if err != nil || wasBare {
			return err
		}
		if _, ok, err = passes(bare); ok != bare {
			return err
		}
	}
	c.retry = failedAgain
	j.dropHooks(i, second)
	return err
}
