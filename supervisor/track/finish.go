package track

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"subagy/acceptance/review"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/reply"
	"subagy/internal/store"
	"subagy/supervisor/workspace"
)

// Finish makes the last of rounds, whose State is set, the job's final one.
func (t *Tracker) Finish(j *job.Job, spec *job.Spec, rounds []job.Round, logs *journal.Journal) (*reply.Result, error) {
	ctx, last := context.Background(), &rounds[len(rounds)-1]
	last.FinishedAt = time.Now().UTC()
	conversation := j.Work.Conversation
	last.Answer.Conversation = cmp.Or(last.Answer.Conversation, conversation.ID)
	if last.Head == "" && j.Work.Head != "" { // it ended before any save, so the job stands where it stood
		last.Base, last.Head = j.Work.Base, j.Work.Head
		_, _ = workspace.Compare(ctx, t.Repo(j), last.Base, last.Head).WaitInto(last) // the repository may be what is missing
	}
	if last.State != job.Done {
		last.Judgement.Verdict = ""
	}
	if last.Failure != nil || last.Judgement.Verdict == job.Fail {
		if full := t.fullDisk(j); full != nil && last.Failure != nil {
			last.Failure = full
		} else if full != nil {
			last.Notes = append(last.Notes, "This may be because "+full.Message+". "+full.Hint)
		}
	}
	j.State, j.FinishedAt, j.Harvested = last.State, last.FinishedAt, last.State == job.Cancelled || j.Parent != ""
	said := j.Progress.Summary
	j.Progress = job.Progress{AgentStatus: last.Answer.Status, Checks: j.Progress.Checks, LastEventAt: j.Progress.LastEventAt, Failure: last.Failure}
	j.Progress.SetVerdict(last)

	result := t.writeResult(ctx, j, spec, rounds)
	j.Progress.Summary, j.Progress.Usage = job.Clip(cmp.Or(result.Summary, said), job.NewsRunes), result.Usage
	if logs != nil {
		logs.Tell(job.Event{Kind: job.EventEnd, Text: j.Outcome(), Failed: j.Trust() < job.Succeeded})
	}
	err := t.Store.Finish(j, last)
	if err != nil && !errors.Is(err, store.ErrMoved) && t.Home.FreeReserve() {
		err = t.Store.Finish(j, last)
	}
	return result, err
}

// writeResult keeps a copy of the result in the job's folder, for scripts. The store is the record.
func (t *Tracker) writeResult(ctx context.Context, j *job.Job, spec *job.Spec, rounds []job.Round) *reply.Result {
	result := t.result(ctx, j, spec, rounds)
	if text, err := json.Marshal(result); err == nil {
		_ = os.WriteFile(t.Home.Job(j.ID).Result(), append(text, '\n'), 0o600)
	}
	return result
}

// Revise lets change alter how the last round of a job that is done was judged,
// and report whether it did. If so, the jobs that build on it hear of that.
func (t *Tracker) Revise(ctx context.Context, id string, change func(*job.Job, *job.Round) (bool, error)) error {
	revised := false
	err := t.Guarded(id, func(j *job.Job) error {
		spec, err := t.Store.Spec(id)
		if err != nil {
			return err
		}
		rounds, err := t.Store.Rounds(id)
		if err != nil {
			return err
		}
		last := &rounds[len(rounds)-1]
		if revised, err = change(j, last); err != nil || !revised {
			return err
		}
		j.Progress.SetVerdict(last)
		t.writeResult(ctx, j, spec, rounds)
		return t.Store.Revise(j, last)
	})
	if err != nil || !revised {
		return err
	}
	return t.PassOn(ctx, id)
}

// ApplyReview lets a review of a job, which the round last has given, count in that job's verdict.
func (t *Tracker) ApplyReview(ctx context.Context, spec *job.Spec, last *job.Round) error {
	if spec.Review == nil || spec.Review.Work == nil || last.Review == nil {
		return nil
	}
	work := spec.Review.Work
	err := t.Revise(ctx, work.Job, func(reviewed *job.Job, round *job.Round) (bool, error) {
		asked, err := t.Store.Spec(work.Job)
		if err != nil || reviewed.State != job.Done || round.Head != work.Head || !slices.Equal(work.Criteria, review.Criteria(asked.Plan)) {
			return false, err // the job has moved on
		}
		if !review.Complete(last.Review, work.Criteria) && round.Review != nil && review.Reaches(last.Review, "high") == 0 {
			return false, nil // it adds nothing, and cannot overrule the review that is there
		}
		round.Review = last.Review
		review.Apply(&round.Judgement, last.Review, work.Job, work.Criteria, asked.Reviewer.Agent != "")
		return true, nil
	})
	if errors.Is(err, store.ErrNoJob) {
		return nil
	}
	return err
}
