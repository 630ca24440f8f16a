package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"subagy/internal/agent"
	"subagy/internal/job"
)

const (
	longestGrace = time.Minute     // past its own timeout, for an agent that keeps one
	longestStart = 2 * time.Minute // before its first event
	longestStay  = 5 * time.Second // after its answer
	// headStart is the longest that later jobs wait for its first line. Started
	// right behind it, their agents could get going first.
	headStart    = 100 * time.Millisecond
	summaryRunes = 200
)

// Why we stop an agent.
var (
	errDeadline = errors.New("past its deadline")
	errSilent   = fmt.Errorf("%w to speak", errDeadline)
	errLingered = errors.New("still there after answering")
	errStranger = errors.New("in another conversation")
)

// listener follows one attempt's output.
type listener struct {
	*runner
	stream  agent.Stream
	resumed string // the conversation that was asked for
	stop    context.CancelCauseFunc
	redact  func([]byte) []byte

	deadline, silence, stay, lead *time.Timer
	answered                      atomic.Bool
	words                         string // since the last tool call
}

func (l *listener) setTimers(timeout time.Duration, launch agent.Launch) {
	after := func(wait time.Duration, armed bool, cause error) *time.Timer {
		timer := time.AfterFunc(time.Hour, func() { l.timeUp(cause) })
		if timer.Stop(); armed {
			timer.Reset(wait)
		}
		return timer
	}
	var grace time.Duration
	if seconds, err := strconv.ParseFloat(os.Getenv("_SUB_AGY_GRACE_SECONDS"), 64); err == nil {
		grace = time.Duration(seconds * float64(time.Second))
	} else if launch.SelfTimed {
		grace = min(timeout, longestGrace)
	}
	l.deadline = after(timeout+grace, timeout > 0, errDeadline)
	l.silence = after(longestStart, launch.Announces, errSilent)
	l.stay = after(longestStay, false, errLingered)
	l.lead = time.AfterFunc(headStart, l.waiter.Launched)
}

// timeUp stops the agent. An answer that it has given by now still counts.
func (l *listener) timeUp(cause error) {
	if l.answered.Load() {
		cause = errLingered
	}
	l.stop(cause)
}

func (l *listener) stopTimers() {
	l.deadline.Stop()
	l.silence.Stop()
	l.stay.Stop()
	l.letLaterStart()
}

func (l *listener) letLaterStart() {
	if l.lead.Stop() {
		l.waiter.Launched()
	}
}

func (l *listener) line(line []byte) {
	l.silence.Stop()
	l.letLaterStart()
	line = l.redact(line)
	l.logs.Raw(line)
	for _, event := range l.stream.Line(line) {
		now := time.Now()
		l.watch.Event(event, now)
		switch event.Kind {
		case job.EventStarted:
			if l.resumed != "" && event.ID != "" && event.ID != l.resumed {
				l.stop(errStranger) // it would act on half a brief
			} else if event.ID != "" {
				_ = l.note(func(j *job.Job) { j.Work.Conversation = event.ID }) // stored again at the end
			}
		case job.EventAnswered:
			l.answered.Store(true)
			l.stay.Reset(longestStay)
		case job.EventText, job.EventTool, job.EventToolDone, job.EventRetry:
			l.logs.Heard(event)
		}
		l.post(func(j *job.Job) { l.show(j, event, now) })
	}
}

// show brings the job's live news up to an event.
func (l *listener) show(j *job.Job, event job.Event, now time.Time) {
	progress := &j.Progress
	progress.LastEventAt = now.UTC()
	switch event.Kind {
	case job.EventText:
		latest := func(text string) string { return text[max(0, len(text)-summaryRunes):] }
		l.words = strings.Clone(latest(l.words + latest(event.Text)))
		j.Work.Briefed, progress.Summary = true, strings.TrimSpace(strings.ToValidUTF8(l.words, ""))
		progress.Activity = ""
	case job.EventTool:
		j.Work.Briefed, progress.Activity, l.words = true, job.Clip(event.Text, summaryRunes), ""
	case job.EventToolDone:
		progress.Activity = ""
	case job.EventRetry:
		progress.Activity = "retrying a model request"
	case job.EventUsage:
		progress.Usage = progress.Usage.Plus(event.Usage)
	}
}
