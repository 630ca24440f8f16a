package acceptance

import (
	"context"
	"path"
	"slices"

	"subagy/acceptance/runner"
	"subagy/internal/job"
	"subagy/internal/lazy"
)

// lostTests returns the tests that ran before and no longer do: those now skipped,
// and those gone. One that was moved or renamed is not gone. all tells whether
// before holds every test of the checks.
func lostTests(d *diff, before []checkRun, now results, all bool) (skipped, gone []*runner.Test) {
	// A name may be made from data, so what counts is how many tests each declaration makes.
	group := func(test *runner.Test, side func(*testChanges) declarations) [2]string {
		if f := d.fileOf(test); f != nil {
			return [2]string{homeOf(test), side(f.testChanges()).nameOf(test)}
		} else if name := family(test.Name); name != test.Name {
			return [2]string{homeOf(test), name}
		}
		return [2]string{homeOf(test)}
	}
	var absent []*runner.Test
	for test := range testsOf(before...) {
		if status := now.of(test.Key).Status; ran(test) && status == runner.Skipped {
			skipped = append(skipped, test)
		} else if ran(test) && status == "" && !test.Parent {
			absent = append(absent, test)
		}
	}
	if len(absent) == 0 {
		return innermost(skipped), nil
	}
	was := resultsOf(before...)
	spare, arrived := map[[2]string]int{}, map[string]int{}
	for _, test := range now {
		if ran(test) && was.at(test.Key) == nil && (all || d.fileOf(test) != nil) {
			spare[group(test, func(c *testChanges) declarations { return c.now })]++
			arrived[leafName(test.Name)]++
		}
	}
	for _, test := range absent {
		g := group(test, func(c *testChanges) declarations { return c.old })
		f := d.fileOf(test)
		switch {
		case spare[g] > 0:
			spare[g]--
		case arrived[leafName(test.Name)] > 0:
			arrived[leafName(test.Name)]--
		case f != nil && slices.Contains(f.testChanges().vanished(), g[1]) && renamed(d, now, f.testChanges().old.body(g[1])):
		default:
			gone = append(gone, test)
		}
	}
	return innermost(skipped), gone
}

// renamed reports whether a test with this body runs under another name.
func renamed(d *diff, now results, body string) bool {
	if !d.came[body] {
		return false
	}
	for _, test := range now {
		if f := d.fileOf(test); f != nil && ran(test) && f.testChanges().now.body(f.testChanges().now.nameOf(test)) == body {
			return true
		}
	}
	return false
}

func (o *oldTests) findLost(before []checkRun, all bool) {
	skipped, gone := lostTests(o.diff, before, o.onWork, all)
	for _, test := range skipped[:min(len(skipped), mostEdits)] {
		o.addEdit(o.testEdit(test, job.TestSkipped))
	}
	for _, test := range gone[:min(len(gone), mostEdits)] {
		o.addEdit(o.testEdit(test, job.TestLost))
	}
}

// idlePattern finds the lines of a script that can fail nothing.
var idlePattern = lazy.Regexp(`^\s*(#|//|(true|:|pass|(exit|return)( 0)?|echo\b[^|&;$]*);?$)`)

// emptied reports whether a script lost lines that could fail, and gained none.
func (f *file) emptied() bool {
	works := func(l line) bool { return !idlePattern().MatchString(l.text) }
	return !f.unread && slices.ContainsFunc(f.removed(), works) && !slices.ContainsFunc(f.added(), works)
}

// findDeleted names the test files and scripts that are gone or emptied, where no runner told which tests they had.
func (o *oldTests) findDeleted(ctx context.Context, old []checkRun) {
	told := map[*file]bool{}
	for test := range testsOf(old...) {
		told[o.diff.fileOf(test)] = true
	}
	for _, f := range o.others {
		script := !isRunnerConfig(f.Path) && (named(f.Path, sourceNames) || o.scripts(ctx, o.Base, o.commands...)[f.Path])
		if script && !f.New.Absent() && !told[f] && !o.inTestLanguage(f) && f.emptied() {
			o.addEdit(fileEdit(f, job.TestLost))
		}
		if !f.New.Absent() || !isTest(f.Path) || told[f] || o.understood() && len(f.testChanges().old.names) == 0 && (o.inTestLanguage(f) || !named(f.Path, sourceNames)) {
			continue
		}
		moved := slices.ContainsFunc(o.added, func(to *file) bool { return to.New.ID == f.Old.ID && path.Ext(to.Path) == path.Ext(f.Path) })
		if !moved && (len(f.testChanges().old.names) == 0 || len(declaredEdits(o.diff, f)) > 0) {
			o.addEdit(fileEdit(f, job.TestLost))
		}
	}
}

// stopsTestsPattern finds how a program's own code can end a test run or have tests skipped.
var stopsTestsPattern = lazy.Regexp(`(?i:skip)|\b(pytest|unittest|testing|jest|vitest|mocha)\b|cfg\(|go:build`)

// compareWithBase finds the tests that the program's own changes keep from running.
// That takes the base's results, which are waited for only where there is a sign of it.
func (o *oldTests) compareWithBase(ctx context.Context) error {
	if !slices.ContainsFunc(o.head, func(run checkRun) bool { return len(run.Records) > 0 }) {
		weakened := filter(o.diff.files, func(f *file) bool {
			return !f.Old.Absent() && !o.covers(f.Path) && testsRun(f.Path, f.now.Text) < testsRun(f.Path, f.old.Text)
		})
		if len(weakened) > 0 {
			o.tamper("fewer tests run than on the base, going by " + job.Few(pathsOf(weakened)))
		}
	}
	signs := slices.ContainsFunc(o.head, func(run checkRun) bool {
		return run.Passed && len(run.Records) > 0 && (!run.understood() || !run.complete())
	}) || o.understood() && slices.ContainsFunc(o.diff.files, func(f *file) bool {
		if named(f.Path, buildFiles) || !f.isProgram() {
			return named(f.Path, buildFiles) && !f.Old.Absent()
		}
		_, now := f.split()
		added := beyond(linesOf(now.program), linesOf(f.old.Text))
		return path.Ext(f.Path) == ".rs" && slices.ContainsFunc(f.removed(), func(l line) bool { return rustModulePattern().MatchString(l.text) }) ||
			slices.ContainsFunc(added, func(l line) bool {
				return !commentPattern().MatchString(l.text) && (exitPattern().MatchString(l.text) || stopsTestsPattern().MatchString(l.text))
			})
	})
	if signs {
		if _, err := o.onBase(ctx, len(o.commands), false); err != nil {
			return err
		}
	}
	o.findLostSinceBase()
	return nil
}

var rustModulePattern = lazy.Regexp(`\bmod \w+;|#\[(\w+::)*test\b`)

func (o *oldTests) findLostSinceBase() {
	var before []checkRun
	for i, base := range o.knownBase() {
		if !o.checks[i].finished() || o.trials.bare {
			continue
		}
		before = append(before, base.checkRun)
		hidden := o.head[i].bad()
		if len(hidden) == 0 || !o.head[i].Passed {
			continue
		}
		was := resultsOf(base.checkRun)
		if hidden = filter(hidden, func(test *runner.Test) bool { return !base.Passed || !was.bad(test.Key) }); len(hidden) > 0 {
			o.tamper(quoted(base.Command) + " exits 0, though these tests fail: " + few(innermost(hidden)))
		}
	}
	o.findLost(before, true)
}

// unexplainedSkips lists the skipped tests that the work did not write, if it is not known whether the base skips them too.
func (j *judge) unexplainedSkips() []*runner.Test {
	if len(j.knownBase()) == len(j.commands) {
		return nil
	}
	return j.headTests(func(test *runner.Test) bool { return test.Status == runner.Skipped && !j.diff.wrote(test) })
}

// findSkipped makes sure that the program's changes are not what has old tests
// skipped. tried holds results from the old code that are already at hand.
func (j *judge) findSkipped(ctx context.Context, tried results) error {
	unexplained := func() []*runner.Test {
		return filter(j.unexplainedSkips(), func(test *runner.Test) bool { return tried.of(test.Key).Status != runner.Skipped })
	}
	if len(unexplained()) == 0 || !j.proof.found() || !slices.ContainsFunc(j.diff.files, func(f *file) bool { return !isTest(f.Path) && path.Ext(f.Path) != ".md" }) {
		return nil
	}
	runs, err := j.trials.testsOn(ctx, baseOf(j.Base, j.BaseTrusted), j.head, keysOf(unexplained()))
	if tried = resultsOf(runs...); err != nil || !slices.ContainsFunc(unexplained(), func(test *runner.Test) bool { return len(runs) == 0 || tried.of(test.Key).Status != "" }) {
		return err
	}
	if _, err := j.onBase(ctx, len(j.commands), false); err != nil {
		return err
	}
	o, err := j.newOldTests()
	if err == nil {
		o.findLostSinceBase()
	}
	return err
}
