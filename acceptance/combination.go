package acceptance

import (
	"context"
	"slices"

	"subagy/acceptance/runner"
	"subagy/internal/environment"
	"subagy/internal/job"
)

// Combination is the work of several jobs together, on top of a branch's tip.
type Combination struct {
	Base, Head string // the tip, and the commit that adds the jobs to it
	Sparse     string // as in Case
	Specs      []JobSpec
	RepoChecks []string        // as the checkout has them now
	Accepted   []job.Judgement // of the jobs that a person accepted as they were

	Logs     string
	Progress Progress
}

// JobSpec is what one job of a combination was asked.
type JobSpec struct {
	Spec   *job.Spec
	Prefix string
	Judged job.Judgement // by itself
}

// JudgeCombination runs the repository's checks and each job's on the combined
// commit, which needs no proof. The verdict is Fail only for a failure that is
// new: one that was accepted, or that the tip has too, is a problem that does not fail.
func (k *Checker) JudgeCombination(ctx context.Context, c Combination) (job.Judgement, error) {
	spec := &job.Spec{RepoChecks: c.RepoChecks}
	commands := Commands(spec, "")
	for _, one := range c.Specs {
		commands = append(commands, filter(Commands(one.Spec, one.Prefix), func(c environment.Command) bool { return !slices.Contains(commands, c) })...)
	}
	changes, err := k.project.Repo.Changes(ctx, c.Base, c.Head)
	j := k.newJudge(Case{Spec: spec, Base: c.Base, Head: c.Head, BaseTrusted: true, Sparse: c.Sparse, Changes: changes, Logs: c.Logs, Progress: c.Progress}, commands)
	if err == nil && len(commands) > 0 {
		err = j.inTurn(ctx, j.runChecks, j.examineFailures)
	}
	if err != nil {
		return job.Judgement{}, err
	}
	judged := decideCombination(j.evidence, c)
	if j.setup != nil && judged.Verdict != job.Fail && !wasAccepted(checkEvidence{Check: *j.setup}, c.Accepted) {
		return job.Judgement{}, job.Errorf(job.ExitFailure, "no check could run, since the dependencies could not be fetched: %s", exited(*j.setup)).
			Hintf("Its output is in %s. Run this again once the registry can be reached.", j.setup.LogPath)
	}
	return judged, nil
}

// decideCombination is decide for a combination.
func decideCombination(e evidence, c Combination) job.Judgement {
	var accepted []job.Problem
	var excused []int
	checks := slices.Clone(e.checks)
	for i := range e.checks {
		check := &e.checks[i]
		for _, f := range check.failures {
			// A test that a job made pass fails on the tip too, and is no old failure.
			f.asked = slices.ContainsFunc(c.Specs, func(one JobSpec) bool {
				return one.Judged.Tests != nil && slices.Contains(one.Judged.Tests.Proving, nameOf(f.Key))
			})
		}
		// A job's own check worked for that job, so it is no excuse that it cannot start on the tip either.
		check.owed = check.owed || !check.ofRepo && !slices.ContainsFunc(c.Accepted, func(judged job.Judgement) bool {
			return slices.ContainsFunc(judged.Checks, func(was job.Check) bool { return was.Command == check.Command && !was.Passed })
		})
		if !check.Passed && wasAccepted(*check, c.Accepted) {
			accepted = append(accepted, job.Problem{Kind: job.OldFailures, Detail: exited(check.Check) + ", as it did when it was accepted", ForUser: true})
			excused, *check = append(excused, i), checkEvidence{Check: job.Check{Passed: true}}
		}
	}
	judged := decide(e)
	for _, i := range excused {
		judged.Checks[i], judged.TestsPassed = checks[i].Check, new(false)
		judged.Checks[i].Excused = true
	}
	if judged.Problems = append(judged.Problems, accepted...); len(accepted) > 0 && judged.Verdict == job.Pass {
		judged.Verdict = job.Unverified
	}
	return judged
}

// wasAccepted reports whether a person has seen all that is new in a check's failure, and let it be.
func wasAccepted(check checkEvidence, accepted []job.Judgement) bool {
	digest := func(c job.Check) checkRun { return checkRun{Check: c, Lines: fingerprint(c.OutputTail)} }
	var tests []string
	same, seen := false, false
	for _, judged := range accepted {
		for _, was := range filter(judged.Checks, func(was job.Check) bool { return was.Command == check.Command && !was.Passed }) {
			seen, same = true, same || sameWay(digest(check.Check), digest(was))
			if judged.Tests != nil {
				tests = slices.Concat(tests, judged.Tests.Failed, judged.Tests.OldFailures)
			}
		}
	}
	if len(check.failures) == 0 {
		return same
	}
	return seen && !slices.ContainsFunc(check.caused(true, jobsFault), func(test *runner.Test) bool { return !slices.Contains(tests, nameOf(test.Key)) })
}
