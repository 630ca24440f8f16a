package view

import (
	"fmt"
	"strconv"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// agentStats prints how each agent and model has fared.
func (p *page) agentStats(agents []reply.AgentStats) {
	if len(agents) == 0 {
		return
	}
	p.heading("Jobs that passed")
	cols := []column{
		{title: "AGENT", flex: true},
		{title: "JOBS", right: true, spare: 1},
		{title: "AT ONCE", right: true},
		{title: "IN THE END", right: true},
		{title: "TOKENS EACH", right: true, spare: 2},
	}
	newTable(p, cols, agents, func(a reply.AgentStats, row []span) []span {
		tokens := "-"
		if a.TokensPerPass != nil {
			tokens = tokenCount(&job.Usage{Total: *a.TokensPerPass})
		}
		return append(row, plain.of(join(":", a.Agent, orZero(a.Model))), dim.of(strconv.Itoa(a.Jobs)),
			plain.of(percent(a.PassedFirst*100)), plain.of(percent(a.Passed*100)), plain.of(tokens))
	}).all(agents)
}

// candidates prints a job's tries, best first, and why the first won.
func (p *page) candidates(all []reply.Candidate) {
	if len(all) == 0 {
		return
	}
	p.heading("Candidates")
	cols := []column{
		{title: "#"},
		{title: "ID"},
		{title: "STATE"},
		{title: "AGENT", flex: true},
		{title: "REPAIRS", right: true, spare: 2},
		{title: "LINES", right: true, spare: 1},
		{title: "TOKENS", right: true, spare: 3},
	}
	newTable(p, cols, all, func(c reply.Candidate, row []span) []span {
		tokens := ""
		if c.Tokens != nil {
			tokens = tokenCount(&job.Usage{Total: c.Tokens.Total})
		}
		return append(row, dim.of(strconv.Itoa(c.Number)), bold.of(alone.of(c.JobID)), badge(c.State, orZero(c.Verdict)),
			plain.of(join(":", c.Agent, orZero(c.Model))), plain.of(strconv.Itoa(c.Repairs)), plain.of(strconv.Itoa(c.Lines)), plain.of(tokens))
	}).all(all)
	if reason := all[0].Reason; reason != nil {
		p.text(plain.of(fmt.Sprintf("Candidate %d won, for %s. `sub-agy diff ID` shows another's work.", all[0].Number, *reason)))
	}
}

// criteria prints the reviewer's word on each.
func (p *page) criteria(all []job.Criterion) {
	if len(all) > 0 {
		p.heading("Criteria, as the reviewer sees them")
	}
	for _, c := range all {
		word := red.of("  unmet  ")
		if c.Met {
			word = green.of("  met    ")
		}
		p.hang(word, plain.of(fmt.Sprintf("%d. %s", c.Number, Clean(c.Text))))
		where := Clean(c.File)
		if c.Line > 0 {
			where += ":" + strconv.Itoa(c.Line)
		}
		p.quote(columns(word.text), dim.of(join(": ", where, c.Evidence)))
	}
}
