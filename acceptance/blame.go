package acceptance

import (
	"fmt"
	"slices"

	"subagy/acceptance/runner"
	"subagy/internal/environment"
	"subagy/internal/job"
)

// cause is whose a test's failure is.
type cause int

const (
	jobsFault cause = iota
	ownFlake        // the job's fault too
	newFlake        // an old test's, which is not known to flake on the base
	oldFlake        // an old test's, which is
	collision       // another agent's test run, most likely
	oldFailure
)

// cause is the rule for one test. proven tells whether the work is otherwise shown to be right.
func (f *failure) cause(proven bool) cause {
	switch {
	case f.retry == failedAgain, f.inSuiteOnly && (f.own || !f.flakesOnBase):
		if f.failsOnBase && proven && !f.own && !f.asked {
			return oldFailure
		}
		return jobsFault
	case f.retry == collided:
		return collision
	case f.own:
		return ownFlake
	case f.flakesOnBase:
		return oldFlake
	}
	return newFlake
}

// caused lists the tests of a check that failed for one of the causes.
func (c checkEvidence) caused(proven bool, causes ...cause) (tests []*runner.Test) {
	for _, f := range c.failures {
		if slices.Contains(causes, f.cause(proven)) {
			tests = append(tests, f.Test)
		}
	}
	return innermost(tests)
}

// blame returns the problems that a check's failure makes, and what else is to be said of it.
func (c checkEvidence) blame(proven bool) (problems []job.Problem, notes []string) {
	if len(c.failures) > 0 {
		return c.blameTests(proven)
	}
	switch {
	case c.retry == collided:
		return nil, []string{quoted(c.Command) + " failed once while other agents were at work, and then passed twice."}
	case c.retry == passedAgain:
		return []job.Problem{{
			Kind: job.Flaky, Detail: quoted(c.Command) + " failed and then passed on the same commit", ForUser: true,
			Hint: "If it is known to do that, `sub-agy accept` the job.",
		}}, nil
	case c.Passed:
		return nil, nil
	}
	return []job.Problem{c.blameExit(proven)}, nil
}

// blameExit is the rule for a failure of which only the exit code and the output are known.
func (c checkEvidence) blameExit(proven bool) job.Problem {
	cannot := func(how string) job.Problem {
		return job.Problem{Kind: job.CannotCheck, Detail: exited(c.Check) + "; " + how, Hint: c.hint, ForUser: true}
	}
	alike := c.fault.Kind != "" && c.fault.Kind == c.baseFault.Kind
	switch {
	case c.PassedOnBase != nil && *c.PassedOnBase:
		problem := job.Problem{Kind: job.CheckFailed, Detail: exited(c.Check) + "; it passes on the base"}
		if c.fault.Kind == environment.Denied {
			problem.Hint = c.hint
		}
		return problem
	case alike && c.fault.Kind == environment.Hangs && proven:
		return cannot("it hangs on the base too")
	case alike && c.fault.Kind == environment.Denied && (c.sameOnBase || proven):
		return cannot("it is denied on the base too")
	case alike && c.fault.Kind != environment.Hangs && c.fault == c.baseFault && !c.owed:
		return cannot("it cannot start on the base either")
	case c.ofRepo && c.sameOnBase && proven && !c.owed:
		return cannot("it fails in the same way on the base")
	}
	problem := job.Problem{Kind: job.CheckFailed, Detail: exited(c.Check) + "; it fails on the base too"}
	if (alike || c.sameOnBase) && !c.owed {
		problem.Hint = c.hint
	}
	return problem
}

func (c checkEvidence) blameTests(proven bool) (problems []job.Problem, notes []string) {
	const split = "Make each of its steps a check of its own, so that one failure cannot hide another."
	report := func(why cause, problem job.Problem, format string) {
		if tests := c.caused(proven, why); len(tests) > 0 {
			if problem.Detail = fmt.Sprintf(format, quoted(c.Command), few(tests)); problem.Kind == "" {
				notes = append(notes, problem.Detail)
			} else {
				problems = append(problems, problem)
			}
		}
	}
	if slices.ContainsFunc(c.failures, func(f *failure) bool { return f.cause(proven) == jobsFault && !f.failsOnBase }) {
		report(jobsFault, job.Problem{Kind: job.CheckFailed}, "%s fails in %s")
	} else {
		report(jobsFault, job.Problem{Kind: job.CheckFailed}, "%s fails in %s; it fails on the base too, and the job was to mend that or has shown nothing else")
	}
	report(ownFlake, job.Problem{Kind: job.CheckFailed}, "in %s, the job's own tests both fail and pass on the same commit: %s")
	report(newFlake, job.Problem{Kind: job.Flaky, ForUser: true, Hint: "The job may have brought in a race. If those tests are known to flake, `sub-agy accept` it."},
		"in %s, old tests failed and then passed, which they have not done on the base: %s")
	report(collision, job.Problem{}, "In %s, tests failed while other agents were at work, and then passed every time: %s")

	switch {
	case c.whole || len(c.caused(proven, jobsFault, ownFlake)) > 0:
		report(oldFailure, job.Problem{Kind: job.OldFailures, ForUser: true, Hint: "They are not this job's doing: mend them apart, or `sub-agy accept` the job. " + c.hint},
			"in %s, these fail on the base too: %s")
		report(oldFlake, job.Problem{}, "In %s, old tests failed and then passed, as they do on the base: %s")
		return problems, notes
	case c.ofRepo:
		report(oldFailure, job.Problem{Kind: job.CannotCheck, ForUser: true, Hint: split}, "%s may have stopped short at tests that fail on the base too: %s")
	default:
		report(oldFailure, job.Problem{Kind: job.CheckFailed, ForUser: true, Hint: split}, "%s may have stopped short at tests that fail on the base too: %s")
	}
	report(oldFlake, job.Problem{Kind: job.Flaky, ForUser: true, Hint: split}, "%s never ran to its end, for tests that flake on the base too: %s")
	if len(problems) == 0 && !c.Passed {
		problems = append(problems, job.Problem{Kind: job.Flaky, ForUser: true, Hint: split, Detail: quoted(c.Command) + " never ran to its end"})
	}
	return problems, notes
}

func quoted(command string) string { return "`" + job.Clip(command, 200) + "`" }

// exited words how a command ended.
func exited(c job.Check) string { return fmt.Sprintf("%s exited %d", quoted(c.Command), c.ExitCode) }

// few names the first tests of many.
func few(tests []*runner.Test) string {
	const shown = 5
	names := job.Few(namesOf(tests[:min(len(tests), shown)]))
	if len(tests) > shown {
		return fmt.Sprintf("%s and %d more", names, len(tests)-shown)
	}
	return names
}
