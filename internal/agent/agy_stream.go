package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"subagy/internal/job"
)

type agyLine struct {
	Event        string `json:"event"`
	Type         string `json:"type"` // "result" when the line is itself an agyResult
	Conversation string `json:"conversation_id"`
	Init         struct {
		Model string `json:"model"`
	} `json:"init"`
	Step   agyStep   `json:"step_update"`
	Result agyResult `json:"result"`
}

type agyStep struct {
	Index int       `json:"step_index"`
	State string    `json:"state"`
	Type  string    `json:"step_type"`
	Text  string    `json:"text_delta"`
	Usage job.Usage `json:"usage"`
	Tool  string    `json:"tool_name"`
	Info  struct {
		Parameters toolInput `json:"parameters"`
		Error      apiError  `json:"error"`
	} `json:"tool_info"`
}

// agyResult's Usage and Turns cover the whole conversation.
type agyResult struct {
	Conversation string          `json:"conversation_id"`
	Status       string          `json:"status"`
	Response     string          `json:"response"`
	Error        string          `json:"error"`
	Finished     string          `json:"finished_reason"`
	Structured   json.RawMessage `json:"structured_output"`
	Usage        job.Usage       `json:"usage"`
	Turns        int             `json:"num_turns"`
	Denied       []struct {
		Action string `json:"action"`
	} `json:"denied_actions"`
}

// sendsFinish is the memo of a conversation that has had a finish step.
const sendsFinish = "finish"

type agyStream struct {
	record
	transcript transcript

	counted agyStep // the last step that carried usage
	retried bool    // a model request failed in this run
	rested  bool    // the latest work was a complete response
	final   bool    // a finish step delivered the structured answer in this run
	memo    string  // sendsFinish, or else the digest of the conversation's latest structured answer

	finished string // the result's finished_reason
	denied   []string
	artifact bool // the result's only complaint is of an artifact path
}

func newAgyStream(req Request) *agyStream {
	return &agyStream{record: newRecord(&agyProgram, req), memo: req.Memo, transcript: markTranscript(req.Conversation)}
}

func (s *agyStream) Line(text []byte) []job.Event {
	var line agyLine
	if s.answered || !decode(text, &line) {
		return nil
	}
	switch {
	case line.Event == "init":
		s.start(line.Conversation)
		s.useModel(line.Init.Model)
	case line.Event == "step_update":
		s.step(line.Step)
	case line.Event == "result":
		s.result(line.Result)
	case line.Type == "result" && decode(text, &line.Result):
		s.result(line.Result)
	}
	return s.flush()
}

func (s *agyStream) step(step agyStep) {
	active := step.State == "ACTIVE"
	switch step.Type {
	case "user_input":
		s.answer.Turns++
	case "agent_response":
		s.emit(s.words.add(step.Text)...)
		if !active {
			s.emit(s.words.stop()...)
		}
		s.rested = step.State == "DONE"
	case "tool", "subagent":
		id := strconv.Itoa(step.Index)
		s.call(id, cmp.Or(step.Tool, step.Type), step.Info.Parameters)
		if step.State == "ERROR" {
			s.called(id, cmp.Or(step.Info.Error.Message, "failed"))
		} else if !active {
			s.called(id, "")
		}
		s.rested = false
	case "error_message":
		s.retried = true
		s.retry("")
	case "finish":
		s.final, s.memo = step.State != "ERROR", sendsFinish
	}
	if step.Usage != (job.Usage{}) {
		if step.Index != s.counted.Index {
			s.counted = agyStep{Index: step.Index}
		}
		s.spend(*step.Usage.Minus(&s.counted.Usage))
		s.counted.Usage = step.Usage
	}
}

func (s *agyStream) result(r agyResult) {
	if !s.started && validID(r.Conversation) {
		s.answer.Conversation = r.Conversation
	}
	if s.answer.Usage == nil {
		s.spendUpTo(r.Usage)
	}
	if !s.resuming() {
		s.answer.Turns = max(s.answer.Turns, r.Turns)
	}
	if s.fresh(r.Structured) {
		s.deliver(r.Structured)
	}
	if s.answer.Usage == nil && s.answer.Structured != nil { // a new answer is never free, so the figure was no running total
		s.spend(r.Usage)
	}
	s.respond(r.Response)
	for _, d := range r.Denied[:min(len(r.Denied), 20)] {
		s.denied = append(s.denied, oneLine(d.Action))
	}
	s.finished = r.Finished
	s.artifact = strings.Contains(cmp.Or(r.Error, r.Response), "not a valid artifact path")
	s.finish(r.Status != "SUCCESS" || r.Finished != "", r.Error)
	s.answer.Status = oneLine(r.Status)
}

// fresh reports whether a structured answer is this run's, since on resume the
// result can repeat an earlier turn's. A finish step tells. In a conversation
// that has never had one, the answer must differ from the last.
func (s *agyStream) fresh(answer json.RawMessage) bool {
	if s.memo == sendsFinish || !isObject(answer) {
		return s.final || !s.resuming()
	}
	last := s.memo
	s.memo = fmt.Sprintf("%08x", crc32.ChecksumIEEE(answer))
	return s.memo != last || !s.resuming()
}

// respond takes the result's text as the answer's, and shows it unless the
// steps already did. It may hold the JSON answer twice, which the steps tell
// apart better.
func (s *agyStream) respond(response string) {
	s.emit(s.words.stop()...)
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	streamed := s.words.all.String()
	if response == "" || len(streamed) >= maxText || squeeze(streamed) == squeeze(response) {
		return
	}
	s.emit(s.words.message(strings.TrimPrefix(response, streamed))...)
	s.words = &words{wantsJSON: s.words.wantsJSON}
	s.words.message(response)
}
