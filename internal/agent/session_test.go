package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/internal/timing"
)

// owner notes what a session tells it.
type owner struct {
	notes []string
	holds int
	heard func(job.Event)
}

func (*owner) Starting(*Session) error { return nil }
func (*owner) Started(*Session)        {}
func (*owner) Ended(*Session)          {}
func (o *owner) Note(texts ...string)  { o.notes = append(o.notes, texts...) }

func (o *owner) Heard(_ *Session, event job.Event) {
	if o.heard != nil {
		o.heard(event)
	}
}

func (o *owner) AwaitQuota(context.Context, time.Time) error {
	o.holds++
	return nil
}

// acpShell starts a script that speaks the protocol. `next` waits for a line of
// ours and keeps it in the file sent, and $n counts the attempts.
const acpShell = `echo >>attempts; n=$(wc -l <attempts | tr -d ' ')
next() { IFS= read -r line && printf '%s\n' "$line" >>sent; }
answer() { printf '{"id":%s,"result":%s}\n' "$1" "$2"; }
refuse() { printf '{"id":%s,"error":{"code":-32603,"message":"%s"}}\n' "$1" "$2"; cat >>sent; exit; }
say() { printf '{"method":"session/update","params":{"sessionId":"c-1","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"%s"}}}}\n' "$1"; }
greet() { next; answer 1 '{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}'; next; }
open() { greet; answer 2 '{"sessionId":"c-1"}'; }
finish() { say done; answer 3 '{"stopReason":"end_turn","usage":{"inputTokens":9,"outputTokens":1,"totalTokens":10}}'; cat >>sent; }
`

func newSession(t *testing.T, script string) (*Session, *owner) {
	t.Helper()
	t.Parallel()
	dir, o := t.TempDir(), &owner{}
	logs, err := journal.Open(store.Folder(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(logs.Close)
	return &Session{
		Agent:   &Agent{Backend: newACPAgent("mine", []string{"-c", acpShell + script}, command{}.Needs), Name: "mine", Path: "/bin/sh"},
		Request: Request{Root: dir, Dir: dir, Files: t.TempDir(), Scratch: t.TempDir(), Timeout: time.Minute},
		Name:    "attempt", Owner: o, Logs: logs, Clock: timing.Start(time.Now()), Retries: 1,
		Access: func(Needs, string, string) (proc.Env, *proc.Rules, error) {
			return proc.Env{"PATH=" + os.Getenv("PATH"), "MY_TOKEN=made-up-token"}, nil, nil
		},
	}, o
}

func (s *Session) askFor(ctx context.Context, task string) error {
	return s.Ask(ctx, Brief{Kind: job.KindAsk, Plan: job.Plan{Body: task}}, nil)
}

func (s *Session) sent(t *testing.T) string {
	t.Helper()
	return read(t, filepath.Join(s.Request.Dir, "sent"))
}

func wantFailure(t *testing.T, err error, reason job.Reason) {
	t.Helper()
	if f, ok := errors.AsType[*job.Failure](err); !ok || f.Reason != reason {
		t.Fatalf("got %v, want a failure for %s", err, reason)
	}
}

func TestSessionRepliesWhileTheAgentWorks(t *testing.T) {
	s, _ := newSession(t, "open; next; echo '"+wantsToWrite+"'; next; say $MY_TOKEN; finish")
	equal(t, "error", s.askFor(t.Context(), "Why?"), nil)
	contains(t, s.sent(t), "Why?", `"optionId":"once"`)
	equal(t, "answer", s.Answer.Text, "[MY_TOKEN]done")
	equal(t, "conversation", s.Conversation, job.Conversation{ID: "c-1", Briefed: true, Spent: job.Usage{Input: 9, Output: 1, Total: 10}})
}

// Both sides write more than a pipe holds before they read.
func TestSessionReadsWhileItsPromptIsUnread(t *testing.T) {
	s, _ := newSession(t, `open; yes "$(say '')" | head -n 2000; next; finish`)
	task := strings.Repeat("word ", 30_000) + "end"
	equal(t, "error", s.askFor(t.Context(), task), nil)
	equal(t, "whole task sent", strings.Contains(s.sent(t), task), true)
}

func TestSessionOutlivesAnAgentThatDiesUnread(t *testing.T) {
	s, _ := newSession(t, "open; exit 3")
	wantFailure(t, s.askFor(t.Context(), strings.Repeat("word ", 30_000)), job.NoResult)
	equal(t, "attempts", s.Attempts, 2)
}

func TestSessionCancelsTheTurnBeforeItSignals(t *testing.T) {
	for name, script := range map[string]string{
		"it ends its turn": `next; answer 3 '{"stopReason":"cancelled"}'; cat`,
		"it carries on":    "next; sleep 600",
	} {
		t.Run(name, func(t *testing.T) {
			s, o := newSession(t, "open; next; say working; "+script)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			o.heard = func(e job.Event) {
				if e.Kind == job.EventText {
					cancel()
				}
			}
			equal(t, "error", s.askFor(ctx, "Why?"), context.Canceled)
			contains(t, s.sent(t), `"session/cancel"`)
			equal(t, "conversation", s.Conversation.ID, "c-1")
		})
	}
}

func TestSessionTimeoutCountsThoughTheAgentThenEndsWell(t *testing.T) {
	s, _ := newSession(t, "open; next; next; finish")
	s.Request.Timeout = 200 * time.Millisecond
	wantFailure(t, s.askFor(t.Context(), "Why?"), job.Timeout)
	equal(t, "attempts", s.Attempts, 1)
}

func TestSessionGoesOnAfterAFault(t *testing.T) {
	for fault, c := range map[string]struct {
		wait            time.Duration
		attempts, holds int
		reason          job.Reason
	}{
		"HTTP 503":                    {attempts: 2},
		"quota reached. Resets in 1h": {wait: 2 * time.Hour, attempts: 2, holds: 1},
		"quota reached. Resets in 3h": {wait: 2 * time.Hour, attempts: 1, reason: job.QuotaSpent},
		"invalid api key":             {attempts: 1, reason: job.Auth},
	} {
		t.Run(fault, func(t *testing.T) {
			s, o := newSession(t, "open; next; say working; [ $n = 1 ] && refuse 3 '"+fault+"'; finish")
			s.QuotaWait = c.wait
			if err := s.askFor(t.Context(), "Why?"); c.reason != "" || err != nil {
				wantFailure(t, err, c.reason)
			}
			equal(t, "attempts and holds", [2]int{s.Attempts, o.holds}, [2]int{c.attempts, c.holds})
			equal(t, "resumes", strings.Count(s.sent(t), "session/load"), c.attempts-1)
			equal(t, "times that the task was sent", strings.Count(s.sent(t), "Why?"), 1)
		})
	}
}

func TestSessionStartsOverWhenTheConversationIsLost(t *testing.T) {
	s, o := newSession(t, "[ $n = 1 ] && greet && refuse 2 'no such session'; open; next; finish")
	s.Conversation = job.Conversation{ID: "c-0", Briefed: true}
	equal(t, "error", s.askFor(t.Context(), "Why?"), nil)
	contains(t, s.sent(t), "Why?")
	contains(t, strings.Join(o.notes, "\n"), "no longer knew")
	equal(t, "conversation", s.Conversation.ID, "c-1")
}
