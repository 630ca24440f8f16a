package supervisor

import (
	"time"

	"subagy/internal/job"
)

// postDelay gathers a burst of news into one write.
const postDelay = 100 * time.Millisecond

// note changes the job and stores it at once.
func (r *runner) note(change func(*job.Job)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r.job)
	return r.Store.Note(r.job)
}

// post changes the job and stores it soon. It is for news that may be lost.
func (r *runner) post(change func(*job.Job)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r.job)
	if r.due == nil {
		r.due = time.AfterFunc(postDelay, func() {
			_ = r.note(func(*job.Job) { r.due = nil }) // a job that has ended meanwhile is left as it is
		})
	}
}

// tell adds something worth knowing to the round's record and the log.
func (r *runner) tell(notes ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, text := range notes {
		r.round.Notes = append(r.round.Notes, text)
		r.logs.Tell(job.Event{Kind: job.EventNote, Text: text})
	}
}
