package view

import (
	"fmt"
	"slices"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Landing prints the commits that `land` made, or why it moved nothing.
func (v *View) Landing(l *reply.Landing) error {
	return v.show(l, func(p *page) {
		switch {
		case l.Refused != nil:
			p.heading("Nothing has landed")
			p.held(*l.Refused)
		case len(l.Jobs) == 0:
			p.text(plain.of("No job is waiting to land on " + l.Branch + "."))
		case l.DryRun:
			p.heading(fmt.Sprintf("%s would land on %s", count(len(l.Jobs), "job"), Clean(l.Branch)))
		default:
			p.heading(fmt.Sprintf("%s landed on %s", count(len(l.Jobs), "job"), Clean(l.Branch)))
		}
		for _, one := range l.Jobs {
			p.line(dim.of("  "+shortSHA(one.Commit)+"  "), bold.of(alone.of(one.JobID)), plain.of("  "+one.Title))
		}
		p.combined(l.Combined)
		if len(l.Skipped) > 0 {
			p.heading("Left out")
		}
		for _, skipped := range l.Skipped {
			p.held(skipped)
		}
		if l.Head != nil {
			p.next(step{"Push", l.Commands[0]}, step{"Open a pull request", l.Commands[1]}, step{"Tidy up", "sub-agy cleanup --merged --delete-branch"})
		}
	})
}

func (p *page) held(h reply.Refusal) {
	p.hang(plain.of("  "), plain.of(join(": ", alone.of(orZero(h.JobID)), h.Reason)))
	p.whole(dim.of("    Next: "), cyan.of(h.Next))
}

// combined prints how several jobs fared together, if they were checked.
func (p *page) combined(c *reply.Combined) {
	if c == nil {
		return
	}
	p.checks("Checks on them together", c.Checks)
	p.problems(withoutHints(c.Problems)) // they speak of one job
}

// withoutHints is for problems that their advice no longer fits.
func withoutHints(problems []job.Problem) []job.Problem {
	problems = slices.Clone(problems)
	for i := range problems {
		problems[i].Hint = ""
	}
	return problems
}

// Accepted prints what a person has given their word on.
func (v *View) Accepted(a *reply.Accepted) error {
	return v.show(a, func(p *page) {
		p.headline(acceptedBadge, a.Title, a.JobID, "commit "+shortSHA(a.Accepted.Head))
		p.gap()
		p.problems(withoutHints(a.Problems))
		p.resumed(a.Resumed)
		p.warnings(a.Warnings)
		if len(a.Resumed) > 0 {
			p.next(watchStep(""), landStep(""))
		} else if a.HasBranch {
			p.next(landStep(""))
		}
	})
}

// resumed names the jobs that had stopped for another, and are back in line.
func (p *page) resumed(ids []string) { p.field("Resumed", job.Few(alone.all(ids))) }
