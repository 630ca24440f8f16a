package review

import (
	"fmt"
	"slices"

	"subagy/internal/job"
)

// Limits on what a review adds to a verdict, and so to a prompt.
const objectionLimit, mostObjections = 1500, 30

// objections words what in a review, which may be nil, makes work fail: unmet criteria, and high or critical findings.
func objections(r *job.Review) (all []string) {
	if r == nil {
		return nil
	}
	for _, c := range r.Criteria {
		if !c.Met {
			all = append(all, fmt.Sprintf("the reviewer finds criterion %d (%s) unmet: %s%s", c.Number, job.Clip(c.Text, 300), c.Evidence, place(c.File, c.Line)))
		}
	}
	for _, f := range r.Findings {
		if rank(f.Severity) <= rank("high") {
			text := fmt.Sprintf("the reviewer finds a %s fault%s: %s. %s It suggests: %s", f.Severity, place(f.File, f.LineStart), f.Title, f.Body, f.Recommendation)
			all = append(all, job.Clip(text, objectionLimit))
		}
	}
	return all[:min(len(all), mostObjections)]
}

func place(file string, line int) string {
	switch {
	case file == "":
		return ""
	case line == 0:
		return " (" + file + ")"
	}
	return fmt.Sprintf(" (%s:%d)", file, line)
}

// Apply puts a review's objections into the judgement of the job with this id, in
// place of an earlier one's. If the job needs a review, only a complete one will do.
func Apply(judged *job.Judgement, r *job.Review, id string, criteria []job.Criterion, needed bool) {
	var problems []job.Problem
	for _, objection := range objections(r) {
		problems = append(problems, job.Problem{Kind: job.Unmet, Detail: objection})
	}
	if err := Unanswered(r, criteria); needed && err != nil {
		problems = append(problems, Unreviewed(id, err.Error()))
	} else if unread := Unread(r.Skipped); needed && len(unread) > 0 {
		problems = append(problems, Unreviewed(id, "it was not shown "+job.Few(unread)))
	}
	judged.Revise(func(p job.Problem) bool { return p.Kind == job.Unmet || p.Kind == job.Unreviewed }, problems...)
}

// Unreviewed is the problem of a job whose reviewer gave no usable answer.
func Unreviewed(id, why string) job.Problem {
	return job.Problem{
		Kind: job.Unreviewed, ForUser: true, Detail: "the reviewer gave no usable answer: " + job.Clip(why, 500),
		Hint: "To have it reviewed again: sub-agy verify " + id,
	}
}

// evidence words what our own checks showed, leaving out all that came from the worker or a reviewer.
func evidence(judged *job.Judgement) (lines []string) {
	for _, check := range judged.Checks {
		lines = append(lines, fmt.Sprintf("`%s` exited %d", job.Clip(check.Command, 200), check.ExitCode))
	}
	if line := judged.Evidence(); line != "" {
		lines = append(lines, line)
	}
	for _, p := range judged.Problems {
		if !slices.Contains([]job.Flaw{job.Unmet, job.Unreviewed, job.Blocked, job.BadReport, job.NoChanges}, p.Kind) {
			lines = append(lines, string(p.Kind)+": "+job.Clip(p.Detail, 500))
		}
	}
	return lines
}
