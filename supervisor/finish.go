package supervisor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/reply"
	"subagy/queue"
)

// finish records how the job's life ended.
func (r *runner) finish(ended error) (*reply.Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	round, retry := r.round, "sub-agy retry "+r.job.ID
	round.State = job.Errored
	failure, explained := errors.AsType[*job.Failure](ended)
	refusal, hinted := errors.AsType[*job.Error](ended)
	switch {
	case ended == nil:
		round.State = job.Done
	case errors.Is(ended, errCancelled):
		round.State = job.Cancelled
	case errors.Is(ended, errTerminated):
		round.State, round.Failure = job.Interrupted, interruption(r.job, ended.Error())
	case errors.Is(ended, queue.ErrTimeout):
		round.Failure = &job.Failure{
			Reason: job.QueueTimeout, Message: fmt.Sprintf("no slot came free within %s", r.config.QueueTimeout),
			Hint: "Raise queue_timeout or max_concurrent in your config, then: " + retry,
		}
	case explained:
		round.Failure = failure
	case hinted && refusal.Hint != "":
		round.Failure = &job.Failure{Reason: job.Crashed, Message: ended.Error(), Hint: refusal.Hint + " Then: " + retry}
	default:
		round.Failure = &job.Failure{Reason: job.Crashed, Message: ended.Error(), Hint: "Mend that, then: " + retry}
	}
	if round.State != job.Done {
		round.Judgement.Verdict = ""
	}
	round.Timing = r.watch.Timing()
	return r.record(r.job, r.spec, append(slices.Clip(r.past), *round), r.logs)
}

func interruption(j *job.Job, why string) *job.Failure {
	return &job.Failure{Reason: job.Crashed, Message: why, Hint: "The work so far is kept. Go on from it: sub-agy retry " + j.ID}
}

// record makes the last of rounds, whose State is set, the job's final one.
func (s *Service) record(j *job.Job, spec *job.Spec, rounds []job.Round, logs *journal.Journal) (*reply.Result, error) {
	ctx, last := context.Background(), &rounds[len(rounds)-1]
	last.FinishedAt = time.Now().UTC()
	last.Answer.Conversation = cmp.Or(last.Answer.Conversation, j.Work.Conversation)
	if last.Head == "" && j.Work.Head != "" { // it ended before any save, so the job stands where it stood
		last.Base, last.Head = j.Work.Base, j.Work.Head
		_, _ = describe(ctx, s.repo(j), last) // the repository may be what is missing
	}
	j.State, j.FinishedAt, j.Harvested = last.State, last.FinishedAt, last.State == job.Cancelled

	result := s.result(ctx, j, spec, rounds)
	j.Progress = job.Progress{
		Summary: job.Clip(cmp.Or(result.Summary, j.Progress.Summary), summaryRunes), AgentStatus: last.Answer.Status,
		Usage: result.Usage, Checks: j.Progress.Checks, LastEventAt: j.Progress.LastEventAt,
		Verdict: last.Judgement.Verdict, Failure: last.Failure,
	}
	for _, problem := range last.Judgement.Problems {
		j.Progress.Problems = append(j.Progress.Problems, problem.Kind)
	}
	j.Progress.Problems = slices.Compact(j.Progress.Problems)

	if text, err := json.Marshal(result); err == nil {
		_ = os.WriteFile(s.Home.Job(j.ID).Result(), append(text, '\n'), 0o600) // a convenience; the store is the record
	}
	if logs != nil {
		logs.Tell(job.Event{Kind: job.EventEnd, Text: outcome(j), Failed: !j.Good()})
	}
	return result, s.Store.Finish(j, last)
}
