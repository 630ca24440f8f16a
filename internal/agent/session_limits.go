package agent

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	longestGrace = time.Minute     // past its own timeout, for an agent that keeps one
	longestStart = 2 * time.Minute // before its first event
	longestStay  = 5 * time.Second // after its answer
)

// Why we stop an agent.
var (
	errDeadline          = errors.New("past its deadline")
	errSilent            = fmt.Errorf("%w to speak", errDeadline)
	errLingered          = errors.New("still there after answering")
	errWrongConversation = errors.New("in another conversation")
)

// limits stops an attempt that takes too long to speak, to answer or to exit.
type limits struct {
	cancel                  context.CancelCauseFunc
	deadline, silence, stay *time.Timer
	answered                atomic.Bool
}

func startLimits(timeout time.Duration, launch Launch, cancel context.CancelCauseFunc) *limits {
	l := &limits{cancel: cancel}
	after := func(wait time.Duration, armed bool, cause error) *time.Timer {
		timer := time.AfterFunc(time.Hour, func() { l.timeUp(cause) })
		if timer.Stop(); armed {
			timer.Reset(wait)
		}
		return timer
	}
	var grace time.Duration
	if launch.SelfTimed {
		grace = min(timeout, longestGrace)
	}
	l.deadline = after(timeout+grace, timeout > 0, errDeadline)
	l.silence = after(longestStart, launch.Announces, errSilent)
	l.stay = after(longestStay, false, errLingered)
	return l
}

// timeUp stops the agent. An answer that it has given by now still counts.
func (l *limits) timeUp(cause error) {
	if l.answered.Load() {
		cause = errLingered
	}
	l.cancel(cause)
}

func (l *limits) spoke() { l.silence.Stop() }

func (l *limits) answer() {
	l.answered.Store(true)
	l.stay.Reset(longestStay)
}

func (l *limits) stop() {
	l.deadline.Stop()
	l.silence.Stop()
	l.stay.Stop()
}
