package agent

import (
	"bytes"
	"encoding/json"
	"strings"

	"subagy/internal/job"
)

// readOnlyEnv tells a program of the user's own that the job may only read.
const readOnlyEnv = "SUB_AGY_READ_ONLY=1"

// command is the adapter for a program under [agents.NAME]. It gets the prompt
// on stdin, answers with the last JSON line of stdout, and keeps no conversation.
type command struct {
	*program
	args []string
}

func newCommand(name string, args []string) command {
	return command{args: args, program: &program{
		name:    name,
		install: "Check the command under [agents." + name + "] in your config.",
		signIn:  "Sign in to " + name + ". If it reads a key from a variable, name that in env_pass in your config.",
		models:  "The command gets the model in SUB_AGY_MODEL.",
	}}
}

func (command) Needs() Needs { return Needs{} }

func (c command) Quota(string) string { return c.name }

// Validate takes any effort, since only the command knows its own.
func (c command) Validate(model, effort string) error { return c.validate(model, effort, effort) }

func (c command) Begin(req Request) (Launch, Stream, error) {
	prompt, err := req.promptWithSchema()
	if err != nil {
		return Launch{}, nil, err
	}
	env := []string{"SUB_AGY_MODEL=" + req.Model, "SUB_AGY_EFFORT=" + req.Effort}
	if req.ReadOnly {
		env = append(env, readOnlyEnv)
	}
	return Launch{Args: c.args, Env: env, Stdin: prompt}, c.stream(req), nil
}

func (c command) stream(req Request) *commandStream {
	req.Conversation = ""
	s := &commandStream{newRecord(c.program, req)}
	s.words.wantsJSON = false // whole lines are easier to tell apart than messages
	return s
}

type commandStream struct{ record }

func (s *commandStream) Line(line []byte) []job.Event {
	if s.req.Schema == nil || !isObject(line) || len(line) > maxText || !json.Valid(line) {
		return s.words.add(strings.ToValidUTF8(string(line), "\uFFFD") + "\n")
	}
	earlier := s.answer.Structured
	s.deliver(bytes.Clone(line))
	if earlier == nil {
		return nil
	}
	return s.words.add(string(earlier) + "\n")
}

// End takes the exit for the final event, unless a signal caused it.
func (s *commandStream) End(exit Exit) Outcome {
	s.started = s.answer.Structured != nil || s.words.all.Len() > 0
	if exit.Code < 126 && !exit.TimedOut {
		s.started = true
		s.finish(exit.Code != 0, "")
	}
	exit.Stderr = lastLines(exit.Stderr, 3) // the rest may be anything, such as a test's output
	return s.record.End(exit)
}
