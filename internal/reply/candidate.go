package reply

import "subagy/internal/job"

// Candidate is one of the tries of a job with best_of.
type Candidate struct {
	Number   int          `json:"number"`
	JobID    string       `json:"job_id"`
	Agent    string       `json:"agent"`
	Model    *string      `json:"model"`
	State    job.State    `json:"state"`
	Verdict  *job.Verdict `json:"verdict"`
	Branch   string       `json:"branch"`
	Problems []job.Flaw   `json:"problems"`
	Repairs  int          `json:"repairs"`
	Lines    int          `json:"lines_changed"`
	Tokens   *Tokens      `json:"tokens"`
	Reason   *string      `json:"reason"` // why it ranks above the next

	score job.Score
}

// NewCandidate describes a job that is a candidate.
func NewCandidate(j *job.Job, rounds []job.Round) Candidate {
	score, last := job.ScoreOf(rounds), &rounds[len(rounds)-1]
	return Candidate{
		Number: j.Work.Number, JobID: j.ID, Agent: j.Agent, Model: job.OrNull(last.Model), State: j.State, Verdict: job.OrNull(score.Verdict), Branch: j.Work.Branch,
		Problems: job.OrEmpty(last.Judgement.Flaws()), Repairs: score.Repairs, Lines: score.Lines, Tokens: tokensOf(j.Progress.Usage), score: score,
	}
}

// Explain gives each candidate its reason, if they are ranked.
func Explain(candidates []Candidate, ranked bool) []Candidate {
	for i := 0; ranked && i+1 < len(candidates); i++ {
		_, reason := candidates[i].score.Compare(candidates[i+1].score)
		candidates[i].Reason = &reason
	}
	return job.OrEmpty(candidates)
}
