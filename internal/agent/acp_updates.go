package agent

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/coder/acp-go-sdk"

	"subagy/internal/job"
)

// update turns the agent's words and tool calls into events.
func (s *acpStream) update(u acp.SessionUpdate) {
	switch {
	case u.AgentMessageChunk != nil:
		s.hear(u.AgentMessageChunk)
	case u.ToolCall != nil:
		c := u.ToolCall
		s.track(acpCall{c.ToolCallId, c.Title, c.Kind, c.Status, c.RawInput, c.Content})
	case u.ToolCallUpdate != nil:
		c := u.ToolCallUpdate
		s.track(acpCall{c.ToolCallId, given(c.Title), given(c.Kind), given(c.Status), given(c.RawInput), given(c.Content)})
	}
}

// given is the value of a field that an update may leave out.
func given[T any](field acp.Patch[T]) T {
	value, _ := field.Value()
	return value
}

func (s *acpStream) hear(chunk *acp.SessionUpdateAgentMessageChunk) {
	var usage acp.Usage
	if json.Unmarshal(chunk.Meta["usage"], &usage) == nil { // Qwen Code's way to report it
		s.metered = true
		s.spend(tokensOf(usage))
	}
	text := chunk.Content.Text
	if text == nil || text.Text == "" {
		return
	}
	if id := chunk.MessageId; id != nil && *id != s.messageID {
		s.messageID = *id
		s.emit(s.words.stop()...)
	}
	s.refused = ""
	s.emit(s.words.add(text.Text)...)
}

// acpCall is what one update says of a tool call.
type acpCall struct {
	id      acp.ToolCallId
	title   string
	kind    acp.ToolKind
	status  acp.ToolCallStatus
	input   json.RawMessage
	content []acp.ToolCallContent
}

// track reports a call once it is known what the call is about, or once it runs.
func (s *acpStream) track(c acpCall) {
	var in toolInput
	decode(c.input, &in)
	id := oneLine(string(c.id))
	title := cmp.Or(oneLine(c.title), s.announced[id], "tool")
	delete(s.announced, id)
	switch {
	case in.subject(s.req.Root) != "":
		s.call(id, cmp.Or(string(c.kind), "tool"), in)
	case c.status != "" && c.status != acp.ToolCallStatusPending:
		s.call(id, title, in)
	case len(s.announced) < maxCalls && !s.calls[id]:
		s.announced[id] = title
	}
	switch c.status {
	case acp.ToolCallStatusCompleted:
		s.called(id, "")
	case acp.ToolCallStatusFailed:
		s.called(id, cmp.Or(firstText(c.content), "failed"))
	}
}

func firstText(content []acp.ToolCallContent) string {
	for _, c := range content {
		if c.Content != nil && c.Content.Content.Text != nil {
			return c.Content.Content.Text.Text
		}
	}
	return ""
}

// permit allows what a writing job asks, since the sandbox is what confines it,
// and refuses what a read-only job asks. An answer for this once is preferred:
// a program stores one for always in the user's settings.
func (s *acpStream) permit(request acp.RequestPermissionRequest) acp.RequestPermissionOutcome {
	c := request.ToolCall
	if request.SessionId == s.session {
		s.track(acpCall{id: c.ToolCallId, title: given(c.Title), kind: given(c.Kind), input: given(c.RawInput)})
	}
	kinds := []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindAllowAlways}
	if s.req.ReadOnly {
		kinds, s.refused = []acp.PermissionOptionKind{acp.PermissionOptionKindRejectOnce}, cmp.Or(oneLine(given(c.Title)), "a tool")
	}
	for _, kind := range kinds {
		if i := slices.IndexFunc(request.Options, func(o acp.PermissionOption) bool { return o.Kind == kind }); i >= 0 && !s.cancelled {
			return acp.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId)
		}
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}

// tokensOf goes by the total, since programs differ in whether input includes
// cached tokens and output includes thinking.
func tokensOf(u acp.Usage) job.Usage {
	none := new(int64)
	spent := job.Usage{Input: u.InputTokens, Output: u.OutputTokens, Thinking: *cmp.Or(u.ThoughtTokens, none), CacheRead: *cmp.Or(u.CachedReadTokens, none)}
	if spent.Input+spent.Output+spent.Thinking <= u.TotalTokens {
		spent.Output += spent.Thinking
	}
	if rest := u.TotalTokens - spent.CacheRead - spent.Output; rest >= 0 {
		spent.Input = rest
	}
	return spent
}
