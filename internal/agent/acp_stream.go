package agent

import (
	"cmp"
	"fmt"

	"github.com/coder/acp-go-sdk"

	"subagy/internal/job"
)

// maxRefusals is how often an agent is told to go on after it was refused permission.
const maxRefusals = 3

// goOn is for agents that take a refusal for the user's wish to stop.
const goOn = "That was refused, because this job may only read. Go on without it, and give your answer."

// acpStream is the client's side of one attempt: initialize, open a session,
// set its options, and prompt. Each step starts when the last one is answered.
type acpStream struct {
	record
	rpc
	prompt  string // until it is sent
	session acp.SessionId

	prompting  bool // a prompt is under way; updates at other times are replayed history
	cancelled  bool
	forgotten  bool       // the session to resume is unknown to the program
	unfinished bool       // the turn hit a limit, so another may finish the task
	reason     job.Reason // of the failure, where the protocol tells it
	refused    string     // the tool call that was refused, if the agent has said nothing since
	refusals   int

	messageID acp.MessageId
	announced map[string]string // titles of tool calls whose input is yet to come
	metered   bool              // tokens were reported along the way
}

func newACPStream(p *program, req Request, prompt string) *acpStream {
	s := &acpStream{record: newRecord(p, req), prompt: prompt, announced: map[string]string{}}
	ask(s, acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber}, s.openSession)
	return s
}

// openSession names the session as a conversation only if the program can
// return to it. Otherwise every round's prompt holds the whole task.
func (s *acpStream) openSession(hello acp.InitializeResponse) {
	can := hello.AgentCapabilities
	var more []string
	if s.req.Dir != s.req.Root && can.SessionCapabilities.AdditionalDirectories != nil {
		more = []string{s.req.Root}
	}
	method := ""
	if can.SessionCapabilities.Resume != nil {
		method = acp.AgentMethodSessionResume
	} else if can.LoadSession {
		method = acp.AgentMethodSessionLoad
	}
	switch {
	case hello.ProtocolVersion != acp.ProtocolVersionNumber:
		s.fail(job.NotInstalled, fmt.Sprintf("%s speaks version %d of the protocol, not %d", s.name, hello.ProtocolVersion, acp.ProtocolVersionNumber))
	case !s.resuming():
		request := acp.NewSessionRequest{Cwd: s.req.Dir, AdditionalDirectories: more, McpServers: []acp.McpServer{}}
		ask(s, acp.AgentMethodSessionNew, request, func(opened acp.NewSessionResponse) {
			if s.session = opened.SessionId; method == "" {
				opened.SessionId = ""
			}
			s.start(string(opened.SessionId))
			s.configure(opened.ConfigOptions)
		})
	case method == "":
		s.forgotten = true
		s.finish(true, "")
	default: // the two methods have the same parameters and result
		s.session, s.forgotten = acp.SessionId(s.req.Conversation), true
		request := acp.LoadSessionRequest{SessionId: s.session, Cwd: s.req.Dir, AdditionalDirectories: more, McpServers: []acp.McpServer{}}
		ask(s, method, request, func(opened acp.ResumeSessionResponse) {
			s.forgotten = false
			s.start(s.req.Conversation)
			s.configure(opened.ConfigOptions)
		})
	}
}

// configure sets the model and then the effort, whose choices depend on the model, and prompts.
func (s *acpStream) configure(options []acp.SessionConfigOption) {
	what, wanted, category := "model", &s.req.Model, acp.SessionConfigOptionCategoryModel
	if *wanted == "" {
		what, wanted, category = "effort", &s.req.Effort, acp.SessionConfigOptionCategoryThoughtLevel
	}
	if *wanted == "" {
		s.useModel(selectorFor(options, acp.SessionConfigOptionCategoryModel).current())
		s.sendPrompt(s.prompt)
		s.prompt = ""
		return
	}
	selector := selectorFor(options, category)
	value, ok := selector.find(*wanted)
	if !ok {
		s.fail(job.BadModel, fmt.Sprintf("%s has no %s %q; it offers %s", s.name, what, *wanted, selector))
		return
	}
	*wanted = ""
	request := acp.SetSessionConfigOptionValueId{SessionId: s.session, ConfigId: selector.id, Value: value}
	ask(s, acp.AgentMethodSessionSetConfigOption, request, func(set acp.SetSessionConfigOptionResponse) { s.configure(set.ConfigOptions) })
}

func (s *acpStream) sendPrompt(text string) {
	s.prompting = true
	ask(s, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: s.session, Prompt: []acp.ContentBlock{acp.TextBlock(text)}}, s.endTurn)
}

func (s *acpStream) endTurn(turn acp.PromptResponse) {
	s.answer.Turns++
	if turn.Usage != nil && !s.metered {
		s.spend(tokensOf(*turn.Usage))
	}
	s.emit(s.words.stop()...)
	switch {
	case s.cancelled:
		s.finish(true, s.name+" was cancelled")
	case s.refused != "" && s.refusals < maxRefusals:
		s.refused = ""
		s.refusals++
		s.sendPrompt(goOn)
	case s.refused != "":
		s.fail(job.Denied, s.name+" stopped because it was refused permission for "+s.refused)
	case turn.StopReason == acp.StopReasonEndTurn:
		s.deliver(s.words.object)
		s.finish(false, "")
	default:
		s.unfinished = turn.StopReason == acp.StopReasonMaxTokens || turn.StopReason == acp.StopReasonMaxTurnRequests
		s.fail(job.AgentFailed, s.name+" stopped early: "+cmp.Or(string(turn.StopReason), "it gave no reason"))
	}
}

// fail ends the attempt for a reason that needs no diagnosis.
func (s *acpStream) fail(reason job.Reason, message string) {
	s.reason = reason
	s.finish(true, message)
}

// Replies reports the input as finished once the turn has, which makes the program exit.
func (s *acpStream) Replies() (lines []byte, last bool) { return s.take(), s.answered }

func (s *acpStream) Cancel() bool {
	if !s.prompting || s.answered || s.cancelled {
		return false
	}
	s.cancelled = true
	s.send(rpcMessage{Method: acp.AgentMethodSessionCancel}, acp.CancelNotification{SessionId: s.session})
	return true
}

// End goes by the protocol once the turn has ended: some programs exit 1 when their input closes.
func (s *acpStream) End(exit Exit) Outcome {
	if s.answered && !exit.TimedOut {
		exit.Code, exit.Stderr = 0, ""
	}
	out := s.record.End(exit)
	switch {
	case exit.TimedOut || s.cancelled:
	case s.reason != "":
		out.Failure, out.Retryable = s.failure(s.reason, s.fault), s.unfinished
	case s.forgotten && s.answered && out.Failure.Reason == job.AgentFailed: // programs agree on no error for it
		out.Lost = true
	}
	return out
}
