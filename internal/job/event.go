package job

import "time"

// EventKind is what an Event tells.
type EventKind string

// An agent's stream is decoded into these, whichever agent it is.
const (
	EventStarted  EventKind = "started"   // ID is the conversation
	EventText     EventKind = "text"      // Text is the next piece of its words
	EventTool     EventKind = "tool"      // ID names the call, Text describes it in a line
	EventToolDone EventKind = "tool_done" // ID names the call, Text is its error if any
	EventRetry    EventKind = "retry"     // a model request failed and will be tried again
	EventUsage    EventKind = "usage"     // Usage is tokens spent since the last such event
	EventAnswered EventKind = "answered"  // its final event; it should now exit
)

// The supervisor adds these.
const (
	EventRound EventKind = "round" // Text is like "round 2 (repair)"
	EventNote  EventKind = "note"
	EventCheck EventKind = "check" // Text is the command, and Failed its outcome
	EventEnd   EventKind = "end"   // Text is the final state, with the verdict or reason
)

// Event is one line of a job's readable log, which `tail` follows.
type Event struct {
	At     time.Time `json:"at"`
	Kind   EventKind `json:"kind"`
	ID     string    `json:"id,omitempty"`
	Text   string    `json:"text,omitempty"`
	Failed bool      `json:"failed,omitempty"`
	Usage  *Usage    `json:"usage,omitempty"`
}
