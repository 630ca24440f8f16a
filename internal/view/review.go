package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// review prints the reviewer's findings as its own words, worst first.
func (p *page) review(r *reply.Result) {
	review := r.Review
	if r.Kind.Reviews() {
		p.heading(join(" of ", "Review by "+cmp.Or(r.Agent, "the agent"), review.Target) + ", in its own words")
	} else {
		p.heading("The review, in the reviewer's own words")
	}
	verdict := yellow.of("! " + strings.ReplaceAll(review.Verdict, "-", " "))
	if review.Verdict == job.Approve {
		verdict = green.of("approve")
	}
	p.line(verdict, plain.of(", "+count(len(review.Findings), "finding")))
	p.quote(0, plain.of(review.Summary))

	findings := slices.Clone(review.Findings)
	slices.SortStableFunc(findings, func(a, b job.Finding) int {
		return cmp.Compare(slices.Index(job.Severities, a.Severity), slices.Index(job.Severities, b.Severity))
	})
	for i, f := range findings {
		p.gap()
		if i == 0 || f.Severity != findings[i-1].Severity {
			p.line(severityStyle(f.Severity).of(strings.ToUpper(f.Severity)))
		}
		p.finding(i+1, f)
	}
	p.criteria(review.Criteria)
	if len(review.NextSteps) > 0 {
		p.heading("It suggests")
	}
	for _, suggestion := range review.NextSteps {
		p.hang(dim.of("  - "), plain.of(Clean(suggestion)))
	}
	if len(review.Skipped) > 0 {
		p.heading("Not reviewed")
	}
	for _, skipped := range review.Skipped {
		p.hang(yellow.of("  ! "), plain.of(Clean(skipped.File)+": "+Clean(skipped.Reason)))
	}
}

func (p *page) finding(number int, f job.Finding) {
	lead := fmt.Sprintf("  %d. ", number)
	under := plain.of(spaces(len(lead)))
	p.hang(plain.of(lead), bold.of(Clean(f.Title)))
	where := fmt.Sprintf("%s:%d", Clean(f.File), f.LineStart)
	if f.LineEnd > f.LineStart {
		where += fmt.Sprintf("-%d", f.LineEnd)
	}
	p.hang(under, cyan.of(fmt.Sprintf("%s (%.0f%% sure)", where, f.Confidence*100)))
	if !f.LocationOK {
		p.hang(under, yellow.of("! sub-agy found no such location"))
	}
	p.quote(len(lead), plain.of(f.Body))
	if f.Recommendation != "" {
		p.quote(len(lead), plain.of("Fix: "+f.Recommendation))
	}
}

func severityStyle(severity string) style {
	switch severity {
	case "critical", "high":
		return bold + ";" + red
	case "medium":
		return bold + ";" + yellow
	}
	return bold
}

// NothingToReview says that a target is empty, so that no job was made.
func (v *View) NothingToReview(target string) error {
	shape := struct {
		JobID   *string     `json:"job_id"`
		Summary string      `json:"summary"`
		Review  *job.Review `json:"review"`
	}{Summary: "There is nothing to review in " + target + "."}
	return v.show(shape, func(p *page) { p.text(plain.of(shape.Summary)) })
}
