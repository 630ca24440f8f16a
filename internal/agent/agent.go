// Package agent knows how to talk to each worker program: a Request becomes a
// command line, and the program's output becomes events and an Outcome. A
// Session runs it until there is an answer, so the supervisor knows no agent's name.
package agent

import (
	"time"

	"subagy/internal/job"
)

// Backend is the adapter for one worker program.
type Backend interface {
	// Needs tells what the program must be given inside the sandbox.
	Needs() Needs
	// Quota names the allowance that the model draws on. Jobs with the same
	// name wait together when it is spent.
	Quota(model string) string
	// Validate refuses a model or effort that the program can never accept.
	Validate(model, effort string) error
	// Begin prepares one attempt.
	Begin(Request) (Launch, Stream, error)
}

// Agent is a Backend whose program has been found.
type Agent struct {
	Backend
	Name string
	Path string // absolute

	theirs bool     // it is from the user's config
	args   []string // that the config gives it
}

// Needs adds the program itself to what its back end needs.
func (a *Agent) Needs() Needs {
	needs := a.Backend.Needs()
	needs.Command = append([]string{a.Path}, a.args...)
	return needs
}

// Needs is what a program must be given beyond what every command gets.
type Needs struct {
	Env   []string // variables to pass on: names, or PREFIX_*
	Dirs  []string // absolute folders that it must write; made if missing
	Files []string // absolute files that it must write, if they exist
	Reads []string // absolute paths that it must read: its settings, instructions and credentials

	// Settings are the paths in Dirs that it must not write, since the user's own
	// sessions would obey them: configuration, instructions, hooks and plugins.
	Settings []string

	Command []string // the program and its arguments, which may name files that it runs
}

// Request asks for one attempt.
type Request struct {
	Prompt       string
	Root         string    // top of the tree to work in
	Dir          string    // folder to start in, at or under Root
	Files        string    // folder for files that the program must read, such as a schema
	Scratch      string    // folder that the program may write, such as for its own log
	Schema       []byte    // JSON schema of the answer; nil asks for plain text
	Conversation string    // to continue; "" starts one
	Spent        job.Usage // tokens used in Conversation before this attempt
	Memo         string    // the latest Outcome.Memo of Conversation
	Model        string
	Effort       string
	Timeout      time.Duration // 0 is none
	ReadOnly     bool
	Confined     bool // our sandbox is on, so the program's own must be off
}

// Launch is how to start the program.
type Launch struct {
	Args      []string // after the program's path
	Env       []string // NAME=value, added to its environment
	Stdin     string
	SelfTimed bool // it was told the Timeout, so it gets a grace period beyond it
	Announces bool // it prints an event soon after starting, so silence means a hang
}

// Stream reads one attempt's output, in bounded memory.
type Stream interface {
	// Line takes a line of stdout, without its newline, and must not keep it.
	Line([]byte) []job.Event
	// End is called once, after the last line.
	End(Exit) Outcome
}

// Dialogue is a Stream that also writes to the program, in place of Launch.Stdin.
// No two of its methods may run at once.
type Dialogue interface {
	Stream
	// Replies hands over what is to be written next: at the start, and after each
	// call of another method. With last, the program's stdin is then to be closed.
	Replies() (lines []byte, last bool)
	// Cancel asks the program to end its turn, and reports whether one was under way.
	Cancel() bool
}

// Exit is how the program's process ended.
type Exit struct {
	Code     int    // 128+n after signal n
	Stderr   string // its start and end, if it was long
	TimedOut bool   // we stopped it at our deadline, or because it never spoke
	Lingered bool   // we stopped it because it stayed on after answering; Code means nothing
}

// Outcome is what one attempt came to.
type Outcome struct {
	Answer    job.Answer   // Seconds is left for the caller
	Failure   *job.Failure // nil if the agent finished its turn
	Retryable bool         // the fault may be temporary, so another attempt is worth making
	Lost      bool         // the conversation to continue is not known to the program
	Notes     []string     // things worth telling the user that are not failures
	Memo      string       // for the adapter itself, when the conversation goes on
}
