package supervisor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"subagy/internal/agent"
	"subagy/internal/job"
)

// maxHolds ends a round whose quota keeps running out.
const maxHolds = 5

// maxNarration is how many characters of a writing agent's words are stored. The logs keep more.
const maxNarration = 64 << 10

// converse gets one answer from the agent into the round. It goes on through
// passing faults, a forgotten conversation and a spent quota.
func (r *runner) converse(ctx context.Context, brief agent.Brief, schema []byte) error {
	if err := r.waiter.AwaitLaunch(ctx); err != nil {
		return err
	}
	retries, holds, restarted := 0, 0, false
	for {
		brief.Known = r.job.Work.Conversation != "" && r.job.Work.Briefed
		outcome, err := r.attempt(ctx, agent.Prompt(brief), schema)
		failure := outcome.Failure
		switch {
		case err != nil:
			return err
		case outcome.Lost && !restarted:
			restarted = true
			r.tell("The agent no longer knew the conversation, so it was given the whole task again in a new one.")
			err = r.forgetConversation()
		case failure == nil:
			return nil
		case r.worthHolding(failure) && holds < maxHolds:
			holds++
			err = r.hold(ctx, *failure.ResetsAt)
			brief.Resumed = true
		case outcome.Retryable && retries < r.config.MaxRetries && !r.impatient(failure):
			retries++
			r.tell(fmt.Sprintf("Attempt %d failed (%s), so the agent was asked to go on.", r.round.Attempts, failure.Reason))
			brief.Resumed = true
		default:
			return failure
		}
		if err != nil {
			return err
		}
		r.watch.Discard()
	}
}

func (r *runner) forgetConversation() error {
	return r.note(func(j *job.Job) {
		j.Work.Conversation, j.Work.Briefed, j.Work.Spent, j.Work.Memo = "", false, job.Usage{}, ""
	})
}

// impatient reports whether someone is waiting who has already waited as long as they meant to.
func (r *runner) impatient(f *job.Failure) bool {
	return r.handover.Foreground && f.Reason == job.Timeout
}

func (r *runner) worthHolding(f *job.Failure) bool {
	return f.Reason == job.QuotaSpent && f.ResetsAt != nil && !r.handover.Foreground &&
		r.config.QuotaWait > 0 && time.Until(*f.ResetsAt) <= r.config.QuotaWait
}

// hold saves the work so far and gives up the slot until a quota resets.
func (r *runner) hold(ctx context.Context, until time.Time) error {
	r.watch.Discard()
	if r.job.Mode != job.ReadOnly {
		if err := r.save(ctx); err != nil {
			return err
		}
	}
	r.tell("The quota ran out, so the job was held until " + until.UTC().Format(time.RFC3339) + ".")
	err := r.waiter.Pause(ctx, until)
	r.watch.Lap(job.SegQueue, time.Now())
	if err == nil {
		err = r.waiter.AwaitLaunch(ctx)
	}
	if r.job.Mode == job.InPlace { // others had the folder meanwhile, however the hold ended
		if err := r.catchUpInPlace(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	return err
}

// take adds an attempt's answer to the round's.
func (r *runner) take(answer job.Answer, lasted time.Duration) {
	sofar := r.round.Answer
	answer.Usage = sofar.Usage.Plus(answer.Usage)
	answer.Turns += sofar.Turns
	answer.Seconds = (time.Duration(sofar.Seconds*float64(time.Second)) + lasted).Round(time.Millisecond).Seconds()
	answer.Conversation = r.job.Work.Conversation
	for _, model := range sofar.Models {
		if !slices.Contains(answer.Models, model) {
			answer.Models = append(answer.Models, model)
		}
	}
	if answer.Text == "" && answer.Structured == nil {
		answer.Text, answer.Recovered = sofar.Text, sofar.Recovered
	}
	if r.job.Mode != job.ReadOnly { // there the words are the work
		answer.Text = job.Clip(answer.Text, maxNarration)
	}
	r.round.Answer = answer
}
