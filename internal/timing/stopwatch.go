// Package timing divides a round's time into segments, and sums up many rounds.
package timing

import (
	"time"

	"subagy/internal/job"
)

// Stopwatch gives every instant of a round to exactly one segment.
type Stopwatch struct {
	spent map[job.Segment]time.Duration
	since time.Time // up to here, time has been given out

	attempt map[job.Segment]time.Duration // the current attempt's share of spent
	doing   job.Segment                   // what the agent is at, as far as its events show
	tools   map[string]bool               // calls under way
}

// Start starts a stopwatch that has been running since the round was queued.
func Start(queued time.Time) *Stopwatch {
	return &Stopwatch{spent: map[job.Segment]time.Duration{}, since: queued}
}

// Lap gives the time since the last lap to a segment.
func (s *Stopwatch) Lap(segment job.Segment, now time.Time) {
	lap := max(0, now.Sub(s.since))
	s.spent[segment] += lap
	if s.attempt != nil {
		s.attempt[segment] += lap
	}
	if lap > 0 { // going back would give some time out twice
		s.since = now
	}
}

// Launch marks the start of an attempt.
func (s *Stopwatch) Launch(now time.Time) {
	s.Lap(job.SegSetup, now)
	s.attempt, s.doing, s.tools = map[job.Segment]time.Duration{}, job.SegFirstEvent, map[string]bool{}
}

// Event follows the agent. Only an event tells what the time before it was for.
func (s *Stopwatch) Event(event job.Event, now time.Time) {
	if event.Kind == job.EventRetry && s.doing != job.SegFirstEvent {
		s.Lap(job.SegRetries, now)
		return
	}
	s.Lap(s.doing, now)
	switch event.Kind {
	case job.EventTool:
		s.tools[event.ID] = true
	case job.EventToolDone:
		delete(s.tools, event.ID)
	}
	switch {
	case event.Kind == job.EventAnswered:
		s.doing = job.SegTail
	case len(s.tools) > 0:
		s.doing = job.SegTools
	case event.Kind == job.EventText || event.Kind == job.EventToolDone:
		s.doing = job.SegGeneration
	case s.doing == job.SegFirstEvent:
		s.doing = job.SegFirstToken
	}
}

// Exit marks the end of an attempt.
func (s *Stopwatch) Exit(now time.Time) { s.Lap(s.doing, now) }

// Discard counts all of the last attempt as a retry, since another follows.
func (s *Stopwatch) Discard() {
	for segment, lap := range s.attempt {
		if s.spent[segment] -= lap; s.spent[segment] == 0 {
			delete(s.spent, segment)
		}
		s.spent[job.SegRetries] += lap
	}
	s.attempt = nil
}

// Timing returns the segments so far.
func (s *Stopwatch) Timing() job.Timing {
	timing := job.Timing{}
	for segment, spent := range s.spent {
		timing[segment] = spent.Round(time.Millisecond).Milliseconds()
	}
	if _, spoke := timing[job.SegFirstToken]; spoke { // its stream would have shown these
		timing[job.SegTools] += 0
		timing[job.SegRetries] += 0
	}
	return timing
}
