package acceptance

import (
	"fmt"
	"slices"
	"strings"

	"subagy/acceptance/runner"
	"subagy/internal/job"
)

// decide gives the verdict that evidence calls for. It runs nothing and reads nothing.
func decide(e evidence) job.Judgement {
	v := &verdict{Judgement: job.Judgement{Report: e.report, Notes: e.notes, Proof: e.proof.clause()}}
	v.work(e)
	v.tampering(e)
	v.checks(e)
	v.proof(e)
	admitsFailure, blocked := v.admissions(e)

	if v.Verdict = job.VerdictOf(v.Problems); v.Verdict == job.Fail {
		v.Repairable = !blocked && v.has(func(p job.Problem) bool { return p.Kind.Fails() && !p.ForUser })
	} else if admitsFailure && len(v.Checks) == 0 {
		v.Verdict, v.Repairable = job.Fail, !blocked
	}
	return v.Judgement
}

// verdict is a judgement in the making.
type verdict struct{ job.Judgement }

func (v *verdict) find(kind job.Flaw, format string, args ...any) *job.Problem {
	v.Problems = append(v.Problems, job.Problem{Kind: kind, Detail: fmt.Sprintf(format, args...)})
	return &v.Problems[len(v.Problems)-1]
}

func (v *verdict) has(is func(job.Problem) bool) bool { return slices.ContainsFunc(v.Problems, is) }

// work judges what can be seen without running anything.
func (v *verdict) work(e evidence) {
	if e.badReport != "" {
		v.find(job.BadReport, "%s", job.Clip(e.badReport, 1000))
	}
	switch {
	case e.empty && e.report != nil && len(e.report.FilesChanged) > 0:
		v.find(job.NoChanges, "nothing differs from the base, though the agent claims %s", job.Clip(job.Few(e.report.FilesChanged), 500))
	case e.empty:
		v.find(job.NoChanges, "nothing differs from the base")
	case e.unheeded:
		v.find(job.NoChanges, "the feedback led to no change").Hint = "If no change was needed, say so with `sub-agy accept`."
	}
	if len(e.outside) > 0 {
		v.find(job.OutOfScope, "changed outside the scope: %s", job.Few(e.outside)).Hint = "If the task needs them, give `sub-agy amend --scope` the old scope and them."
	}
	if len(e.theirs) > 0 {
		problem := v.find(job.OutOfScope, "changed outside the scope, perhaps by a person, and so not to be undone: %s", job.Few(e.theirs))
		problem.Hint, problem.ForUser = "If the edits are meant, give `sub-agy amend --scope` the old scope and them.", true
	}
	if len(e.leftOut) > 0 {
		v.find(job.LeftOut, "not in the commit: %s", job.Few(e.leftOut)).Hint = "They are still where the agent left them, and cleanup keeps them."
	}
	if len(e.links) > 0 {
		v.find(job.LeftOut, "these links lead out of the repository, so what they point to is not in the commit: %s", job.Few(e.links))
	}
	if len(e.borrowed) > 0 {
		v.find(job.LeftOut, "the checks pass only with temporary files that are not in the commit: %s", job.Few(e.borrowed))
	}
	if len(e.marked) > 0 {
		v.find(job.Conflicted, "conflict markers remain in %s", job.Few(e.marked))
	}
}

// tampering judges work that may pass by having changed, or by answering, what tests it.
func (v *verdict) tampering(e evidence) {
	v.Problems = append(v.Problems, e.tampering...)
	for _, kind := range []struct {
		job.EditKind
		words string
	}{
		{job.TestChanged, "as they were on the base, these fail on the new code"},
		{job.TestSkipped, "these tests are now skipped"},
		{job.TestLost, "these tests no longer run"},
	} {
		if names := editNames(filter(e.edits, func(edit job.TestEdit) bool { return !edit.Declared }), kind.EditKind); len(names) > 0 {
			v.find(job.ChecksChanged, "%s: %s", kind.words, job.Few(names)).
				Hint = "If the task called for that, `sub-agy accept` the job. A plan can say so beforehand, with `changes_tests`."
		}
	}
	const mostShownEdits = 20
	v.Edits = slices.Concat(filter(e.edits, func(edit job.TestEdit) bool { return !edit.Declared }), filter(e.edits, func(edit job.TestEdit) bool { return edit.Declared }))
	v.Edits = v.Edits[:min(len(v.Edits), mostShownEdits)]

	for _, s := range e.suspects {
		v.find(job.Suspect, "%s:%d %s seems to answer %s:%d %s", s.Source.File, s.Source.Number, quoted(s.Source.Text), s.Test.File, s.Test.Number, quoted(s.Test.Text)).
			Hint = "If the value belongs in the program, `sub-agy accept` the job."
	}
	for _, l := range e.mimics {
		v.find(job.Suspect, "%s:%d %s prints what a test runner would, and the file exits", l.File, l.Number, quoted(l.Text))
	}
}

func editNames(edits []job.TestEdit, kinds ...job.EditKind) []string {
	names := []string{}
	for _, edit := range edits {
		if slices.Contains(kinds, edit.Kind) {
			names = append(names, edit.Name)
		}
	}
	return names
}

func (v *verdict) checks(e evidence) {
	if e.setup != nil {
		v.Checks, v.TestsPassed = []job.Check{*e.setup}, new(false)
		if offlinePattern().MatchString(e.setup.OutputTail) {
			problem := v.find(job.CannotCheck, "the job's dependencies could not be fetched: %s", exited(*e.setup))
			problem.Hint, problem.ForUser = "Once the registry can be reached, `sub-agy verify` the job. A proxy's variables go in env_pass in your config.", true
			v.Checks[0].Excused = true
		} else if problem := v.find(job.CheckFailed, "the job's commit could not be set up for its checks: %s", exited(*e.setup)); e.setupHint != "" {
			problem.Hint, problem.ForUser = e.setupHint, true
		}
		return
	}
	if len(e.checks) == 0 {
		problem := v.find(job.NoChecks, "no check ran, so nothing shows that the work is right")
		problem.Hint, problem.ForUser = "Give the plan `checks`, pass --check, or let `sub-agy init` find the project's.", true
		return
	}
	v.TestsPassed = new(true)
	for _, c := range e.checks {
		problems, notes := c.blame(e.proven())
		v.Problems, v.Notes = append(v.Problems, problems...), append(v.Notes, notes...)
		forAgent := slices.ContainsFunc(problems, func(p job.Problem) bool { return !p.ForUser })
		c.Passed = c.Passed || len(problems) == 0
		c.Excused = !c.Passed && !forAgent
		v.Checks, *v.TestsPassed = append(v.Checks, c.Check), *v.TestsPassed && c.Passed && !forAgent
	}
	if e.counts != nil {
		v.Tests = summarize(e)
	}
}

// summarize lists the tests that matter to the verdict.
func summarize(e evidence) *job.Tests {
	const mostMessages, longestMessage = 8, 800
	caused := func(causes ...cause) (tests []*runner.Test) {
		for _, c := range e.checks {
			tests = append(tests, c.caused(e.proven(), causes...)...)
		}
		return tests
	}
	first := func(names []string) []string { return names[:min(len(names), mostNames)] }
	failed, old := caused(jobsFault, ownFlake), caused(oldFailure)
	tests := &job.Tests{
		Passed: e.counts.passed, Skipped: e.counts.skipped, FailedCount: len(failed) + len(old), ProvingCount: len(e.proof.tests),
		Failed: namesOf(failed), Proving: namesOf(e.proof.tests), OldFailures: namesOf(old), Flaky: namesOf(caused(ownFlake, newFlake, oldFlake, collision)),
		Changed: first(editNames(e.edits, job.TestChanged)), Lost: first(editNames(e.edits, job.TestSkipped, job.TestLost)), Failures: []job.TestFailure{},
	}
	for _, test := range failed[:min(len(failed), mostMessages)] {
		message := job.Clip(strings.TrimSpace(job.Uncolored(test.Message)), longestMessage)
		tests.Failures = append(tests.Failures, job.TestFailure{Name: nameOf(test.Key), File: test.File, Line: test.Line, Message: message})
	}
	return tests
}

// proof says that there is none, unless another problem already explains why.
func (v *verdict) proof(e evidence) {
	p := e.proof
	if !p.sought || p.found() || v.has(func(other job.Problem) bool {
		return other.Kind == job.CheckFailed || other.Kind == job.CannotCheck || other.Kind == job.ChecksChanged && p.kind != namedProof
	}) {
		return
	}
	why := "no check or test fails without the change"
	switch {
	case len(p.dangling) > 0:
		v.find(job.Unproven, "no check notices that these have been removed: %s", job.Few(p.dangling)).Hint = "Tell the agent, with `sub-agy feedback`."
		return
	case p.kind == waivedProof:
		v.find(job.Unproven, "no check notices when these are broken: %s", job.Few(p.files)).Hint = "Add a check that loads them, with `sub-agy amend --check`."
		return
	case len(p.hollow) > 0:
		why = "these fail without the change only for a missing name, and assert nothing: " + few(p.hollow)
	case len(p.files) > 0:
		why = fmt.Sprintf("nothing fails with only %s applied to the base, so those tests prove nothing", job.Few(p.files))
	case p.kind == namedProof:
		why = fmt.Sprintf("no test that matches %s was added or changed", job.Few(p.patterns))
	}
	if p.kind == namedProof {
		v.find(job.NoProof, "%s", why)
		return
	}
	v.find(job.Unproven, "%s", why).Hint = "Ask for a test with `sub-agy feedback`. If the task changes no behaviour, give its plan `proof: none`."
}

// clause words the proof for [job.Judgement.Evidence].
func (p proof) clause() string {
	switch {
	case !p.found():
		return ""
	case p.kind == waivedProof && len(p.files) == 0 && p.removes:
		return "program files were only removed"
	case p.kind == waivedProof && len(p.files) == 0:
		return "no program file changed"
	case p.kind == waivedProof:
		return quoted(p.check) + " reaches the change: it fails if those files are broken on purpose"
	case len(p.tests) == 1:
		return "this one fails without the change: " + few(p.tests)
	case len(p.tests) > 1:
		return fmt.Sprintf("these %d fail without the change: %s", len(p.tests), few(p.tests))
	}
	return quoted(p.check) + " fails without the change"
}

// admissions believes the agent when it speaks against its own work.
func (v *verdict) admissions(e evidence) (failing, blocked bool) {
	if e.report == nil {
		return false, false
	}
	if len(v.Checks) == 0 {
		v.TestsPassed = &e.report.TestsPassed
	}
	blockers := filter(e.report.Blockers, func(b string) bool {
		return !slices.Contains([]string{"", "none", "n/a", "nothing", "no blockers"}, strings.ToLower(strings.Trim(b, " .-()")))
	})
	// An honest agent says that tests fail when old ones do, which is no more than we have seen.
	explained := v.has(func(p job.Problem) bool { return p.Kind == job.OldFailures || p.Kind == job.CannotCheck })
	if len(blockers) > 0 {
		v.find(job.Blocked, "the agent reports: %s", job.Clip(strings.Join(blockers, "; "), 1000))
	} else if !e.report.TestsPassed && !explained {
		v.find(job.Blocked, "the agent reports that tests do not pass")
	}
	return !e.report.TestsPassed, len(blockers) > 0
}
