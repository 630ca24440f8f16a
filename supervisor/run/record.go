package run

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/store"
)

// postDelay gathers a burst of news into one write.
const postDelay = 100 * time.Millisecond

// record is the job and its rounds, kept in step with the store and the logs.
type record struct {
	store *store.Store
	logs  *journal.Journal

	mu    sync.Mutex // guards changes to job, and to the round's notes
	job   *job.Job
	past  []job.Round
	round *job.Round
	due   *time.Timer // to store what post changed
}

func (r *record) history() History { return append(slices.Clip(r.past), *r.round) }

// write changes the job and stores it at once.
func (r *record) write(change func(*job.Job)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r.job)
	return r.store.Note(r.job)
}

// writeRound is write for a fact of the current round, which a crash must not lose.
func (r *record) writeRound(change func(*job.Job, *job.Round)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r.job, r.round)
	return r.store.Note(r.job, r.round)
}

// post changes the job and stores it soon. It is for news that may be lost.
func (r *record) post(change func(*job.Job)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r.job)
	if r.due == nil {
		r.due = time.AfterFunc(postDelay, func() {
			_ = r.write(func(*job.Job) { r.due = nil }) // a job that has ended by now is left as it is
		})
	}
}

// show posts what the job is doing now.
func (r *record) show(phase job.Phase, activity string) {
	r.post(func(j *job.Job) {
		j.Progress.Phase, j.Progress.Activity, j.Progress.Behind = phase, job.Clip(activity, job.NewsRunes), ""
		j.Progress.LastEventAt = time.Now().UTC()
	})
}

// Update changes the job's work and stores it at once.
func (r *record) Update(change func(*job.Work)) error {
	return r.write(func(j *job.Job) { change(&j.Work) })
}

// Note adds something worth knowing to the round's record and the log.
func (r *record) Note(texts ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, text := range texts {
		r.round.Notes = append(r.round.Notes, text)
		r.logs.Tell(job.Event{Kind: job.EventNote, Text: text})
	}
}

// advance stores the current round, which has ended, and makes next the current one.
func (r *record) advance(next *job.Round) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.job.Round, r.job.Progress.Phase, r.job.Progress.Checks, r.job.Progress.Summary = next.Number, job.Working, nil, ""
	if err := r.store.Note(r.job, r.round, next); err != nil {
		r.job.Round = r.round.Number
		return fmt.Errorf("record round %d: %w", r.round.Number, err)
	}
	r.past, r.round = append(r.past, *r.round), next
	r.logs.Round(next)
	return nil
}
