package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/internal/environment"
	"subagy/internal/job"
)

func testNamed(name string, status runner.Status) *runner.Test {
	return &runner.Test{Key: runner.Key{Dir: ".", Suite: ".", Name: name}, Status: status}
}

// good is the evidence of work that passes.
func good() evidence {
	return evidence{
		report: &job.Report{TestsPassed: true},
		checks: []checkEvidence{{Check: job.Check{Command: "suite", Passed: true}}},
		counts: &testCounts{passed: 412},
		proof:  proof{sought: true, tests: []*runner.Test{testNamed("TestNew", runner.Passed)}},
	}
}

// change alters evidence.
type change = func(*evidence)

func unproven(e *evidence) { e.proof.tests = nil }
func byRepo(e *evidence)   { e.checks[0].ofRepo = true }
func cutShort(e *evidence) { e.checks[0].whole = false }

func failing(failures ...failure) change {
	return func(e *evidence) {
		c := &e.checks[0]
		c.Passed, c.ExitCode, c.whole = false, 1, true
		for i, f := range failures {
			f.Test = testNamed(fmt.Sprint("Test", i), runner.Failed)
			c.failures = append(c.failures, &f)
		}
	}
}

func exiting(c checkEvidence) change {
	return func(e *evidence) {
		c.Check = job.Check{Command: "lint", ExitCode: 1, Passed: c.retry != failedAgain, PassedOnBase: new(!c.sameOnBase && c.baseFault == environment.Fault{})}
		e.checks[0] = c
	}
}

// gist is a verdict, its problems' kinds, and "repair" if one would follow.
func gist(judged job.Judgement) string {
	words := []string{string(judged.Verdict)}
	for _, p := range judged.Problems {
		words = append(words, string(p.Kind))
	}
	if judged.Repairable {
		words = append(words, "repair")
	}
	return strings.Join(words, " ")
}

func TestDecide(t *testing.T) {
	old, tool, hang := failure{failsOnBase: true}, environment.Fault{Kind: environment.Missing, Name: "tool"}, environment.Fault{Kind: environment.Hangs}
	edit := func(kind job.EditKind, declared bool) change {
		return func(e *evidence) {
			e.edits = append(e.edits, job.TestEdit{Name: "TestOld", Kind: kind, Declared: declared})
		}
	}
	setupSays := func(output string) change {
		return func(e *evidence) { e.setup, e.proof = &job.Check{ExitCode: 1, OutputTail: output}, proof{} }
	}
	kind := func(k proofKind, files ...string) change {
		return func(e *evidence) { e.proof = proof{sought: true, kind: k, files: files} }
	}
	for name, c := range map[string]struct {
		changes []change
		want    string
	}{
		"proven":                    {nil, "pass"},
		"no proof":                  {[]change{unproven}, "unverified unproven"},
		"no proof that was named":   {[]change{kind(namedProof, "a_test.go")}, "fail no_proof repair"},
		"docs alone":                {[]change{kind(waivedProof)}, "pass"},
		"a refactor that is unseen": {[]change{kind(waivedProof, "a.py")}, "unverified unproven"},
		"a refactor that is seen":   {[]change{kind(waivedProof, "a.py"), func(e *evidence) { e.proof.check = "suite" }}, "pass"},
		"no checks":                 {[]change{func(e *evidence) { e.checks, e.proof = nil, proof{} }}, "unverified no_checks"},

		"a dependency that does not exist": {[]change{setupSays("No matching distribution found")}, "fail check_failed repair"},
		"a registry out of reach":          {[]change{setupSays("Failed to resolve 'pypi.org'\nNo matching distribution found")}, "unverified cannot_check"},
		"a new failure":                    {[]change{failing(failure{})}, "fail check_failed repair"},
		"an old failure":                   {[]change{failing(old)}, "unverified old_failures"},
		"an old failure beside a new one":  {[]change{failing(old, failure{})}, "fail check_failed old_failures repair"},
		"an old failure, and no proof":     {[]change{failing(old), unproven}, "fail check_failed repair"},
		"an old failure that was the task": {[]change{failing(failure{failsOnBase: true, asked: true})}, "fail check_failed repair"},
		"an old failure that it edited":    {[]change{failing(failure{failsOnBase: true, own: true})}, "fail check_failed repair"},
		"an old failure that may hide one": {[]change{failing(old), cutShort}, "fail check_failed"},
		"the same, in the repository's":    {[]change{failing(old), cutShort, byRepo}, "unverified cannot_check"},
		"an old failure that it admits":    {[]change{failing(old), func(e *evidence) { e.report.TestsPassed = false }}, "unverified old_failures"},

		"a known flake":                   {[]change{failing(failure{retry: passedAgain, flakesOnBase: true})}, "pass"},
		"a known flake that never passes": {[]change{failing(failure{flakesOnBase: true})}, "fail check_failed repair"},
		"a known flake that may hide one": {[]change{failing(failure{retry: passedAgain, flakesOnBase: true}), cutShort}, "unverified flaky"},
		"a new flake":                     {[]change{failing(failure{retry: passedAgain})}, "unverified flaky"},
		"a flake of its own":              {[]change{failing(failure{retry: passedAgain, own: true})}, "fail check_failed repair"},
		"a failure only in the suite":     {[]change{failing(failure{retry: passedAgain, inSuiteOnly: true})}, "fail check_failed repair"},
		"a collision":                     {[]change{failing(failure{retry: collided, own: true})}, "pass"},
		"a collision that may hide one":   {[]change{failing(failure{retry: collided}), cutShort}, "unverified flaky"},

		"a check that it broke":           {[]change{exiting(checkEvidence{})}, "fail check_failed repair"},
		"a check that flakes":             {[]change{exiting(checkEvidence{retry: passedAgain})}, "unverified flaky"},
		"a check that collided":           {[]change{exiting(checkEvidence{retry: collided})}, "pass"},
		"a plan's check, as on the base":  {[]change{exiting(checkEvidence{sameOnBase: true})}, "fail check_failed repair"},
		"the repository's, as there":      {[]change{exiting(checkEvidence{sameOnBase: true}), byRepo}, "unverified cannot_check"},
		"the same, and no proof":          {[]change{exiting(checkEvidence{sameOnBase: true}), byRepo, unproven}, "fail check_failed repair"},
		"a missing tool":                  {[]change{exiting(checkEvidence{fault: tool, baseFault: tool}), unproven}, "unverified cannot_check"},
		"a script that it owes":           {[]change{exiting(checkEvidence{fault: tool, baseFault: tool, owed: true})}, "fail check_failed repair"},
		"a tool that only the work lacks": {[]change{exiting(checkEvidence{fault: tool})}, "fail check_failed repair"},
		"a hang on the base too":          {[]change{exiting(checkEvidence{fault: hang, baseFault: hang})}, "unverified cannot_check"},
		"a hang that was the task":        {[]change{exiting(checkEvidence{fault: hang, baseFault: hang}), unproven}, "fail check_failed repair"},

		"a changed test":           {[]change{edit(job.TestChanged, false)}, "unverified checks_changed"},
		"a skipped and a lost one": {[]change{edit(job.TestSkipped, false), edit(job.TestLost, false)}, "unverified checks_changed checks_changed"},
		"declared ones":            {[]change{edit(job.TestChanged, true), edit(job.TestLost, true)}, "pass"},
		"a hard-coded answer":      {[]change{func(e *evidence) { e.suspects = []source.Finding{{}} }}, "unverified suspect"},

		"unheeded feedback":        {[]change{func(e *evidence) { e.unheeded = true }}, "fail no_changes repair"},
		"a stray edit":             {[]change{func(e *evidence) { e.outside = []string{"a"} }}, "fail out_of_scope repair"},
		"a person's edit":          {[]change{func(e *evidence) { e.theirs = []string{"a"} }}, "fail out_of_scope"},
		"a failure with a blocker": {[]change{failing(failure{}), func(e *evidence) { e.report.Blockers = []string{"no key"} }}, "fail check_failed blocked"},
	} {
		e := good()
		for _, apply := range c.changes {
			apply(&e)
		}
		if got := gist(decide(e)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAPersonsEditsAreAProblemOfTheirOwn(t *testing.T) {
	e := good()
	e.outside, e.theirs = []string{"agents.txt"}, []string{"persons.txt"}
	for _, p := range decide(e).Problems {
		if p.ForUser != strings.Contains(p.Detail, "persons.txt") || p.ForUser == strings.Contains(p.Detail, "agents.txt") {
			t.Errorf("%+v", p)
		}
	}
}

func TestManyFailuresDoNotGrowAVerdict(t *testing.T) {
	e := good()
	failing(make([]failure, 50000)...)(&e)
	for _, f := range e.checks[0].failures {
		f.Message = strings.Repeat("x", 2000)
	}
	judged := decide(e)
	if size := len(fmt.Sprint(judged, *judged.Tests)); size > 10000 || judged.Tests.FailedCount != 50000 {
		t.Errorf("%d bytes for %d failures", size, judged.Tests.FailedCount)
	}
}

func TestDecideCombination(t *testing.T) {
	accepted := func(output string, tests ...string) Combination {
		checks := []job.Check{{Command: "suite", ExitCode: 1}, {Command: "lint", ExitCode: 1, OutputTail: output}}
		return Combination{Accepted: []job.Judgement{{Checks: checks, Tests: &job.Tests{Failed: tests}}}}
	}
	mended := Combination{Specs: []JobSpec{{Judged: job.Judgement{Tests: &job.Tests{Proving: []string{"Test0"}}}}}}
	saysMore := func(e *evidence) { e.checks[0].OutputTail = "a.go: old\nb.go: new" }
	for name, c := range map[string]struct {
		changes []change
		with    Combination
		want    job.Verdict
	}{
		"all pass":                      {nil, Combination{}, job.Pass},
		"a new failure":                 {[]change{failing(failure{})}, Combination{}, job.Fail},
		"a failure of the tip's":        {[]change{failing(failure{failsOnBase: true})}, Combination{}, job.Unverified},
		"one that a job had mended":     {[]change{failing(failure{failsOnBase: true})}, mended, job.Fail},
		"an accepted test":              {[]change{failing(failure{})}, accepted("", "Test0"), job.Unverified},
		"another beside it":             {[]change{failing(failure{}, failure{})}, accepted("", "Test0"), job.Fail},
		"a plan's check, as on the tip": {[]change{exiting(checkEvidence{sameOnBase: true})}, Combination{}, job.Fail},
		"the repository's, as there":    {[]change{exiting(checkEvidence{sameOnBase: true}), byRepo}, Combination{}, job.Unverified},
		"an accepted check":             {[]change{exiting(checkEvidence{}), saysMore}, accepted("b.go: new\na.go: old"), job.Unverified},
		"one that now says more":        {[]change{exiting(checkEvidence{}), saysMore}, accepted("a.go: old"), job.Fail},
	} {
		e := good()
		e.report, e.proof = nil, proof{}
		for _, apply := range c.changes {
			apply(&e)
		}
		if judged := decideCombination(e, c.with); judged.Verdict != c.want || judged.Checks[0].Passed != (c.want == job.Pass) {
			t.Errorf("%s: got %s with %+v, want %s", name, gist(judged), judged.Checks, c.want)
		}
	}
}
