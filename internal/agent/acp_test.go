package agent

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"

	"subagy/internal/config"
	"subagy/internal/job"
)

func rpcResult(id int, body string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":%s}`+"\n", id, body)
}

func greeting(capabilities string) string {
	return rpcResult(1, `{"protocolVersion":1,"agentCapabilities":{`+capabilities+`}}`)
}

func chunk(session, text string) string {
	return fmt.Sprintf(`{"method":"session/update","params":{"sessionId":%q,"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}}}}`+"\n", session, text)
}

func turnEnds(id int) string { return rpcResult(id, `{"stopReason":"end_turn"}`) }

var opened = greeting(`"loadSession":true`) + rpcResult(2, `{"sessionId":"c-1"}`)

const wantsToWrite = `{"id":"p","method":"session/request_permission","params":{"sessionId":"c-1","toolCall":{"toolCallId":"t","title":"rm a"},` +
	`"options":[{"optionId":"always","kind":"allow_always","name":"a"},{"optionId":"once","kind":"allow_once","name":"b"},{"optionId":"no","kind":"reject_once","name":"c"}]}}` + "\n"

func speak(t *testing.T, req Request, stdout string) attempt {
	t.Helper()
	return replay(t, backends["acp"], req, stdout, Exit{})
}

func TestACPPermissions(t *testing.T) {
	answers := chunk("c-1", "done")
	contains(t, speak(t, Request{}, opened+wantsToWrite+answers+turnEnds(3)).sent, `"id":"p","result":{"outcome":{"optionId":"once"`)

	a := speak(t, Request{ReadOnly: true}, opened+wantsToWrite+answers+turnEnds(3))
	a.expect(t, "", false)
	contains(t, a.sent, `"optionId":"no"`)
	equal(t, "prompts", strings.Count(a.sent, "session/prompt"), 1)

	noWayToRefuse := strings.Replace(wantsToWrite, "reject_once", "allow_once", 1)
	contains(t, speak(t, Request{ReadOnly: true}, opened+noWayToRefuse).sent, `"outcome":"cancelled"`)
}

func TestACPAgentThatStopsAtARefusalIsToldToGoOn(t *testing.T) {
	stops := opened + chunk("c-1", "Let me see.") + wantsToWrite + turnEnds(3)
	a := speak(t, Request{ReadOnly: true}, stops+chunk("c-1", "It is fine.")+turnEnds(4))
	a.expect(t, "", false)
	contains(t, a.sent, goOn)
	contains(t, a.Answer.Text, "It is fine.")

	for i := range maxRefusals {
		stops += wantsToWrite + turnEnds(4+i)
	}
	a = speak(t, Request{ReadOnly: true}, stops)
	a.expect(t, job.Denied, false)
	contains(t, a.Failure.Message, "rm a")
}

func TestACPResume(t *testing.T) {
	req, answers := Request{Conversation: "c-1"}, chunk("c-1", "new")+chunk("subagent", "other")+turnEnds(3)
	a := speak(t, req, greeting(`"loadSession":true`)+chunk("c-1", "old")+rpcResult(2, "null")+answers)
	a.expect(t, "", false)
	contains(t, a.sent, `"session/load"`)
	equal(t, "words", a.Answer.Text, "new")

	a = speak(t, Request{}, greeting("")+rpcResult(2, `{"sessionId":"c-1"}`)+answers)
	a.expect(t, "", false)
	equal(t, "conversation of a program that cannot resume", a.Answer.Conversation, "")
	equal(t, "lost, as it no longer can", speak(t, req, greeting("")).Lost, true)

	for message, lost := range map[string]bool{"service failure": true, "Authentication required": false} {
		a = speak(t, req, greeting(`"loadSession":true`)+`{"id":2,"error":{"code":-32603,"message":"`+message+`"}}`)
		equal(t, "lost after "+message, a.Lost, lost)
	}
}

func TestACPModelAndEffort(t *testing.T) {
	const models = `{"id":"m","name":"M","category":"model","type":"select","currentValue":"_1","options":` +
		`[{"group":"g","name":"G","options":[{"value":"_1","name":"Big"},{"value":"p/small","name":"Small"}]}]}`
	const efforts = `{"id":"e","name":"E","category":"thought_level","type":"select","currentValue":"low","options":[{"value":"high","name":"High"}]}`
	start, both := greeting("")+rpcResult(2, `{"sessionId":"c-1","configOptions":[`+models+`]}`), `{"configOptions":[`+models+`,`+efforts+`]}`
	a := speak(t, Request{Model: "big", Effort: "high"}, start+rpcResult(3, both)+rpcResult(4, both)+chunk("c-1", "done")+turnEnds(5))
	a.expect(t, "", false)
	contains(t, a.sent, `"configId":"m","sessionId":"c-1","value":"_1"`, `"configId":"e","sessionId":"c-1","value":"high"`)
	equal(t, "models", strings.Join(a.Answer.Models, ","), "Big")

	for want, req := range map[string]Request{`no model "x"; it offers Big, p/small`: {Model: "x"}, `no effort "low"; it offers no choice`: {Effort: "low"}} {
		a = speak(t, req, start)
		a.expect(t, job.BadModel, false)
		contains(t, a.Failure.Message, want)
		equal(t, "prompted", strings.Contains(a.sent, "session/prompt"), false)
	}
}

func TestACPEndings(t *testing.T) {
	said := opened + chunk("c-1", report)
	for stdout, want := range map[string]struct {
		reason    job.Reason
		retryable bool
	}{
		said + rpcResult(3, `{"stopReason":"max_tokens"}`): {job.AgentFailed, true},
		said + rpcResult(3, `{"stopReason":"refusal"}`):    {job.AgentFailed, false},
		said + rpcResult(3, `{"stopReason":7}`):            {job.AgentFailed, false},
		said + rpcResult(3, `null`):                        {job.AgentFailed, false},
		said + turnEnds(9):                                 {job.NoResult, true},
		opened + turnEnds(3):                               {job.NoResult, true},
		rpcResult(1, `{"protocolVersion":2}`):              {job.NotInstalled, false},
	} {
		speak(t, withReport(), stdout).expect(t, want.reason, want.retryable)
	}
	contains(t, speak(t, Request{}, opened+`{"id":5,"method":"fs/write_text_file","params":{}}`).sent, `"id":5,"error":{"code":-32601`)
}

func TestACPTokensAreCountedOnce(t *testing.T) {
	want := job.Usage{Input: 100, Output: 25, Thinking: 5, CacheRead: 30}
	for name, u := range map[string]acp.Usage{
		"all apart":    {InputTokens: 100, OutputTokens: 20},
		"all included": {InputTokens: 130, OutputTokens: 25},
	} {
		u.ThoughtTokens, u.CachedReadTokens, u.TotalTokens = new(int64(5)), new(int64(30)), 155
		equal(t, name, tokensOf(u), want)
	}
}

func TestAnACPCommandGetsTheStateOfTheProgramThatItRuns(t *testing.T) {
	home := newHome(t)
	a, err := Find("mine", &config.Config{Agents: map[string]config.Agent{"mine": {Command: []string{"agy", "acp"}, ACP: true}}})
	if err != nil || !slices.Contains(a.Needs().Dirs, home+"/"+agyState) {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestConfigKnowsTheBuiltInAgents(t *testing.T) {
	equal(t, "names", strings.Join(config.BuiltInAgents, " "), strings.Join(Names(&config.Config{}), " "))
}
