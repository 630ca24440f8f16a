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

// relocate follows a repository that was moved, and claimed from its new
// place, since the job was loaded.
func (r *runner) relocate() error {
	if exists(r.job.Project) {
		return nil
	}
	stored, err := r.Store.Job(r.job.ID)
	if err != nil {
		return err
	}
	if !exists(stored.Project) {
		return &job.Failure{
			Reason: job.Crashed, Message: "the project is no longer at " + stored.Root,
			Hint: "What the agent did is still in its worktree. Go to where the project is now, and run: sub-agy retry " + r.job.ID,
		}
	}
	r.post(func(j *job.Job) { j.Project, j.Root, j.Dir = stored.Project, stored.Root, stored.Dir })
	if r.space != nil {
		if r.lab != nil {
			_ = r.lab.Wait() // it is replaced, since it looks to the old place
			r.lab = nil
		}
		r.space.point(r.repo(r.job), r.job, r.spec)
	}
	return nil
}
