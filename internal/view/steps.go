package view

import (
	"slices"

	"subagy/internal/job"
	"subagy/internal/reply"
)

var runStep = step{"Start a job", "sub-agy run --plan PLAN.md"}

func resultStep(id string) step { return step{"Read the result", "sub-agy result " + id} }
func watchStep(ids string) step { return step{"Wait for the end", join(" ", "sub-agy watch", ids)} }
func retryStep(id string) step  { return step{"Try again", "sub-agy retry " + id} }
func syncStep(id string) step   { return step{"Resolve conflicts", "sub-agy sync " + id} }

func verifyStep(id string) step { return step{"Judge it again", "sub-agy verify " + id} }

func landStep(id string) step { return step{"Take it in", join(" ", "sub-agy land", id)} }

// widenStep repeats the scope, since `amend` replaces it.
func widenStep(id string, scope []string) step {
	command := "sub-agy amend " + id
	for _, pattern := range append(slices.Clip(scope), "PATTERN") {
		command += " --scope " + job.ShellWord(pattern)
	}
	return step{"Widen the scope", command}
}

func feedbackStep(purpose, id string) step {
	return step{purpose, "sub-agy feedback " + id + ` "MESSAGE"`}
}

func followSteps(id string) []step {
	return []step{{"Follow along", "sub-agy tail " + id}, watchStep(id)}
}

// stepsAfter suggests what to do about a result. It offers to land only what may.
func stepsAfter(r *reply.Result) []step {
	id, merge := alone.of(r.JobID), orZero(r.Merge)
	has := func(flaw job.Flaw) bool {
		return slices.ContainsFunc(r.Problems, func(p job.Problem) bool { return p.Kind == flaw })
	}
	var steps []step
	if r.FileCount > 0 {
		steps = append(steps, step{"See the changes", "sub-agy diff " + id})
	}
	switch {
	case r.Failure != nil && r.Failure.Cause != "":
		return []step{resultStep(alone.of(r.Failure.Cause))}
	case r.State != job.Done:
		return append(steps, step{"Read the log", "sub-agy tail " + id}, retryStep(id))
	case r.Kind.Reviews() && r.Review != nil && r.Review.Job != "":
		return []step{resultStep(alone.of(r.Review.Job)), feedbackStep("Tell its agent", alone.of(r.Review.Job))}
	case r.Mode == job.ReadOnly:
		return []step{feedbackStep("Follow up", id)}
	case r.Kind == job.KindVerify:
		return steps
	case r.Moved:
		return append(steps, verifyStep(id))
	case r.Branch == nil || r.FileCount == 0 || r.Earlier:
	case merge.Merged:
		return []step{{"Tidy up", "sub-agy cleanup " + id}}
	case r.Merge != nil && !merge.Clean:
		steps = append(steps, syncStep(id))
	case r.Trust == job.MayLand:
		steps = append(steps, landStep(id))
	case has(job.OutOfScope):
		steps = append(steps, widenStep(id, r.Scope))
	case has(job.CheckFailed) || has(job.CannotCheck) || has(job.NoChecks):
		steps = append(steps, step{"Replace its checks", "sub-agy amend " + id + ` --check "COMMAND"`})
	case r.Trust >= job.MayBuildOn:
		steps = append(steps, step{"Accept, if satisfied", "sub-agy accept " + id + ` "REASON"`})
	}
	return append(steps, feedbackStep("Send feedback", id))
}
