package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Receipts prints the jobs that were just queued, each with its warnings. The
// JSON is one object unless many.
func (v *View) Receipts(r []reply.Receipt, many bool) error {
	r = slices.Clone(r)
	for i := range r {
		r[i].After, r[i].Warnings = job.OrEmpty(r[i].After), job.OrEmpty(r[i].Warnings)
	}
	return v.show(oneOrMany(r, many), func(p *page) {
		ids := shorten(r, func(r reply.Receipt) string { return r.JobID })
		var queued []string
		for _, one := range r {
			p.gap()
			p.receipt(one, ids)
			if one.State.Active() { // an amended job may have stayed as it was
				queued = append(append(queued, ids.of(one.JobID)), ids.all(one.Resumed)...)
			}
		}
		switch all := watchStep(strings.Join(queued, " ")); {
		case len(queued) == 0:
		case len(queued) == 1:
			p.next(followSteps(queued[0])...)
		case len(all.command)+2 > p.width:
			p.next(watchStep(""))
		default:
			p.next(all)
		}
	})
}

// Warnings gives the receipts' warnings as notices. One that all the jobs have
// is given once, and any other names its job.
func (v *View) Warnings(r []reply.Receipt) {
	for i, one := range r {
		for _, warning := range one.Warnings {
			if slices.ContainsFunc(r, func(other reply.Receipt) bool { return !slices.Contains(other.Warnings, warning) }) {
				v.Notice(`"` + Clean(one.Title) + `": ` + warning)
			} else if i == 0 {
				v.Notice(warning)
			}
		}
	}
}

func (p *page) receipt(r reply.Receipt, ids shortIDs) {
	round := ""
	if r.Round > 1 {
		round = fmt.Sprintf("round %d", r.Round)
	}
	p.headline(badge(r.State, ""), r.Title, r.JobID, round)
	if len(r.After) > 0 {
		p.field("After", job.Few(ids.all(r.After)))
	} else if position := orZero(r.Position); position > 0 {
		p.field("Now", inLine(position))
	}
	if r.Amended != nil {
		p.field("Amended", cmp.Or(strings.Join(r.Amended, ", "), "nothing"))
	}
	p.resumed(r.Resumed)
	p.path("Branch", orZero(r.Branch))
	p.warnings(r.Warnings)
}

// DryRuns prints plans as they were understood. The JSON is one object unless many.
func (v *View) DryRuns(d []reply.DryRun, many bool) error {
	d = slices.Clone(d)
	for i := range d {
		plan := &d[i].Plan
		for _, list := range []*[]string{&d[i].Warnings, &d[i].RepoChecks, &plan.Scope, &plan.Acceptance, &plan.Constraints, &plan.Checks, &plan.Proof, &plan.After} {
			*list = job.OrEmpty(*list)
		}
	}
	return v.show(oneOrMany(d, many), func(p *page) {
		for _, one := range d {
			p.plan(one.Plan, one.RepoChecks)
			p.gap()
			p.warnings(one.Warnings)
		}
		p.gap()
		p.text(dim.of("Nothing was started. To start, run the same command without --dry-run."))
	})
}

func (p *page) plan(plan job.Plan, repoChecks []string) {
	p.heading(Clean(plan.Title))
	p.field("Agent", plan.Agent)
	p.field("Model", plan.Model)
	p.field("Effort", plan.Effort)
	p.field("Timeout", plan.Timeout)
	p.field("Reviewer", plan.Reviewer)
	p.field("Escalate", strings.Join(plan.Escalate, ", "))
	if plan.BestOf > 1 {
		p.field("Best of", strconv.Itoa(plan.BestOf))
	}
	p.list(dim.of("After"), slices.Concat(plan.After, plan.DependsOn))
	p.list(dim.of("Scope"), plan.Scope)
	p.list(dim.of("Acceptance"), plan.Acceptance)
	p.list(dim.of("Constraints"), plan.Constraints)
	p.list(dim.of("Checks"), plan.Checks)
	p.list(dim.of("The repository's checks"), repoChecks)
	p.list(dim.of("Proof"), plan.Proof)
	if plan.ProofWaived {
		p.field("Proof", "none")
	}
	p.list(dim.of("Changes tests"), plan.ChangesTests)
	p.gap()
	p.quote(2, plain.of(join("\n\n", strings.TrimSpace(plan.Context), plan.Body)))
}
