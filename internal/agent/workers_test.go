package agent

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"subagy/internal/job"
)

func TestCodexCommandLine(t *testing.T) {
	for want, req := range map[string]Request{
		"workspace-write": {}, "read-only": {ReadOnly: true}, "danger-full-access": {ReadOnly: true, Confined: true},
	} {
		launch, _ := begin(t, codex{}, req)
		equal(t, "sandbox", value(launch.Args, "-s"), want)
		equal(t, "disabled", value(launch.Args, "--disable"), "hooks")
	}
	req := withReport()
	req.Conversation = "c-1"
	launch, _ := begin(t, codex{}, req)
	equal(t, "ending", strings.Join(launch.Args[len(launch.Args)-3:], " "), "resume c-1 -")
	var schema plainSchema
	if err := json.Unmarshal([]byte(read(t, value(launch.Args, "--output-schema"))), &schema); err != nil {
		t.Fatal(err)
	}
	equal(t, "required", len(schema.Required), len(schema.Properties))
	equal(t, "open to more", *schema.Additional, false)
}

func TestCodexGetsItsProvidersKey(t *testing.T) {
	write(t, newHome(t)+"/.codex/config.toml", "model_provider='a'\n[model_providers.a]\nenv_key='A_KEY'\n[model_providers.b]\nenv_key='B_KEY'\n")
	env := codex{}.Needs().Env
	equal(t, "the chosen provider's", slices.Contains(env, "A_KEY"), true)
	equal(t, "another's", slices.Contains(env, "B_KEY"), false)
}

func TestClaudeCommandLine(t *testing.T) {
	launch, _ := begin(t, claude{}, Request{})
	contains(t, value(launch.Args, "--settings"), `"disableAllHooks":true`)
	equal(t, "the flag that root cannot use", slices.Contains(launch.Args, "--dangerously-skip-permissions"), false)
	launch, _ = begin(t, claude{}, Request{ReadOnly: true})
	equal(t, "tools", value(launch.Args, "--tools"), "Read,Grep,Glob")
}

func TestClaudeUsageLimit(t *testing.T) {
	a := replay(t, claude{}, Request{}, `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":2000000000}}
{"type":"result","is_error":true,"result":"Request rejected","api_error_status":429}`, Exit{Code: 1})
	a.expect(t, job.QuotaSpent, false)
	equal(t, "reset", a.Failure.ResetsAt.Unix(), 2000000000)
}

func TestGeminiAnswersAfterItsLastTool(t *testing.T) {
	a := replay(t, gemini{}, withReport(), `{"type":"message","role":"assistant","content":"{\"summary\":\"early\"}"}
{"type":"tool_use","tool_id":"t"}
{"type":"result","status":"success"}`, Exit{})
	equal(t, "report", string(a.Answer.Structured), "")
}

func TestGeminiGetsNoMentions(t *testing.T) {
	launch, _ := begin(t, gemini{}, Request{Prompt: `See @a.txt and \@b.`})
	contains(t, launch.Stdin, `See \@a.txt and \\@b.`, "backslash")
	equal(t, "unescaped", strings.Count(launch.Stdin, "@"), strings.Count(launch.Stdin, `\@`))
}

func TestCommandAnswersWithItsLastJSONLine(t *testing.T) {
	a := replay(t, backends["command"], withReport(), "one\n{\"log\":1}\n"+report+"\nbye\n", Exit{})
	equal(t, "report", string(a.Answer.Structured), report)
	equal(t, "text", a.said(), "one\n{\"log\":1}\nbye\n")
}

func TestResetTime(t *testing.T) {
	now := time.Date(2030, 3, 17, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"Resets in 1h2m3s.":                   time.Hour + 2*time.Minute + 3*time.Second,
		"Your quota will reset after 1.5s.":   1500 * time.Millisecond,
		"try again at 1:30 PM.":               91 * time.Minute,
		"try again at Mar 18th, 2030 1:00 AM": 13*time.Hour + time.Minute,
	} {
		equal(t, text, resetTime(text, now).Sub(now), want)
	}
	equal(t, "unknown", resetTime("Resets in a while", now), nil)
}

func TestCutObject(t *testing.T) {
	for text, want := range map[string][2]string{
		"```json\n{\n\"a\": 1\n}\n```\nBye": {"Bye", "{\n\"a\": 1\n}"},
		"{\"a\":1}\n{\"b\":2}":              {"{\"a\":1}\n", `{"b":2}`},
		"{ broken\n{\"b\":2}":               {"{ broken\n", `{"b":2}`},
		"{\"a\":1,\n{\"b\":2}":              {"{\"a\":1,\n", `{"b":2}`},
		"{\"cut\":[\n{\"b\":2}":             {"{\"cut\":[\n{\"b\":2}", ""},
		"```go\nf({})\n```":                 {"```go\nf({})\n```", ""},
	} {
		rest, object := cutObject(text)
		equal(t, text, [2]string{rest, string(object)}, want)
	}
}

func TestPiecesReadAsTheWholeMessage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "\n", "{", "}", `"k":1`, "```", "json\n", "b\n{", report})).Draw(t, "pieces")
		whole, split := &words{wantsJSON: true}, &words{wantsJSON: true}
		whole.message(strings.Join(pieces, ""))
		for _, piece := range pieces {
			split.add(piece)
		}
		split.stop()
		if whole.prose.String() != split.prose.String() || string(whole.object) != string(split.object) {
			t.Fatalf("whole: %q, %s; in pieces: %q, %s", whole.prose.String(), whole.object, split.prose.String(), split.object)
		}
	})
}
