package view

import (
	"cmp"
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

func feedbackStep(purpose, id string) step {
	return step{purpose, "sub-agy feedback " + id + ` "MESSAGE"`}
}

func followSteps(id string) []step {
	return []step{{"Follow along", "sub-agy tail " + id}, watchStep(id)}
}

// stepsAfter suggests what to do about a result. It offers a merge only for
// finished work on a branch of its own that did not fail and would go in cleanly.
func stepsAfter(r *reply.Result) []step {
	id, merge, verdict := alone.of(r.JobID), orZero(r.Merge), orZero(r.Verdict)
	var steps []step
	if r.FileCount > 0 {
		steps = append(steps, step{"See the changes", "sub-agy diff " + id})
	}
	switch {
	case r.State != job.Done:
		return append(steps, step{"Read the log", "sub-agy tail " + id}, retryStep(id))
	case r.Mode == job.ReadOnly:
		return []step{feedbackStep("Follow up", id)}
	case r.Mode != job.InWorktree || r.Branch == nil || r.FileCount == 0:
	case merge.Merged:
		return []step{{"Tidy up", "sub-agy cleanup " + id}}
	case r.Merge != nil && !merge.Clean:
		steps = append(steps, syncStep(id))
	case verdict == job.Pass:
		steps = append(steps, step{"Merge", mergeCommand(r)})
	case verdict == job.Unverified && !slices.ContainsFunc(r.Problems, isBlocked):
		steps = append(steps, step{"Merge if satisfied", mergeCommand(r)})
	}
	return append(steps, feedbackStep("Send feedback", id))
}

func isBlocked(p job.Problem) bool { return p.Kind == job.Blocked }

// mergeCommand names the commit itself when nothing is known of the branch,
// which may have moved on since this round or been deleted.
func mergeCommand(r *reply.Result) string {
	if r.Merge == nil || r.Moved {
		return "git merge " + cmp.Or(shortSHA(orZero(r.Head)), *r.Branch)
	}
	return "git merge " + *r.Branch
}
