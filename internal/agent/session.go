package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/timing"
)

const (
	// maxHolds ends a turn whose quota keeps running out.
	maxHolds = 5
	// maxNarration is how many characters of a writing agent's words are kept. The logs keep more.
	maxNarration = 64 << 10
)

// Session is a talk with one agent, for one round of a job. It runs the
// program as often as it takes to get an answer.
type Session struct {
	Agent   *Agent
	Request Request // what all attempts share; the session sets the prompt, schema and conversation
	Name    string  // starts the name of each prompt's file
	Owner   Owner
	Logs    *journal.Journal
	Clock   *timing.Stopwatch

	// Access returns the environment and the sandbox for the program.
	Access func(needs Needs, scratch, files string) (proc.Env, *proc.Rules, error)
	Guard  Guard // may be nil

	Retries       int           // further attempts after a retryable fault
	RetryTimeouts bool          // a timeout counts as such a fault
	QuotaWait     time.Duration // the longest wait for a quota; 0 never waits

	Conversation job.Conversation
	Answer       job.Answer // the latest, with the usage and time of all attempts
	Attempts     int
}

// Owner is who a session works for.
type Owner interface {
	// Starting is called before each attempt, and Started once its program runs.
	Starting(*Session) error
	Started(*Session)
	// Heard is called with each event, after the session has taken it in.
	Heard(*Session, job.Event)
	// Ended is called after each attempt.
	Ended(*Session)
	Note(texts ...string)
	// AwaitQuota returns when the agent may run again.
	AwaitQuota(ctx context.Context, resets time.Time) error
}

// Ask gets one answer into s.Answer. It goes on through retryable faults, a
// forgotten conversation and a spent quota. The agent's failure is a *job.Failure.
func (s *Session) Ask(ctx context.Context, brief Brief, schema []byte) error {
	retries, holds, restarted := 0, 0, false
	for {
		brief.Known = s.Conversation.ID != "" && s.Conversation.Briefed
		outcome, err := s.attempt(ctx, Prompt(brief), schema)
		failure := outcome.Failure
		switch {
		case err != nil:
			return err
		case outcome.Lost && !restarted:
			restarted, s.Conversation = true, job.Conversation{}
			s.Owner.Note("The agent no longer knew the conversation, so it was given the whole task again in a new one.")
		case failure == nil:
			return nil
		case s.worthWaiting(failure) && holds < maxHolds:
			holds, brief.Resumed = holds+1, true
			s.Clock.Discard()
			if err := s.Owner.AwaitQuota(ctx, *failure.ResetsAt); err != nil {
				return err
			}
		case outcome.Retryable && retries < s.Retries && (s.RetryTimeouts || failure.Reason != job.Timeout):
			retries, brief.Resumed = retries+1, true
			s.Owner.Note(fmt.Sprintf("Attempt %d failed (%s), so the agent was asked to go on.", s.Attempts, failure.Reason))
		default:
			return failure
		}
		s.Clock.Discard()
	}
}

func (s *Session) worthWaiting(f *job.Failure) bool {
	return f.Reason == job.QuotaSpent && f.ResetsAt != nil && s.QuotaWait > 0 && time.Until(*f.ResetsAt) <= s.QuotaWait
}

// take adds an attempt's outcome to the conversation and the answer.
func (s *Session) take(outcome Outcome, lasted time.Duration) {
	answer, sofar := outcome.Answer, s.Answer
	if c := &s.Conversation; !outcome.Lost {
		c.ID, c.Briefed = cmp.Or(answer.Conversation, c.ID), c.Briefed || outcome.Failure == nil
		c.Spent, c.Memo = *c.Spent.Plus(answer.Usage), outcome.Memo
	}
	answer.Usage = sofar.Usage.Plus(answer.Usage)
	answer.Turns += sofar.Turns
	answer.Seconds = (time.Duration(sofar.Seconds*float64(time.Second)) + lasted).Round(time.Millisecond).Seconds()
	answer.Conversation = s.Conversation.ID
	for _, model := range sofar.Models {
		if !slices.Contains(answer.Models, model) {
			answer.Models = append(answer.Models, model)
		}
	}
	if answer.Text == "" && answer.Structured == nil {
		answer.Text, answer.Recovered = sofar.Text, sofar.Recovered
	}
	if !s.Request.ReadOnly { // there the words are the work
		answer.Text = job.Clip(answer.Text, maxNarration)
	}
	s.Answer = answer
}
