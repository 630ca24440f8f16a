package view

import (
	"cmp"
	"fmt"

	"subagy/internal/job"
	"subagy/internal/reply"
)

const demoAgent = "The agent is a script, not a model. The queue, worktrees, sandbox and checks are real."

// DemoIntro says what the demo is, before its jobs have ended.
func (v *View) DemoIntro() {
	if !v.opts.JSON {
		_ = v.print(v.out, func(p *page) { // Demo reports a stream that fails
			p.text(dim.of("Four jobs at once. " + demoAgent))
			p.endLine()
		})
	}
}

// Demo tells each job's story, given the result of each of its rounds.
func (v *View) Demo(stories [][]*reply.Result) error {
	shape := struct {
		Note string          `json:"note"`
		Jobs []*reply.Result `json:"jobs"`
	}{Note: demoAgent}
	for _, rounds := range stories {
		shape.Jobs = append(shape.Jobs, rounds[len(rounds)-1])
	}
	return v.show(shape, func(p *page) {
		for _, rounds := range stories {
			last := rounds[len(rounds)-1]
			p.gap()
			mark := tick(last.Trust == job.MayLand)
			if orZero(last.Verdict) == job.Unverified {
				mark = yellow.of("? ")
			}
			p.line(mark, bold.of(last.Title), plain.of(": "+cmp.Or(string(orZero(last.Verdict)), string(last.State))))
			for i, r := range rounds {
				p.demoRound(r, i > 0 && orZero(r.Head) == orZero(rounds[i-1].Head))
			}
		}
		p.next(step{"Check your own setup", "sub-agy doctor"}, runStep)
	})
}

func (p *page) demoRound(r *reply.Result, unchanged bool) {
	lead := dim.of(fmt.Sprintf("  round %d  ", r.Round))
	under := plain.of(spaces(columns(lead.text)))
	switch {
	case r.Failure != nil:
		p.hang(lead, red.of(r.Failure.Message))
		return
	case unchanged:
		p.hang(lead, red.of("asked to repair it, the agent changed nothing"))
		return
	}
	p.hang(lead, plain.of(`it says: "`+r.Summary+`"`))
	for _, problem := range r.Problems {
		if problem.Kind == job.Unproven {
			p.hang(under, yellow.of("we see:  "+r.Evidence+", but nothing fails without the change"))
		} else {
			p.hang(under, red.of("we see:  "+problem.Detail))
		}
	}
	if len(r.Problems) == 0 {
		p.hang(under, green.of("we see:  "+r.Evidence))
	}
}
