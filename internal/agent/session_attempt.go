package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/secret"
)

const stderrKept = 256 << 10

// attempt runs the program once. An error means that the session cannot go on,
// whereas the agent's own failure is in the outcome.
func (s *Session) attempt(ctx context.Context, prompt string, schema []byte) (Outcome, error) {
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	s.Attempts++
	hidden := s.newRedactor()
	req, prompt := s.Request, hidden.RedactString(prompt)
	req.Prompt, req.Schema = prompt, schema
	req.Conversation, req.Spent, req.Memo = s.Conversation.ID, s.Conversation.Spent, s.Conversation.Memo
	err := errors.Join(os.MkdirAll(req.Files, 0o700), os.MkdirAll(req.Scratch, 0o700), s.Owner.Starting(s))
	if err == nil {
		err = os.WriteFile(filepath.Join(req.Files, fmt.Sprintf("%s-%d.md", s.Name, s.Attempts)), []byte(prompt), 0o600)
	}
	if err != nil {
		return Outcome{}, err
	}
	launch, stream, err := s.Agent.Begin(req)
	if err != nil {
		return Outcome{}, err
	}
	env, rules, err := s.Access(s.Agent.Needs(), req.Scratch, req.Files)
	if err != nil {
		return Outcome{}, err
	}
	env = env.With("PWD=" + req.Dir).With(launch.Env...)
	hidden.Set = hidden.With(secret.InVariables(env)...)

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdin, wait := io.Reader(strings.NewReader(launch.Stdin)), func(p *proc.Process) (int, error) { return p.Wait(running) }
	dialogue, twoWay := stream.(Dialogue)
	if twoWay {
		speaker, err := newSpeaker(dialogue)
		if err != nil {
			return Outcome{}, err
		}
		defer speaker.Close()
		stream, stdin, wait = speaker, speaker.stdin, func(p *proc.Process) (int, error) { return speaker.wait(running, p) }
	}
	limits := startLimits(req.Timeout, launch, stop)
	defer limits.stop()
	lines, stderr := &journal.Lines{Each: func(line []byte) {
		if !twoWay { // a dialogue's greeting does not show that a session will open
			limits.spoke()
		}
		line = hidden.Redact(line)
		s.Logs.Raw(line)
		for _, event := range hidden.events(stream.Line(line)) {
			s.hear(event, req.Conversation, limits)
		}
	}}, proc.NewEnds(stderrKept)

	began := time.Now()
	s.Clock.Launch(began)
	s.Logs.Stderr(hidden.Redact(fmt.Appendf(nil, "--- %s, %s %d: %q", filepath.Base(req.Files), s.Name, s.Attempts, append([]string{s.Agent.Path}, launch.Args...))))
	process, err := proc.Start(ctx, proc.Command{
		Path: s.Agent.Path, Args: launch.Args, Dir: req.Dir, Env: env, Sandbox: rules,
		Stdin: stdin, Stdout: lines, Stderr: stderr,
	})
	if err != nil {
		return Outcome{}, &job.Failure{Reason: job.NotInstalled, Message: err.Error(), Hint: "See what is wrong with: sub-agy doctor"}
	}
	s.Owner.Started(s)

	code, stopped := wait(process)
	lines.Flush()
	for _, event := range hidden.flush() {
		s.hear(event, req.Conversation, limits)
	}
	s.Clock.Exit(time.Now())
	said := hidden.Redact(stderr.Bytes())
	s.Logs.Stderr(said)
	outcome := stream.End(Exit{
		Code: code, Stderr: string(said), TimedOut: errors.Is(stopped, errDeadline), Lingered: errors.Is(stopped, errLingered),
	})
	outcome.Lost = outcome.Lost || errors.Is(context.Cause(running), errWrongConversation)
	if f := outcome.Failure; f != nil && f.Reason == job.Timeout && errors.Is(stopped, errSilent) {
		f.Message = fmt.Sprintf("%s said nothing within %s of starting", s.Agent.Name, longestStart)
		f.Hint = "It may hang on a busy machine. Lower max_concurrent or close other agents, then use `sub-agy retry`."
	}
	hidden.outcome(&outcome)
	hidden.files(req.Scratch)
	s.explainDenial(&outcome, string(said))
	s.Owner.Note(outcome.Notes...)
	s.take(outcome, time.Since(began))
	s.Owner.Ended(s)
	return outcome, context.Cause(ctx)
}

// hear takes in an event of an attempt that was to continue the conversation resumed, if that is not "".
func (s *Session) hear(event job.Event, resumed string, limits *limits) {
	s.Clock.Event(event, time.Now())
	switch event.Kind {
	case job.EventStarted:
		limits.spoke()
		if resumed != "" && event.ID != "" && event.ID != resumed {
			limits.cancel(errWrongConversation) // it would act on half a brief
		} else if event.ID != "" {
			s.Conversation.ID = event.ID
		}
	case job.EventAnswered:
		limits.answer()
	case job.EventText, job.EventTool:
		s.Conversation.Briefed = true
		s.Logs.Heard(event)
	case job.EventToolDone, job.EventRetry:
		s.Logs.Heard(event)
	}
	s.Owner.Heard(s, event)
}
