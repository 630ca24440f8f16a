package view

import (
	"cmp"
	"fmt"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
)

const ourChecks = "Checks that sub-agy ran"

// Result prints a round's report: for a review its findings, and for a
// question its answer.
func (v *View) Result(r *reply.Result) error {
	return v.show(resultOf(r), func(p *page) {
		p.outcome(r)
		switch {
		case r.Kind.Reviews() && r.Review != nil:
			p.review(r)
		case r.Mode == job.ReadOnly:
			p.gap()
			p.quote(0, plain.of(r.Response))
		default:
			p.failedTests(r)
			p.testEdits(r.Edits)
			p.asked(r)
			p.changes(r)
			p.checks(ourChecks, r.Checks)
			if r.Review != nil {
				p.review(r)
			}
			p.candidates(r.Candidates)
			p.claims(r)
		}
		p.rounds(r)
		p.next(stepsAfter(r)...)
	})
}

// Answer ends a foreground job. Only the answer or the findings go to stdout,
// so that it can be piped; what we have to add goes to stderr.
func (v *View) Answer(r *reply.Result, streamed bool) error {
	if v.opts.JSON {
		return v.JSON(resultOf(r))
	}
	answer := strings.TrimRight(cleanText(r.Response), " \t\n")
	var err error
	if r.Kind.Reviews() && r.Review != nil {
		err = v.print(v.out, func(p *page) { p.review(r) })
	} else if !streamed && answer != "" {
		err = v.print(v.out, func(p *page) { p.put(plain.of(answer + "\n")) })
	}
	_ = v.print(v.errOut, func(p *page) { // the answer is out, whatever becomes of stderr
		p.started = streamed || answer != "" || r.Review != nil
		p.gap()
		if r.Mode == job.ReadOnly && r.State == job.Done {
			p.warnings(r.Notes)
		} else {
			p.outcome(r)
			p.testEdits(r.Edits)
			p.changes(r)
			p.checks(ourChecks, r.Checks)
		}
		p.next(stepsAfter(r)...)
	})
	return err
}

func (p *page) outcome(r *reply.Result) {
	p.headline(badge(r.State, orZero(r.Verdict)), r.Title,
		r.JobID, r.Agent, fmt.Sprintf("round %d", r.Round), ago(orZero(r.FinishedAt), p.now))
	p.failure(r.Failure)
	p.gap()
	if r.Evidence != "" {
		p.text(plain.of(r.Evidence + "."))
	}
	if r.Accepted != nil {
		p.problems(withoutHints(r.Problems))
	} else {
		p.problems(r.Problems)
	}
	p.decisions(r)
	for _, note := range r.Notes {
		p.hang(dim.of("- "), plain.of(note))
	}
}

func (p *page) problems(problems []job.Problem) {
	for _, problem := range problems {
		mark := yellow.of("? ")
		if problem.Kind.Fails() {
			mark = tick(false)
		}
		p.hang(mark, plain.of(join(": ", spoken(problem.Kind), problem.Detail)))
		p.hang(plain.of("  "), dim.of(problem.Hint))
	}
}

// decisions prints what a person has accepted and amended.
func (p *page) decisions(r *reply.Result) {
	if a := r.Accepted; a != nil {
		p.hang(cyan.of("+ "), plain.of(join(": ", "You accepted commit "+shortSHA(a.Head), a.Reason)))
	}
	for _, a := range r.Amendments {
		if len(a.Changed) > 0 {
			p.hang(dim.of("- "), plain.of("Amended "+ago(a.At, p.now)+": "+strings.Join(a.Changed, ", ")))
		}
	}
}

func (p *page) asked(r *reply.Result) {
	if len(r.Scope)+len(r.Acceptance)+len(r.Constraints) == 0 {
		return
	}
	p.heading("What was asked")
	p.list(dim.of("Scope"), r.Scope)
	p.list(dim.of("Acceptance"), r.Acceptance)
	p.list(dim.of("Constraints"), r.Constraints)
}

// claims prints the agent's report, apart from what we saw for ourselves.
func (p *page) claims(r *reply.Result) {
	report := orZero(r.Report)
	words := cmp.Or(report.Summary, r.Response, r.Summary)
	if r.Kind == job.KindRescue {
		words = cmp.Or(r.Response, words)
	}
	if words == "" && r.Report == nil {
		return
	}
	p.heading("What the agent says (not verified)")
	p.quote(2, plain.of(words))
	if r.Report == nil {
		return
	}
	switch {
	case !report.TestsPassed:
		p.field("Tests", "says they do not pass")
	case r.TestsPassed != nil && !*r.TestsPassed:
		p.hang(label("Tests"), red.of("says they pass, but a check failed"))
	default:
		p.field("Tests", "says they pass")
	}
	p.list(red.of("Blockers"), report.Blockers)
	p.list(dim.of("Tests it ran"), report.TestsRan)
	p.list(dim.of("Acceptance met"), report.AcceptanceMet)
	p.list(dim.of("Decisions"), report.Decisions)
	p.list(dim.of("Risks"), report.Risks)
	p.list(dim.of("Next steps"), report.Followups)
}

func (p *page) rounds(r *reply.Result) {
	p.gap()
	if len(r.Rounds) > 1 {
		p.heading("Rounds")
		for _, round := range r.Rounds {
			lead := fmt.Sprintf("  %d  %-10s  ", round.Number, round.Cause)
			p.line(plain.of(lead), badge(round.State, orZero(round.Verdict)), dim.of(strings.TrimRight("  "+orZero(round.Agent), " ")))
		}
		p.gap()
	}
	p.hang(dim.of("Tokens: "), dim.of(tokenDetail(r.Usage)))
	if r.Worktree != nil && !r.Cleaned {
		p.whole(dim.of("Worktree: "), plain.of(*r.Worktree))
	}
	if r.EventsPath != "" {
		p.whole(dim.of("Events: "), plain.of(r.EventsPath))
	}
}
