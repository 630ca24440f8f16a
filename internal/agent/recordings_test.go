package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"subagy/internal/job"
)

// Output of the real programs lies beside the repository, if anywhere.
const recordings = "../../../shared/"

type recording struct {
	exit       int
	resumes    string
	spent      job.Usage
	reason     job.Reason
	retryable  bool
	lost       bool
	says       string // in the failure's message, or else the answer's text
	structured string
	tokens     int64
	tools      int
	retries    int
	resets     time.Duration
}

const (
	unknownID = "00000000-0000-4000-8000-000000000000"
	hello     = `{"summary":"wrote hello.txt","tests_passed":true}`
)

var agyRecordings = map[string]recording{
	"bad-api-key":               {exit: 3, reason: job.Auth, says: "API key not valid", retries: 1},
	"bad-model":                 {exit: 1, reason: job.BadModel, says: "Gemini 3.8 Flash"},
	"denied-by-rule":            {says: "done", tokens: 11647, tools: 1},
	"logged-out":                {exit: 1, reason: job.Auth, retryable: true},
	"network-error":             {exit: 3, reason: job.Network, retryable: true, retries: 9},
	"print-timeout":             {exit: 3, reason: job.Timeout, retryable: true},
	"quota-exhausted":           {exit: 1, reason: job.QuotaSpent, retries: 5, resets: 144*time.Hour + 14*time.Minute + 57*time.Second},
	"quota-fail-fast":           {exit: 3, reason: job.QuotaSpent, resets: 22*time.Hour + 3*time.Minute + 37*time.Second},
	"rate-limit-429":            {exit: 3, reason: job.RateLimit, retryable: true, retries: 9},
	"resume-1-first-run":        {says: "done", tokens: 13892, tools: 2},
	"resume-2-second-run":       {resumes: "a3911ca4-59c0-4840-85ff-59d8e8dbd4b4", says: "again", tokens: 2247},
	"schema-retry-turn":         {structured: `{"ok":true}`, tokens: 35881},
	"schema-with-tool":          {structured: `{"color":"blue","count":2}`, tokens: 32041, tools: 1},
	"sigint-during-tool":        {exit: 1, reason: job.AgentFailed, says: "interrupted", tokens: 10729, tools: 1},
	"soft-denied-empty-success": {reason: job.Denied, says: "read_file", tokens: 11, tools: 4},
	"subagents":                 {says: "beta", tokens: 48149, tools: 1},
	"success-plain":             {says: "OK", tokens: 17612},
	"success-tools":             {says: "I'll write the file.\nDone.\n", tokens: 1260, tools: 4},
	"unavailable-503":           {exit: 1, reason: job.Network, retryable: true, says: "503"},
	"unknown-conversation":      {exit: 1, resumes: unknownID, reason: job.AgentFailed, lost: true},
}

var workerRecordings = map[string]recording{
	"claude-401":              {exit: 1, reason: job.Auth, retries: 2},
	"claude-429":              {exit: 1, reason: job.RateLimit, retryable: true, retries: 2},
	"claude-nokey":            {exit: 1, reason: job.Auth, says: "Not logged in"},
	"claude-readonly":         {says: "Could not write.", tokens: 240, tools: 1},
	"claude-resume":           {resumes: "1f7ef175-49fc-4644-9005-c7c4701fe283", spent: job.Usage{Input: 300, Output: 60, Total: 360}, tokens: 120},
	"claude-resume-unknown":   {exit: 1, resumes: unknownID, reason: job.AgentFailed, lost: true},
	"claude-root-bypass":      {exit: 1, reason: job.NoResult, retryable: true, says: "root/sudo"},
	"claude-schema":           {structured: hello, tokens: 120},
	"claude-schema-ignored":   {says: "not json\nnot json", tokens: 240},
	"claude-write":            {says: "Created hello.txt.", tokens: 360, tools: 2},
	"codex-401":               {exit: 1, reason: job.Auth, retries: 5},
	"codex-429":               {exit: 1, reason: job.RateLimit, retryable: true},
	"codex-429-usage-limit":   {exit: 1, reason: job.QuotaSpent, resets: time.Until(time.Date(2030, 3, 17, 17, 47, 0, 0, time.Local))},
	"codex-nokey":             {exit: 1, reason: job.Auth, says: "MOCK_API_KEY"},
	"codex-readonly":          {says: "Could not write.", tokens: 330},
	"codex-resume":            {resumes: "01a2d5ac-a5f2-74d0-a24c-7c73a4f6754b", spent: job.Usage{Input: 270, Output: 60, Total: 330}, tokens: 220, tools: 1},
	"codex-resume-unknown":    {exit: 1, resumes: unknownID, reason: job.AgentFailed, lost: true},
	"codex-schema":            {structured: hello, tokens: 110},
	"codex-schema-ignored":    {says: "not json", tokens: 110},
	"codex-write":             {says: "Created hello.txt.", tokens: 330, tools: 2},
	"gemini-400-bad-key":      {exit: 144, reason: job.Auth},
	"gemini-401":              {exit: 145, reason: job.Auth},
	"gemini-429":              {exit: 173, reason: job.RateLimit, retryable: true},
	"gemini-429-daily":        {exit: 173, reason: job.QuotaSpent},
	"gemini-nokey":            {exit: 41, reason: job.Auth, says: "GEMINI_API_KEY"},
	"gemini-readonly":         {says: "Could not write.", tokens: 240, tools: 1},
	"gemini-resume":           {resumes: "6d14a6db-fd9f-450d-9b00-01d585a2575a", says: "Still here.", tokens: 120},
	"gemini-resume-unknown":   {exit: 42, resumes: unknownID, reason: job.AgentFailed, lost: true},
	"gemini-schema-in-prompt": {structured: hello, tokens: 120},
	"gemini-untrusted":        {exit: 55, reason: job.NoResult, retryable: true, says: "not running in a trusted directory"},
	"gemini-write":            {says: "Created hello.txt.", tokens: 360, tools: 2},
}

func TestRecordings(t *testing.T) {
	newHome(t)
	for dir, table := range map[string]map[string]recording{"agy/captures": agyRecordings, "hosts/captures/workers": workerRecordings} {
		files, err := os.ReadDir(recordings + dir)
		if err != nil {
			t.Skip("no recordings:", err)
		}
		for _, f := range files {
			name, _, _ := strings.Cut(f.Name(), ".")
			if _, ok := table[name]; !ok && !strings.Contains("SOURCES exits help-1 models usage usage-weekly-only", name) {
				t.Errorf("%s is not in the table", f.Name())
			}
		}
		for name, want := range table {
			t.Run(name, func(t *testing.T) { want.check(t, recordings+dir, name) })
		}
	}
}

func (want recording) check(t *testing.T, dir, name string) {
	program, _, _ := strings.Cut(name, "-")
	if backends[program] == nil {
		program = "agy"
	}
	req := Request{Conversation: want.resumes, Spent: want.spent}
	if strings.Contains(name, "schema") {
		req.Schema = withReport().Schema
	}
	stdout, stderr := loadRecording(t, filepath.Join(dir, name))
	a := replay(t, backends[program], req, stdout, Exit{Code: want.exit, Stderr: stderr})
	a.expect(t, want.reason, want.retryable)
	equal(t, "lost", a.Lost, want.lost)
	equal(t, "structured", string(a.Answer.Structured), want.structured)
	equal(t, "tokens", a.tokens(), want.tokens)
	equal(t, "tools", len(a.texts(job.EventTool)), want.tools)
	equal(t, "retries", len(a.texts(job.EventRetry)), want.retries)
	equal(t, "streamed text", a.said(), a.Answer.Text)
	if a.Failure == nil {
		contains(t, a.Answer.Text, want.says)
		equal(t, "JSON in the narration", strings.Contains(a.said(), "{"), false)
		return
	}
	contains(t, a.Failure.Message, want.says)
	if at := a.Failure.ResetsAt; (at != nil) != (want.resets != 0) || at != nil && (time.Until(*at)-want.resets).Abs() > 10*time.Minute {
		t.Errorf("resets at %v, want in %v", at, want.resets)
	}
}

// loadRecording puts the files of one run, in whichever form, back into two streams.
func loadRecording(t *testing.T, base string) (stdout, stderr string) {
	files, _ := filepath.Glob(base + ".*")
	if len(files) == 0 {
		t.Fatal("no such recording")
	}
	for _, file := range files {
		for line := range strings.Lines(read(t, file)) {
			var envelope struct {
				Dir, Text string
				Msg       json.RawMessage
			}
			switch {
			case strings.Contains(file, ".timeline") && decode([]byte(line), &envelope):
				if envelope.Dir == "in" {
					stdout += string(envelope.Msg) + "\n"
				}
				stderr += envelope.Text + "\n"
			case strings.Contains(file, ".stderr") || !isObject([]byte(line)):
				stderr += line
			case strings.HasSuffix(file, ".json"):
				stdout += `{"event":"result","result":` + strings.TrimSpace(line) + "}\n"
			default:
				stdout += line
			}
		}
	}
	return stdout, stderr
}

func TestRecordedUsage(t *testing.T) {
	for file, want := range map[string]string{
		"usage.json":             `{"window":"weekly","remaining_pct":99.9,"reset_time":"2026-11-24T17:26:32Z","reset_in":"6 days, 23 hours"},{"window":"5h","remaining_pct":99.5,`,
		"usage-weekly-only.json": `"buckets":[{"window":"weekly","remaining_pct":100,"reset_time":"2026-11-14T07:18:55Z","reset_in":null}]`,
	} {
		text, err := os.ReadFile(recordings + "agy/captures/" + file)
		if err != nil {
			t.Skip("no recordings:", err)
		}
		var reply usageReply
		decode(text, &reply)
		got, _ := json.Marshal(reply.quota(text))
		contains(t, string(got), `"source":"structured"`, want, "Claude and GPT models")
	}
}
