package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/coder/acp-go-sdk"

	"subagy/internal/job"
)

// rpcMessage is a line of JSON-RPC. The library gives us the protocol's types,
// but its connection is not used: that reads the pipe itself and hangs up once
// 1,024 updates are queued, while our lines are first redacted and logged.
type rpcMessage struct {
	Version string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id,omitempty"`
	Method  string            `json:"method,omitempty"`
	Params  json.RawMessage   `json:"params,omitempty"`
	Result  json.RawMessage   `json:"result,omitempty"`
	Error   *acp.RequestError `json:"error,omitempty"`
}

// rpc holds what is yet to be written, and the one request of ours that may be open.
type rpc struct {
	unsent   []byte
	lastID   int
	onResult func(json.RawMessage)
}

// send queues a message, with body as a call's parameters or else as a result.
func (c *rpc) send(m rpcMessage, body any) {
	m.Version = "2.0"
	switch encoded, _ := json.Marshal(body); { // none of our values can fail to encode
	case m.Method != "":
		m.Params = encoded
	case m.Error == nil:
		m.Result = encoded
	}
	line, _ := json.Marshal(m)
	c.unsent = append(append(c.unsent, line...), '\n')
}

func (c *rpc) take() []byte {
	lines := c.unsent
	c.unsent = nil
	return lines
}

// ask sends a request, and calls then with its result. An error ends the attempt.
func ask[Result any](s *acpStream, method string, params any, then func(Result)) {
	s.lastID++
	s.onResult = func(raw json.RawMessage) {
		var result Result
		if isObject(raw) { // some answer null where they have nothing to say
			if err := json.Unmarshal(raw, &result); err != nil {
				s.fail(job.AgentFailed, fmt.Sprintf("%s's answer to %s does not fit the protocol: %v", s.name, method, err))
				return
			}
		}
		then(result)
	}
	s.send(rpcMessage{ID: strconv.AppendInt(nil, int64(s.lastID), 10), Method: method}, params)
}

func (s *acpStream) Line(text []byte) []job.Event {
	var m rpcMessage
	if s.answered || !decode(text, &m) {
		return nil
	}
	switch {
	case m.Method == acp.ClientMethodSessionUpdate:
		var n acp.SessionNotification
		if s.prompting && json.Unmarshal(m.Params, &n) == nil && n.SessionId == s.session {
			s.update(n.Update)
		}
	case m.Method != "" && m.ID == nil: // a notice of another kind
	case m.Method == acp.ClientMethodSessionRequestPermission:
		var request acp.RequestPermissionRequest
		_ = json.Unmarshal(m.Params, &request) // with no options read, it is refused
		s.send(rpcMessage{ID: m.ID}, acp.RequestPermissionResponse{Outcome: s.permit(request)})
	case m.Method != "": // we offer no files or terminals: the program uses its own, inside the sandbox
		s.send(rpcMessage{ID: m.ID, Error: acp.NewMethodNotFound(m.Method)}, nil)
	case string(bytes.Trim(m.ID, `"`)) != strconv.Itoa(s.lastID):
	case m.Error != nil:
		s.finish(true, describe(m.Error))
	case m.Result != nil:
		s.onResult(m.Result)
	}
	return s.flush()
}

// describe words an error. Its message may be only "Internal error", with the cause in its data.
func describe(e *acp.RequestError) string {
	if reason, _ := diagnose(e.Message); reason != "" || e.Data == nil {
		return e.Message
	}
	return e.Message + " " + string(e.Data)
}
