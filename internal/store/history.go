package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"time"

	"subagy/internal/job"
)

// RoundFilter picks finished rounds of a project.
type RoundFilter struct {
	Project string
	Kind    job.Kind  // "" is any
	Since   time.Time // their jobs ended no earlier
	Last    int       // 0 is all
}

// EachTimed calls each with the rounds that h picks, newest job first. They
// hold only what timing needs, and name a worker only where that is to be credited
// with the outcome: not in a job that is active, or whose candidates did the work.
// each must not use the store.
func (s *Store) EachTimed(h RoundFilter, each func(id string, kind job.Kind, r *job.Round)) error {
	limit := h.Last
	if limit == 0 {
		limit = -1
	}
	_, err := all(s, func(rows *sql.Rows) (none struct{}, err error) {
		var id, kind, agent string
		var credited bool
		var text sql.RawBytes
		var r struct {
			Number     int
			QueuedAt   time.Time `json:"queued_at"`
			FinishedAt time.Time `json:"finished_at"`
			Timing     job.Timing
			job.Worker
			Attempts   int
			OtherUsage *job.Usage `json:"other_usage"`
			Judgement  struct{ Verdict job.Verdict }
			Answer     struct {
				Usage  *job.Usage
				Models []string
			}
		}
		if err := rows.Scan(&id, &kind, &agent, &credited, &text); err != nil {
			return none, err
		}
		if json.Unmarshal(text, &r) == nil { // a damaged round has no timing
			if r.Agent = cmp.Or(r.Agent, agent); !credited || r.Attempts == 0 { // version 0.2 named the agent in the job alone
				r.Worker = job.Worker{}
			}
			each(id, job.Kind(kind), &job.Round{
				Number: r.Number, QueuedAt: r.QueuedAt, FinishedAt: r.FinishedAt, Timing: r.Timing,
				Worker: r.Worker, OtherUsage: r.OtherUsage, Judgement: job.Judgement{Verdict: r.Judgement.Verdict},
				Answer: job.Answer{Usage: r.Answer.Usage, Models: r.Answer.Models},
			})
		}
		return none, nil
	}, `SELECT id, kind, agent, finished_at > 0 AND instr(work, '"candidates":[') = 0, rounds.round FROM jobs INDEXED BY jobs_by_project JOIN rounds ON job = seq
		WHERE project = ?1 AND ?2 IN ('', kind) AND (finished_at = 0 OR finished_at >= ?3) AND (finished_at > 0 OR number < jobs.round)
		ORDER BY seq DESC, number DESC LIMIT ?4`, h.Project, h.Kind, micros(h.Since), limit)
	return err
}
