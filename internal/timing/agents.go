package timing

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Agents sums up how each agent and model fared. Where one took over from
// another, the job counts for both: as lost by the first.
type Agents struct {
	id      string
	rounds  []job.Round // of the job with that id, last first
	tallies map[job.Worker]*tally
}

type tally struct {
	jobs, first, passed int
	tokens              *job.Usage
}

// Add takes the rounds of each job in turn, from its last to its first. A job whose first never comes is left out.
func (a *Agents) Add(id string, r *job.Round) {
	if id != a.id {
		a.id, a.rounds = id, nil
	}
	if a.rounds = append(a.rounds, *r); r.Number > 1 {
		return
	}
	var worker job.Worker
	var verdicts []job.Verdict
	var tokens *job.Usage
	for _, round := range slices.Backward(a.rounds) {
		if round.Agent != "" && round.Worker != worker {
			a.count(worker, verdicts, tokens)
			worker, verdicts, tokens = round.Worker, nil, nil
		}
		if tokens = tokens.Plus(round.Usage()); round.Judgement.Verdict != "" {
			verdicts = append(verdicts, round.Judgement.Verdict)
		}
	}
	a.count(worker, verdicts, tokens)
}

func (a *Agents) count(worker job.Worker, verdicts []job.Verdict, tokens *job.Usage) {
	if worker.Agent == "" || len(verdicts) == 0 { // a job that was never judged says nothing of its agent
		return
	}
	if a.tallies == nil {
		a.tallies = map[job.Worker]*tally{}
	}
	t := cmp.Or(a.tallies[worker], new(tally))
	a.tallies[worker], t.jobs, t.tokens = t, t.jobs+1, t.tokens.Plus(tokens)
	if verdicts[0] == job.Pass {
		t.first++
	}
	if verdicts[len(verdicts)-1] == job.Pass {
		t.passed++
	}
}

// Summary returns the figures, by name.
func (a *Agents) Summary() []reply.AgentStats {
	stats := []reply.AgentStats{}
	for _, worker := range slices.SortedFunc(maps.Keys(a.tallies), func(a, b job.Worker) int { return strings.Compare(a.Label(), b.Label()) }) {
		t := a.tallies[worker]
		one := reply.AgentStats{
			Agent: worker.Agent, Model: job.OrNull(worker.Model), Jobs: t.jobs,
			PassedFirst: float64(t.first) / float64(t.jobs), Passed: float64(t.passed) / float64(t.jobs),
		}
		if t.tokens != nil && t.passed > 0 {
			one.TokensPerPass = new(t.tokens.Total / int64(t.passed))
		}
		stats = append(stats, one)
	}
	return stats
}
