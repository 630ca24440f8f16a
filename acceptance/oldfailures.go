package acceptance

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"subagy/acceptance/runner"
	"subagy/internal/environment"
	"subagy/internal/job"
)

// baseProbes is how often a test that flaked on the work is tried on the base.
// A one-in-three flake hides from that many once in 3,000 times.
const baseProbes = 20

// compareBase finds out how each failure fares on the base.
func (j *judge) compareBase(ctx context.Context) error {
	known := j.memory.flakes()
	var failures []*failure
	needed := 0
	for i, c := range j.checks {
		for _, f := range c.failures {
			if f.flakesOnBase = known.has(f.Key); f.retry == failedAgain || f.retry == passedAgain && !f.own && !f.flakesOnBase {
				failures, needed = append(failures, f), i+1
			}
		}
		if !c.Passed && len(c.failures) == 0 {
			needed = i + 1
		}
	}
	if needed == 0 {
		return nil
	}
	if _, err := j.onBase(ctx, needed, false); err != nil {
		return err
	}
	for i := range needed {
		if err := j.compareExit(ctx, i, needed); err != nil {
			return err
		}
	}
	if err := j.compareTests(ctx, failures, needed); err != nil {
		return err
	}
	for i := range needed {
		if c := &j.checks[i]; !c.Passed || len(c.failures) > 0 {
			c.PassedOnBase = new(j.base[i].Passed)
		}
	}
	return nil
}

// compareExit is for a check that failed, but for no test that we know of.
func (j *judge) compareExit(ctx context.Context, i, needed int) error {
	c, run := &j.checks[i], j.head[i]
	dir := j.commands[i].Dir
	if c.Passed || len(c.failures) > 0 {
		c.hint = j.hint(run.Check, environment.Fault{}, dir)
		return nil
	}
	c.fault = diagnose(run, j.trials.turn.Dir())
	// A remembered failure may have been a collision. It stands if the work shows the
	// same fault, or shows the same output where that excuses nothing. A pass stands for a while.
	base := j.base[i]
	if stands := c.fault == base.Fault && (c.fault.Kind != "" || !c.ofRepo && slices.Equal(run.Lines, base.Lines)); !base.Passed && !stands ||
		base.Passed && time.Since(base.At) > passLife {
		if _, err := j.onBase(ctx, needed, true); err != nil {
			return err
		}
	}
	c.sameOnBase, c.baseFault, c.hint = sameWay(run, j.base[i].checkRun), j.base[i].Fault, j.hint(run.Check, c.fault, dir)
	if c.sameOnBase && c.fault.Kind == "" && j.project.DeniedRead(run.OutputTail) != "" {
		c.fault.Kind, c.baseFault.Kind = environment.Denied, environment.Denied
	}
	if name := path.Join(dir, c.fault.Name); c.fault.Name != "" && c.fault.Kind != environment.Denied {
		inScope := len(j.Spec.Plan.Scope) > 0 && strings.ContainsAny(c.fault.Name, "./") && j.scope.Match(name)
		c.owed = j.diff.byPath[name] != nil || !c.fault.InCheckout(j.repo.Root, dir) && (inScope || askedFor(c.fault, j.Spec.Plan) && j.isProjects(ctx, i, c.fault))
	}
	return nil
}

// hint says what the user can do if a check, run in dir, failed for a cause outside the work.
func (j *judge) hint(check job.Check, f environment.Fault, dir string) string {
	if mentions(check.Command, j.repo.Root) {
		return "It names your checkout, which checks cannot read: they run on the job's copy. Use a relative path."
	}
	return cmp.Or(j.project.DeniedRead(check.OutputTail), f.Hint(f.InCheckout(j.repo.Root, dir)))
}

// isProjects reports whether what a check misses would be a part of the project, and not a tool on PATH.
func (j *judge) isProjects(ctx context.Context, i int, f environment.Fault) bool {
	return j.head[i].ExitCode != environment.ExitMissing || strings.ContainsAny(f.Name, "./") || j.scripts(ctx, j.Head, j.commands[i])[f.Name] ||
		!mentions(j.commands[i].Line, f.Name)
}

// compareTests tries on the base the failures that it could excuse.
func (j *judge) compareTests(ctx context.Context, failures []*failure, needed int) error {
	before := resultsOf(runsOf(j.base)...)
	inQuestion := func() (keys []runner.Key) {
		for _, f := range failures {
			if f.retry != failedAgain || before.at(f.Key) != nil && before.bad(f.Key) {
				keys = append(keys, f.Key)
			}
		}
		return keys
	}
	base, keys := baseOf(j.Base, j.BaseTrusted), inQuestion()
	confirm := slices.Clip(keys)
	if j.baseFresh < needed { // what passed then may fail now for anyone, as when a database has stopped
		for _, f := range failures {
			if !f.own && len(confirm) < len(keys)+manyFailures && f.retry == failedAgain && !before.bad(f.Key) {
				confirm = append(confirm, f.Key)
			}
		}
	}
	if len(confirm) > 0 && (j.baseFresh < needed || j.trials.shown != j.Base) {
		// What is remembered stands if those tests alone agree with it. They may
		// not: it was a collision, or they need what the check builds.
		runs, err := j.trials.testsOn(ctx, base, j.head, confirm)
		if err != nil {
			return err
		}
		alone := resultsOf(runs...)
		if slices.ContainsFunc(keys, func(key runner.Key) bool { return alone.of(key).Status != before.of(key).Status }) || slices.ContainsFunc(confirm[len(keys):], alone.bad) {
			j.baseFresh = 0
			if _, err := j.onBase(ctx, needed, true); err != nil {
				return err
			}
			before = resultsOf(runsOf(j.base)...)
			keys = inQuestion()
		}
	}
	if len(keys) == 0 {
		return nil
	}
	tallies, err := j.repeat(ctx, base, j.head, keys, func(key runner.Key, t tally) bool {
		if before.bad(key) {
			return t.passed == 0 && t.failed < 2 && key.Name != "" && len(keys) <= manyFailures
		}
		return t.failed == 0 && t.passed < baseProbes
	})
	if err != nil {
		return err
	}

	mended := map[string]bool{}
	known := j.memory.flakes()
	for _, test := range j.headTests(func(test *runner.Test) bool { return test.Status == runner.Passed }) {
		if was := before.at(test.Key); was != nil && was.Status == runner.Failed && !known.has(test.Key) &&
			!slices.ContainsFunc(failures, func(f *failure) bool { return f.Key == test.Key }) {
			mended[homeOf(test)] = true
		}
	}
	for _, f := range failures {
		t, failed := tallies[f.Key], before.at(f.Key) != nil && before.bad(f.Key)
		// Failing each time alone shows no flake: the test may need those before it.
		if t.passed > 0 && (t.failed > 0 || failed && !f.inSuiteOnly) {
			f.flakesOnBase = true
			j.memory.putFlake(f.Key)
		}
		f.failsOnBase = failed && !f.flakesOnBase
		f.asked = f.failsOnBase && (mended[homeOf(f.Test)] || j.names(f.Test))
	}
	return nil
}

// homeOf is the file that declares a test, or else its suite.
func homeOf(test *runner.Test) string {
	if test.File != "" {
		return test.File
	}
	return test.Suite
}

// names reports whether the plan's task or checks name a test or its file.
func (j *judge) names(test *runner.Test) bool {
	text := planText(j.Spec.Plan) + "\n" + strings.Join(j.Spec.Plan.Checks, "\n")
	name, file := family(leafName(test.Name)), path.Base(homeOf(test))
	// A short name, such as "works", would be found in any prose.
	distinct := len(name) >= 12 || len(name) > len("test") && (strings.HasPrefix(strings.ToLower(name), "test") || strings.Contains(name, "_"))
	return distinct && mentions(text, name) || path.Ext(file) != "" && file != "." && mentions(text, file)
}
