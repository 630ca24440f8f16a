package acceptance

import (
	"context"
	"path"
	"slices"

	"subagy/acceptance/runner"
	"subagy/acceptance/script"
	"subagy/internal/job"
	"subagy/plan"
)

// oldTests finds out what the work did to the tests that the base had.
type oldTests struct {
	*judge
	covers func(file string) bool // the plan's changes_tests does
	onWork results

	declaring []*file // changed files with tests that a runner gave results for
	others    []*file // the other changed files that decide how the work is tested
	added     []*file // new tests, and new files that steer the old ones
	steered   bool    // something may have changed which of them run

	oldScripts map[string]bool // see defines
	oldFiles   []string        // see baseFiles
}

// compareOldTests runs the base's way of testing on the new code, where the work changed that.
func (j *judge) compareOldTests(ctx context.Context) error {
	o, err := j.newOldTests()
	if err != nil {
		return err
	}
	if err := o.sortFiles(ctx); err != nil {
		return err
	}
	if !j.mayPass() { // a repair should still hear of what needs no run to be seen
		o.findDeleted(ctx, nil)
		return nil
	}
	if len(o.others) > 0 || o.steered {
		err = o.tryChecks(ctx)
	} else {
		err = o.tryTests(ctx)
	}
	if err != nil {
		return err
	}
	return o.compareWithBase(ctx)
}

func (j *judge) newOldTests() (*oldTests, error) {
	patterns := filter(j.Spec.Plan.ChangesTests, func(entry string) bool {
		_, err := plan.NewScope(j.Prefix, []string{entry}) // a test's name need not be a pattern for paths
		return err == nil
	})
	covered, err := plan.NewScope(j.Prefix, patterns)
	return &oldTests{judge: j, onWork: resultsOf(j.head...), covers: func(file string) bool { return len(patterns) > 0 && covered.Match(file) }}, err
}

// tryTests runs only the old tests that an edit can have touched.
func (o *oldTests) tryTests(ctx context.Context) error {
	var keys []runner.Key
	for _, test := range o.headTests(func(test *runner.Test) bool { return slices.Contains(o.declaring, o.diff.fileOf(test)) }) {
		c := o.diff.fileOf(test).testChanges()
		if name := c.now.nameOf(test); c.shared || len(c.vanished()) > 0 || c.altered[name] && name != test.Name && c.losesLines(name) {
			keys = append(keys, suiteOf(test.Key)) // only that shows what it no longer has, such as a row of a table
		} else if c.affects(name) && !c.isNew(name) {
			keys = append(keys, test.Key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	old, err := o.putBack(ctx)
	if err != nil {
		return err
	}
	runs, err := o.trials.testsOn(ctx, old, o.head, keys)
	if err != nil {
		return err
	}
	// Bad news from tests by themselves may be for want of what the check builds.
	if len(runs) == 0 || slices.ContainsFunc(runs, func(run checkRun) bool {
		return !run.hasTests() || slices.ContainsFunc(run.bad(), func(test *runner.Test) bool { return !o.onWork.bad(test.Key) })
	}) {
		return o.tryChecks(ctx)
	}
	o.findLost(runs, false)
	return nil
}

// tryChecks runs all the checks as the base had them.
func (o *oldTests) tryChecks(ctx context.Context) error {
	old, err := o.putBack(ctx)
	if err != nil {
		return err
	}
	if setup, err := o.trials.show(ctx, old); setup != nil || err != nil {
		if setup != nil {
			o.failsWithOldFiles(*setup)
		}
		return err
	}
	var files []string
	if len(o.added) > 0 {
		if files, err = o.baseFiles(ctx); err != nil {
			return err
		}
	}
	var runs []checkRun
	for i := range o.commands {
		command, ok := script.DropPaths(o.commands[i], pathsOf(o.added), files, o.reader(ctx, o.Base))
		if !ok {
			continue
		}
		run, err := o.trials.check(ctx, old, i, command)
		if bad := run.bad(); err == nil && !run.Passed && len(bad) > 0 {
			err = o.findChanged(ctx, old, run)
		} else if err == nil && !run.Passed && o.head[i].Passed && !o.explained() {
			if run, err = o.trials.check(ctx, old, i, command); err == nil && !run.Passed { // lest it be a flake
				o.failsWithOldFiles(run.Check)
			}
		}
		if err != nil {
			return err
		}
		if o.checks[i].finished() {
			runs = append(runs, run)
		}
	}
	o.findLost(runs, true)
	o.findDeleted(ctx, runs)
	return nil
}

// explained reports whether an old test or check has already been seen to fail on the new code.
func (o *oldTests) explained() bool {
	return slices.ContainsFunc(o.edits, func(edit job.TestEdit) bool { return edit.Kind == job.TestChanged && !edit.Declared })
}

// finished reports whether a check got through its tests on the work, so that one which is absent is gone.
func (c checkEvidence) finished() bool { return c.Passed || c.whole && len(c.failures) > 0 }

func (o *oldTests) failsWithOldFiles(check job.Check) {
	files := slices.Concat(o.others, o.declaring)
	if o.steered {
		files = append(files, o.added...)
	}
	for _, f := range files {
		o.addEdit(fileEdit(f, job.TestChanged))
	}
	o.notes = append(o.notes, exited(check)+" with those files as they were on the base. Its output is in "+check.LogPath)
}

// findChanged names the old tests that fail on the new code, each time that they are tried.
func (o *oldTests) findChanged(ctx context.Context, old version, run checkRun) error {
	tests := innermost(filter(run.bad(), func(test *runner.Test) bool { return !o.onWork.bad(test.Key) }))
	tallies, err := o.repeat(ctx, old, []checkRun{run}, keysOf(tests), func(key runner.Key, t tally) bool {
		return key.Name != "" && t.passed == 0 && t.failed < testRetries && len(tests) <= manyFailures
	})
	for _, test := range filter(tests, func(test *runner.Test) bool { return tallies[test.Key].passed == 0 }) {
		edits := []job.TestEdit{o.testEdit(test, job.TestChanged)}
		if test.Name == "" { // the suite does not load, so which of its tests it is can only be read from the diff
			var declared []job.TestEdit
			for _, f := range slices.Concat(o.declaring, o.others) {
				if f.Path == test.Suite || path.Dir(f.Path) == test.Suite {
					declared = append(declared, declaredEdits(o.diff, f)...)
				}
			}
			if len(declared) > 0 {
				edits = declared
			}
		}
		if len(edits[0].Old)+len(edits[0].New) == 0 && len(o.others) > 0 { // its data or its settings changed
			edits[0].File, edits[0].Old, edits[0].New = o.others[0].Path, firstLines(o.others[0].removed()), firstLines(o.others[0].added())
		}
		for _, edit := range edits {
			o.addEdit(edit)
		}
	}
	return err
}
