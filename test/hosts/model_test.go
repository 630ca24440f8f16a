//go:build hosts

package hosts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// model is a mock of four providers' APIs. It holds each request until the
// test answers it, so a test reads as one side of a conversation.
type model struct {
	t        *testing.T
	url      string
	requests chan *request
	open     *request // heard, and not yet answered
}

type request struct {
	authorization string
	body          string
	news          string // the text that follows the model's last message
	answer        chan move
}

// move is the model's turn: text, a call to a tool, or an HTTP error with text for its message.
type move struct {
	text   string
	tool   string
	args   object
	status int
}

type object = map[string]any

func newModel(t *testing.T) *model {
	m := &model{t: t, requests: make(chan *request)}
	var serial atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.serve(w, r, fmt.Sprint("id_", serial.Add(1)))
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) serve(w http.ResponseWriter, r *http.Request, id string) {
	var body struct {
		Tools                     []json.RawMessage
		Messages, Input, Contents []object
	}
	raw, _ := io.ReadAll(r.Body)
	speak := protocol(r.URL.Path)
	if speak == nil || json.Unmarshal(raw, &body) != nil {
		http.NotFound(w, r)
		return
	}
	turn := move{text: "ok"} // for a request with no tools, such as for a title
	if len(body.Tools) > 0 {
		req := &request{r.Header.Get("Authorization"), string(raw), news(slices.Concat(body.Messages, body.Input, body.Contents)), make(chan move, 1)}
		select {
		case m.requests <- req:
		case <-m.t.Context().Done():
			return
		}
		select {
		case turn = <-req.answer:
		case <-m.t.Context().Done():
			return
		}
	}
	if turn.status != 0 {
		http.Error(w, encode(object{"error": object{"message": turn.text}}), turn.status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range speak(id, turn) {
		if kind, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
	if strings.HasSuffix(r.URL.Path, "/completions") {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func news(messages []object) string {
	var text strings.Builder
	for _, message := range messages {
		if role := message["role"]; role == "assistant" || role == "model" || message["type"] == "function_call" {
			text.Reset()
		} else {
			flatten(&text, message)
		}
	}
	return text.String()
}

// flatten writes every string in a JSON value, a line each.
func flatten(w io.Writer, value any) {
	switch value := value.(type) {
	case string:
		fmt.Fprintln(w, value)
	case []any:
		for _, item := range value {
			flatten(w, item)
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			flatten(w, value[key])
		}
	}
}

// hear waits for the next request, and returns what is new in it.
func (m *model) hear() string {
	m.t.Helper()
	select {
	case m.open = <-m.requests:
	case <-time.After(patience):
		m.t.Fatal("the model was not called")
	}
	return m.open.news
}

// say ends the model's turn.
func (m *model) say(text string) { m.open.answer <- move{text: text} }

// use calls a tool, and returns what came of it.
func (m *model) use(tool string, args object) string {
	m.t.Helper()
	m.open.answer <- move{tool: tool, args: args}
	return m.hear()
}

func (m *model) offers(tool string) bool { return strings.Contains(m.open.body, `"name":"`+tool+`"`) }

// shell runs a command with whichever shell tool is on offer.
func (m *model) shell(command string) string {
	m.t.Helper()
	switch {
	case m.offers("exec_command"):
		out := m.use("exec_command", object{"cmd": command, "yield_time_ms": 30000})
		for all := out; ; all += out {
			var session int
			_, rest, _ := strings.Cut(out, "Process running with session ID ")
			if _, err := fmt.Sscan(rest, &session); err != nil {
				return all
			}
			out = m.use("write_stdin", object{"session_id": session, "chars": "", "yield_time_ms": 30000})
		}
	case m.offers("run_shell_command"):
		return m.use("run_shell_command", object{"command": command})
	case m.offers("bash"):
		return m.use("bash", object{"command": command, "description": "Run it"})
	}
	return m.use("Bash", object{"command": command})
}

// deliver ends the turn with an answer in a schema's shape.
func (m *model) deliver(answer object) {
	if m.offers("StructuredOutput") {
		m.open.answer <- move{tool: "StructuredOutput", args: answer}
	} else {
		m.say(encode(answer))
	}
}

func encode(value any) string {
	text, err := json.Marshal(value)
	return cmp.Or(string(text), fmt.Sprint(err))
}
