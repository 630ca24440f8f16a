package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"subagy/internal/job"
	"subagy/schemas"
)

// subject is an adapter, with the two streams that each has in testdata. In
// work, the agent says narration, runs `go test` and delivers report. In
// failure, it ends with the error PROBLEM.
type subject struct {
	Backend
	work, failure string
	converses     bool // it has conversations, tool calls and token counts
	acp           bool // what the others are told by flags and tell by exiting goes over the protocol
}

const narration = "The quota reached 401."

func TestConformance(t *testing.T) {
	newHome(t)
	rules := map[string]func(*testing.T, subject){
		"work": conformWork, "failures": conformFailures, "no result": conformNoResult, "garbage": conformGarbage,
		"launch": conformLaunch, "resume": conformResume, "plain text": conformPlain, "needs": conformNeeds,
	}
	for name, b := range backends {
		path := "testdata/streams/" + name
		_, acp := b.(acpAgent)
		if acp {
			path = "testdata/streams/acp"
		}
		s := subject{b, read(t, path+"-work.jsonl"), read(t, path+"-error.jsonl"), name != "command", acp}
		for rule, test := range rules {
			t.Run(name+"/"+rule, func(t *testing.T) { test(t, s) })
		}
	}
}

func withReport() Request { return Request{Schema: schemas.Report.JSON()} }

func conformWork(t *testing.T, s subject) {
	a := replay(t, s, withReport(), s.work, Exit{Stderr: "Attempt 1 failed with status 429\n"})
	a.expect(t, "", false)
	equal(t, "report", string(a.Answer.Structured), report)
	equal(t, "text", strings.TrimSpace(a.Answer.Text), narration)
	equal(t, "events' text", strings.TrimSpace(a.said()), narration)
	if !s.converses {
		return
	}
	equal(t, "first event", a.events[0], job.Event{Kind: job.EventStarted, ID: "c-1"})
	equal(t, "last event", a.events[len(a.events)-1].Kind, job.EventAnswered)
	equal(t, "conversation", a.Answer.Conversation, "c-1")
	equal(t, "calls", len(a.texts(job.EventTool)), 1)
	equal(t, "calls ended", len(a.texts(job.EventToolDone)), 1)
	contains(t, a.texts(job.EventTool)[0], "go test")
	equal(t, "tokens", a.tokens(), 120)
	equal(t, "cache reads", a.Answer.Usage.CacheRead, 30)
	var sum *job.Usage
	for _, e := range a.events {
		sum = sum.Plus(e.Usage)
	}
	equal(t, "events' usage", *sum, *a.Answer.Usage)
	replay(t, s, withReport(), s.work, Exit{Code: 143, Lingered: true}).expect(t, "", false)
}

func conformFailures(t *testing.T, s subject) {
	for problem, want := range map[string]job.Reason{
		"Error 401: invalid api key":               job.Auth,
		"429: quota reached. Resets in 2h":         job.QuotaSpent,
		"status 429 Too Many Requests":             job.RateLimit,
		"dial tcp: connection refused":             job.Network,
		"HTTP 503":                                 job.Network,
		"The model `x` does not exist":             job.BadModel,
		"model was not found":                      job.BadModel,
		"something new went wrong at offset 40129": job.AgentFailed,
	} {
		exit := Exit{Code: 1}
		if !s.converses {
			exit.Stderr = problem
		}
		a := replay(t, s, withReport(), strings.ReplaceAll(s.failure, "PROBLEM", problem), exit)
		a.expect(t, want, want == job.RateLimit || want == job.Network)
		contains(t, a.Failure.Message, problem)
		equal(t, "has a reset time", a.Failure.ResetsAt != nil, want == job.QuotaSpent)
	}
	afterAnswer := job.AgentFailed
	if s.acp {
		afterAnswer = ""
	}
	replay(t, s, withReport(), s.work, Exit{Code: 1}).expect(t, afterAnswer, false)
	replay(t, s, withReport(), "", Exit{Code: 127}).expect(t, job.NotInstalled, false)
}

func conformNoResult(t *testing.T, s subject) {
	replay(t, s, withReport(), "", Exit{}).expect(t, job.NoResult, true)
	cut := s.work[:strings.LastIndex(strings.TrimSpace(s.work), "\n")+1]
	for want, exit := range map[job.Reason]Exit{job.NoResult: {Code: 137, Stderr: "status 401"}, job.Timeout: {Code: 143, TimedOut: true}} {
		a := replay(t, s, withReport(), cut, exit)
		a.expect(t, want, true)
		contains(t, a.Answer.Text, narration)
		equal(t, "kept the conversation", a.Answer.Conversation == "c-1", s.converses)
	}
}

func conformGarbage(t *testing.T, s subject) {
	const garbage = "\n\x00\xff\nnull\n[1]\n{\"broken\n" + `{"type":7,"event":[],"item":"x","message":3,"result":true}` + "\n" + `{"type":"new","event":"new"}` + "\n"
	a := replay(t, s, withReport(), garbage+strings.Replace(s.work, "\n", "\r\n"+garbage, 1), Exit{})
	a.expect(t, "", false)
	equal(t, "report", string(a.Answer.Structured), report)

	flood := strings.Repeat("é", maxText)
	a = replay(t, s, withReport(), strings.Replace(s.work, "reached 401.", flood, 1), Exit{})
	equal(t, "report after a flood", string(a.Answer.Structured), report)
	if len(a.Answer.Text) > maxText+10 || !utf8.ValidString(a.Answer.Text) {
		t.Errorf("kept %d bytes, or cut a character", len(a.Answer.Text))
	}
}

func conformPlain(t *testing.T, s subject) {
	a := replay(t, s, Request{}, s.work, Exit{})
	a.expect(t, "", false)
	contains(t, a.Answer.Text, narration)
	equal(t, "structured answer", string(a.Answer.Structured), "")

	unreported := strings.NewReplacer(`"structured_output"`, `"other"`, report, `"words"`, `{\"summary`, `\"summary`).Replace(s.work)
	a = replay(t, s, withReport(), unreported, Exit{})
	a.expect(t, "", false)
	equal(t, "missing report", string(a.Answer.Structured), "")
}

// told is everything that a launch tells its program, files included.
func told(t *testing.T, s subject, req Request) string {
	req.Files = t.TempDir()
	a := replay(t, s, req, s.work, Exit{})
	all := slices.Concat(a.launch.Args, a.launch.Env, []string{a.launch.Stdin, a.sent})
	files, _ := os.ReadDir(req.Files)
	for _, f := range files {
		all = append(all, read(t, filepath.Join(req.Files, f.Name())))
	}
	return strings.NewReplacer(req.Files, "", `\"`, `"`).Replace(strings.Join(all, "\n"))
}

func conformLaunch(t *testing.T, s subject) {
	const prompt = "Do --write 'this' \"now\" \\ $(rm) <b>\n日本語\n"
	a := replay(t, s, Request{Prompt: prompt}, s.work, Exit{})
	launch := a.launch
	var wrapped struct {
		Message struct{ Content string }
		Params  struct{ Prompt [1]struct{ Text string } }
	}
	if s.acp {
		launch.Stdin = strings.Split(a.sent, "\n")[2]
	}
	if json.Unmarshal([]byte(launch.Stdin), &wrapped) == nil {
		launch.Stdin = wrapped.Message.Content + wrapped.Params.Prompt[0].Text
	}
	equal(t, "stdin", launch.Stdin, prompt)
	equal(t, "prompt in argv", strings.Contains(strings.Join(launch.Args, " "), "--write"), false)
	equal(t, "announces", launch.Announces, s.converses)

	contains(t, told(t, s, withReport()), `"files_changed"`)
	contains(t, told(t, s, Request{Model: "some-model"}), "some-model")
	if told(t, s, Request{ReadOnly: true}) == told(t, s, Request{}) || s.acp && !strings.Contains(told(t, s, Request{ReadOnly: true}), `"optionId":"no"`) {
		t.Error("read-only changes nothing")
	}
	equal(t, "no model is valid", s.Validate("", ""), nil)
	if s.Validate("--write", "") == nil {
		t.Error("a flag passes for a model")
	}
}

func conformResume(t *testing.T, s subject) {
	req := withReport()
	req.Conversation = "c-1"
	a := replay(t, s, req, s.work, Exit{})
	a.expect(t, "", false)
	equal(t, "names the conversation", slices.Contains(a.launch.Args, "c-1") || strings.Contains(a.sent, `"session/resume"`), s.converses)
	req.Conversation = "c-0"
	other := strings.Replace(s.work, `"id":2,"result"`, `"id":2,"error"`, 1)
	equal(t, "lost", replay(t, s, req, other, Exit{}).Lost, s.converses)
	for _, id := range []string{"--yolo", "../other", "a b"} {
		a := replay(t, s, withReport(), strings.ReplaceAll(s.work, "c-1", id), Exit{})
		equal(t, "forged id", a.Answer.Conversation, "")
		_, _, err := s.Begin(Request{Conversation: id, Files: t.TempDir()})
		equal(t, "refuses "+id, err != nil, s.converses)
	}
}

func conformNeeds(t *testing.T, s subject) {
	needs := s.Needs()
	for _, path := range slices.Concat(needs.Dirs, needs.Files) {
		if !strings.HasPrefix(path, os.Getenv("HOME")+"/.") && !slices.Contains(keychain(), path) {
			t.Errorf("it wants to write %s", path)
		}
	}
	if s.Quota("") == "" {
		t.Error("its quota has no name")
	}
}

func FuzzStreams(f *testing.F) {
	files, _ := filepath.Glob("testdata/streams/*")
	for _, file := range files {
		f.Add(read(f, file), "AGY_ERROR: {}\nResets in 1h", uint8(len(file)))
	}
	f.Setenv("HOME", f.TempDir())
	schema := schemas.Report.JSON()
	f.Fuzz(func(t *testing.T, stdout, stderr string, bits uint8) {
		var req Request
		if bits&1 == 0 {
			req.Schema = schema
		}
		if bits&2 != 0 {
			req.Conversation = "c-1"
		}
		for _, stream := range []Stream{
			newAgyStream(req), &geminiStream{newRecord(&geminiProgram, req)}, &codexStream{newRecord(&codexProgram, req)},
			&claudeStream{record: newRecord(&claudeProgram, req)}, newCommand("mine", nil).stream(req),
			newACPStream(kimiCode.program, req, "Do it."),
		} {
			a := feed(stream, stdout, Exit{Code: int(bits >> 6), Stderr: stderr, TimedOut: bits&4 != 0})
			if _, err := json.Marshal(a.Outcome); err != nil {
				t.Fatalf("the outcome cannot be stored: %v", err)
			}
			switch id := a.Answer.Conversation; {
			case id != "" && !validID(id), a.tokens() < 0:
				t.Fatalf("bad answer: %+v", a.Answer)
			case a.Failure == nil && (bits&4 != 0 || a.Retryable || a.Lost || a.Answer.Text == "" && a.Answer.Structured == nil):
				t.Fatalf("false success: %+v", a.Outcome)
			case a.Failure != nil && a.Failure.Hint == "":
				t.Fatalf("no hint: %+v", a.Failure)
			}
		}
	})
}
