package acceptance

import (
	"context"
	"path"
	"slices"
	"strings"

	"subagy/acceptance/runner"
	"subagy/acceptance/script"
	"subagy/acceptance/source"
	"subagy/internal/lazy"
	"subagy/plan"
	"subagy/worktree"
)

// prove looks for something that passes on the work and fails without it. What
// was seen while an agent worked is never proof: it only says where to look.
func (j *judge) prove(ctx context.Context) error {
	if !j.mayPass() {
		return nil
	}
	j.proof.sought = true
	if j.Spec.Plan.ProofWaived {
		j.proof.kind = waivedProof
		if err := j.reach(ctx); err != nil {
			return err
		}
		return j.findSkipped(ctx, nil)
	}
	files, err := j.proofFiles(ctx)
	if j.proof.files = pathsOf(files); err != nil || j.proof.kind == namedProof && len(files) == 0 {
		return err
	}
	p := prover{judge: j, passedAlone: map[runner.Key]bool{}}
	if p.baseWithTests, err = j.withTests(ctx, files); err != nil {
		return err
	}
	if err := p.tryTests(ctx); err != nil {
		return err
	}
	// A check with no results per test, such as a linter, would fail on new
	// tests for their missing names alone. So it is tried without those.
	others := filter(files, func(f *file) bool { return !j.inTestLanguage(f) })
	if p.plain = len(others) == len(files); !j.proof.found() {
		err = p.tryChecks(ctx, files)
	}
	if err == nil && !j.proof.found() && !p.plain && (p.unloadable || slices.ContainsFunc(j.head, func(run checkRun) bool { return !run.understood() })) {
		if p.baseWithTests, err = j.withTests(ctx, others); err == nil {
			p.plain = true
			err = p.tryChecks(ctx, others)
		}
	}
	if err != nil {
		return err
	}
	return j.findSkipped(ctx, p.alone)
}

// proofFiles lists the changed files that test the work, as opposed to doing it.
func (j *judge) proofFiles(ctx context.Context) ([]*file, error) {
	present := filter(j.diff.files, func(f *file) bool { return !f.New.Absent() })
	if patterns := j.Spec.Plan.Proof; len(patterns) > 0 {
		j.proof.kind, j.proof.patterns = namedProof, patterns
		named, err := plan.NewScope(j.Prefix, patterns)
		return filter(present, func(f *file) bool { return named.Match(f.Path) }), err
	}
	declaring := map[*file]bool{}
	for _, test := range j.headTests(func(test *runner.Test) bool { return test.File != "" && j.diff.byPath[test.File] != nil }) {
		f := j.diff.byPath[test.File]
		declaring[f] = f.testChanges().now.nameOf(test) != "" && path.Ext(f.Path) != ".rs"
	}
	run := script.Find(j.commands, j.reader(ctx, j.Head))
	return filter(j.diff.files, func(f *file) bool {
		// A new script that a check runs is the work itself, unless it is named like a test.
		isScript := run.Scripts[f.Path] && (!f.Old.Absent() || script.NamedForTesting(f.Path))
		return isTest(f.Path) || isRunnerHook(f.Path) || declaring[f] || f.inlineTestsChanged() && !f.New.Absent() ||
			isScript || run.Recipes[f.Path] && !onlyAddsPackages(f)
	}), nil
}

// withTests returns the base with the work's version of some files, or of the tests inside them.
func (j *judge) withTests(ctx context.Context, files []*file) (v version, err error) {
	changes := make([]worktree.Change, len(files))
	for i, f := range files {
		if changes[i] = f.Change; f.inlineTestsChanged() {
			old, now := f.split()
			if changes[i], err = f.joined(ctx, j.repo, old, now); err != nil {
				return v, err
			}
		}
	}
	v = version{name: "proof", words: "without the change", partial: true}
	v.commit, err = j.repo.Apply(ctx, j.Base, changes)
	return v, err
}

// inTestLanguage reports whether a file has the ending of some test that a runner gave results for.
func (j *judge) inTestLanguage(f *file) bool {
	for test := range testsOf(filter(j.head, checkRun.understood)...) {
		if ext := path.Ext(homeOf(test)); ext != "" && ext == path.Ext(f.Path) || test.File == "" && j.diff.fileOf(test) == f {
			return true
		}
	}
	return false
}

// prover tries the work's tests on the old code.
type prover struct {
	*judge
	baseWithTests version
	plain         bool // it has none of those that a known runner would load

	alone       results             // of the tests that were tried there by themselves
	passedAlone map[runner.Key]bool // there
	unloadable  bool                // some old test could not be loaded there
}

// steady lists the tests that passed on the work, and never failed there.
func (j *judge) steady(keep func(*runner.Test) bool) []*runner.Test {
	failed := map[runner.Key]bool{}
	for _, c := range j.checks {
		for _, f := range c.failures {
			failed[f.Key] = f.retry != collided
		}
	}
	return j.headTests(func(test *runner.Test) bool { return test.Status == runner.Passed && !failed[test.Key] && keep(test) })
}

// tryTests runs only the tests that are likely to be proof.
func (p *prover) tryTests(ctx context.Context) error {
	tests := p.steady(p.diff.wrote)
	if len(tests) == 0 {
		before := resultsOf(runsOf(p.knownBase())...)
		tests = p.steady(func(test *runner.Test) bool {
			f := p.diff.fileOf(test)
			return f != nil && isTest(f.Path) && f.testChanges().shared || before.of(test.Key).Status == runner.Failed
		})
	}
	if len(tests) == 0 {
		return nil
	}
	runs, err := p.trials.testsOn(ctx, p.baseWithTests, p.head, keysOf(slices.Concat(innermost(tests), p.unexplainedSkips())))
	if err != nil {
		return err
	}
	p.alone = resultsOf(runs...)
	for _, test := range tests {
		p.passedAlone[test.Key] = p.alone.passed(test.Key)
	}
	failed, err := p.failing(ctx, tests, p.alone.of)
	if err != nil || len(failed) == 0 {
		return err
	}
	if p.proof.tests = filter(failed, func(test *runner.Test) bool { return p.lacksName(ctx, test) }); len(p.proof.tests) == len(failed) {
		return nil
	}
	// Run in the same way, they must pass on the work. Otherwise they may have
	// failed for want of the tests before them, or of what the check builds.
	runs, err = p.trials.testsOn(ctx, version{commit: p.Head, name: "again", words: "with the change", partial: true}, p.head, keysOf(failed))
	control := resultsOf(runs...)
	p.proof.tests = filter(failed, func(test *runner.Test) bool { return control.passed(test.Key) })
	return err
}

// lacksName reports whether a test failed on the old code only for a name that the work adds,
// where the check builds nothing before it calls the runner. No other test or step can be the cause.
func (p *prover) lacksName(ctx context.Context, test *runner.Test) bool {
	got, ext := p.alone.of(test.Key), path.Ext(test.File)
	byCompiler := got.Status == runner.LoadError && (ext == ".go" || ext == ".rs")
	cause, _, _ := strings.Cut(got.Message, "\n") // the rest may quote the test
	if !got.MissingName || !byCompiler && !slices.ContainsFunc(namePattern().FindAllString(cause, -1), func(word string) bool { return p.diff.missing()[word] }) {
		return false
	}
	last := slices.IndexFunc(p.head, func(run checkRun) bool { return resultsOf(run).at(test.Key) != nil })
	commands, read := p.commands[:last+1], p.reader(ctx, p.Head)
	run := script.Find(commands, read)
	return len(run.Scripts)+len(run.Recipes) == 0 && script.OnlyTests(commands, read)
}

// failing returns the tests whose results on the old code, which the tree holds, are proof.
func (p *prover) failing(ctx context.Context, tests []*runner.Test, resultOf func(runner.Key) runner.Test) ([]*runner.Test, error) {
	var failed, doubtful, hollow []*runner.Test
	known := p.memory.flakes()
	for _, test := range tests {
		got, wrote := resultOf(test.Key), p.diff.wrote(test)
		if f := p.diff.fileOf(test); got.Status == "" && f != nil && f.Old.Absent() && f.inlineTestsChanged() {
			got.Status = runner.LoadError // the old code has no such module
		}
		switch absent := got.Status == runner.LoadError || got.MissingName; {
		case !got.Status.Bad(), known.has(test.Key):
		case wrote && (absent || p.diff.probes(test)) && !p.diff.addsAssertion(test):
			hollow = append(hollow, test)
		case got.Status == runner.LoadError && wrote && !p.diff.needsNewCode(test):
		case absent && !wrote && !p.plain: // the job's other tests may be what keeps it from loading
			p.unloadable = true
		case got.Status == runner.Failed && (!wrote || p.diff.chancy(test)):
			doubtful = append(doubtful, test)
		default:
			failed = append(failed, test)
		}
	}
	if len(hollow) > 0 {
		p.proof.hollow = innermost(hollow)
	}
	if len(failed) > 0 {
		return innermost(failed), nil
	}
	doubtful = innermost(doubtful)
	tallies, err := p.repeat(ctx, p.baseWithTests, p.head, keysOf(doubtful), func(_ runner.Key, t tally) bool { return t.passed == 0 && t.failed < testRetries+1 })
	return filter(doubtful, func(test *runner.Test) bool { return tallies[test.Key].passed == 0 }), err
}

// tryChecks runs whole checks on the old code with files applied, up to the first that gives proof.
func (p *prover) tryChecks(ctx context.Context, files []*file) error {
	known := p.knownBase()
	if len(files) == 0 && len(known) == len(p.commands) && !slices.ContainsFunc(known, func(run baseRun) bool { return !run.Passed }) {
		return nil
	}
	if setup, err := p.trials.show(ctx, p.baseWithTests); setup != nil || err != nil {
		return err
	}
	for i, command := range p.commands {
		run, err := p.trials.check(ctx, p.baseWithTests, i, command)
		switch {
		case err != nil || run.Passed:
		case p.head[i].understood():
			err = p.byTests(ctx, i, run)
		case p.plain && p.head[i].Passed && p.checks[i].retry != passedAgain && !run.hasTests() && !isHollow(run, files):
			// It must fail twice, lest it be a flake. The run while the agent worked can be one of those.
			if len(files) > 0 || i >= len(known) || known[i].Passed || p.crowded() {
				run, err = p.trials.check(ctx, p.baseWithTests, i, command)
			}
			if !run.Passed {
				p.proof.check = command.Line
			}
		}
		if err != nil || p.proof.found() {
			return err
		}
	}
	return nil
}

// byTests finds the proof in a failed run of a check that gave results per test on the work.
func (p *prover) byTests(ctx context.Context, i int, run checkRun) (err error) {
	onWork, got := resultsOf(p.head[i]), resultsOf(run)
	tests := p.steady(func(test *runner.Test) bool { return onWork.at(test.Key) != nil && !p.passedAlone[test.Key] })
	stopped := !run.hasTests() && diagnose(run, p.trials.turn.Dir()).Kind == "" // in a build that comes before the runner
	p.proof.tests, err = p.failing(ctx, tests, func(key runner.Key) runner.Test {
		if stopped && p.diff.wrote(onWork.at(key)) {
			return runner.Test{Status: runner.LoadError}
		}
		return got.of(key)
	})
	return err
}

var missingNamePattern = lazy.Regexp(`not found|No such file|cannot open|ImportError|ModuleNotFoundError|NameError|AttributeError|Cannot find module|is not (a function|defined)|undefined`)

// isHollow reports whether a check with no results per test failed only because the job's tests use a new name.
func isHollow(run checkRun, files []*file) bool {
	return len(files) > 0 && missingNamePattern().MatchString(run.OutputTail) &&
		!slices.ContainsFunc(files, func(f *file) bool { return source.LinesAssert(f.now, numbersOf(f.added()), nil) })
}
