package agent

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/schemas"
)

// runAgy runs the stand-in as the supervisor would run agy.
func runAgy(t *testing.T, req Request, script string) attempt {
	t.Helper()
	a, err := Find("agy", &config.Config{})
	if err != nil {
		t.Fatal(err)
	}
	req.Root, req.Scratch = os.Getenv("HOME"), t.TempDir()
	req.Prompt += "Do it.\n"
	if script != "" {
		req.Prompt += "```standin\n" + script + "\n```\n"
	}
	launch, stream := begin(t, a, req)
	var stdout, stderr strings.Builder
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	code, err := proc.Run(ctx, proc.Command{
		Path: a.Path, Args: launch.Args, Env: append(testEnv(Needs{}), launch.Env...), Dir: req.Root,
		Stdin: strings.NewReader(launch.Stdin), Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil {
		t.Fatal(err)
	}
	return feed(stream, stdout.String(), Exit{Code: code, Stderr: stderr.String()})
}

func resume(a attempt) Request {
	req := withReport()
	req.Conversation, req.Spent, req.Memo = a.Answer.Conversation, *a.Answer.Usage, a.Memo
	return req
}

func TestAgyOutcomes(t *testing.T) {
	newHome(t)
	for script, want := range map[string]struct {
		reason    job.Reason
		retryable bool
	}{
		"":                              {},
		"say hi; no_report":             {},
		"retry; tool false":             {},
		"artifact_error":                {},
		"no_report; artifact_error":     {job.AgentFailed, false},
		"stale_error":                   {job.QuotaSpent, false}, // nothing is stale in a first turn
		"fail quota":                    {job.QuotaSpent, false},
		"fail credits":                  {job.QuotaSpent, false},
		"fail auth":                     {job.Auth, false},
		"# no init\nfail signed_out":    {job.Auth, true},
		"fail rate_limit":               {job.RateLimit, true},
		"say half; fail network":        {job.Network, true},
		"fail outage":                   {job.Network, true},
		"fail bad_model":                {job.BadModel, false},
		"fail error":                    {job.AgentFailed, false},
		"fail timeout":                  {job.Timeout, true},
		"say half; fail quiet_timeout":  {job.Timeout, true},
		"fail denied":                   {job.Denied, false},
		"say I will try; fail denied":   {job.Denied, false},
		"fail empty":                    {job.NoResult, true},
		"fail crash":                    {job.NoResult, true},
		"# no init\nfail crash 0":       {job.NoResult, true},
		"kill -TERM $PPID; hang":        {job.AgentFailed, false},
		"raw junk; raw '{\"event\":1}'": {},
	} {
		t.Run(script, func(t *testing.T) { runAgy(t, withReport(), script).expect(t, want.reason, want.retryable) })
	}
	runAgy(t, Request{Timeout: 20 * time.Millisecond}, "hang").expect(t, job.Timeout, true)
	runAgy(t, Request{Model: "no-such-model"}, "").expect(t, job.BadModel, false)
	equal(t, "false error", runAgy(t, withReport(), "artifact_error").Answer.FalseError, "artifact_path")
}

func TestAgyTakesOurSchemas(t *testing.T) {
	newHome(t)
	for _, schema := range []schemas.Schema{schemas.Report, schemas.Review} {
		a := runAgy(t, Request{Schema: schema.JSON(), ReadOnly: true, Confined: true, Model: "gemini-x", Effort: "low"}, "")
		a.expect(t, "", false)
		equal(t, "valid", schema.Validate(a.Answer.Structured), nil)
		equal(t, "narration", a.said(), "")
	}
}

func TestAgyResuming(t *testing.T) {
	newHome(t)
	first := runAgy(t, withReport(), `echo $TURN >turn; tokens ${TURN}00 0`)
	second := runAgy(t, resume(first), "")
	second.expect(t, "", false)
	equal(t, "turn", read(t, os.Getenv("HOME")+"/turn"), "2\n")
	equal(t, "this run's tokens", second.tokens(), 200)
	equal(t, "this run's turns", second.Answer.Turns, 1)

	a := runAgy(t, resume(first), "stale_error")
	a.expect(t, "", false)
	equal(t, "false error", a.Answer.FalseError, "stale_error")
	runAgy(t, resume(first), "retry; no_report; stale_error").expect(t, job.QuotaSpent, false)
	runAgy(t, resume(first), "say hi; fail quota").expect(t, job.QuotaSpent, false)

	a = runAgy(t, resume(first), "stale_report; forget")
	a.expect(t, "", false)
	equal(t, "stale report", string(a.Answer.Structured), "")
	equal(t, "lost", runAgy(t, resume(first), "").Lost, true)
}

func TestAgyResumingWithoutFinishSteps(t *testing.T) {
	newHome(t)
	const finish = `{"event":"step_update","step_update":{"step_type":"finish","state":"DONE"}}` + "\n"
	turn := func(req Request, steps, summary string) attempt {
		return replay(t, agy{}, req, steps+agyEnd(`"status":"SUCCESS","response":"hi","usage":{"total_tokens":10},`+
			`"structured_output":{"summary":"`+summary+`"}`), Exit{})
	}
	first := turn(withReport(), "", "one")
	second := turn(resume(first), "", "two")
	equal(t, "a new report", string(second.Answer.Structured), `{"summary":"two"}`)
	equal(t, "its tokens", second.tokens(), 10)
	equal(t, "a repeated report", string(turn(resume(second), "", "two").Answer.Structured), "")
	equal(t, "repeated with a finish step", string(turn(resume(first), finish, "one").Answer.Structured), `{"summary":"one"}`)

	anew := withReport()
	anew.Memo = first.Memo
	equal(t, "the same in a new conversation", string(turn(anew, "", "one").Answer.Structured), `{"summary":"one"}`)

	// The turn was cut short between its finish step and its result.
	req := resume(first)
	req.Memo = replay(t, agy{}, req, agyInit+finish, Exit{Code: 143}).Memo
	equal(t, "an old report that we never saw", string(turn(req, "", "unseen").Answer.Structured), "")
}

func TestAgyRecoversOnlyItsOwnLastWords(t *testing.T) {
	home := newHome(t)
	other := runAgy(t, withReport(), "say other words")
	a := runAgy(t, withReport(), "say one; say last words; fail crash")
	a.expect(t, job.NoResult, true)
	equal(t, "recovered", a.Answer.Status+" "+a.Answer.Text, "RECOVERED last words\n")
	equal(t, "recovered from another", runAgy(t, withReport(), "fail crash").Answer.Recovered, false)
	equal(t, "recovered from an earlier turn", runAgy(t, resume(other), "fail crash").Answer.Recovered, false)

	write(t, home+"/"+agyState+"/brain/c-1/.system_generated/logs/transcript.jsonl",
		`{"role":"assistant","content":[{"text":"a"},{"text":"b"}]}`+"\n"+`{"role":"user","content":"c"}`+"\n{")
	equal(t, "blocks", replay(t, agy{}, Request{}, agyInit, Exit{}).Answer.Text, "a\nb")
	equal(t, "by a forged path", replay(t, agy{}, Request{}, strings.Replace(agyInit, "c-1", "x/../c-1", 1), Exit{}).Answer.Text, "")
}

func TestAgyGetsAllOfALargePrompt(t *testing.T) {
	home := newHome(t)
	for _, size := range []int{agyMaxPrompt - 100, 2 << 20} {
		filler := strings.Repeat("x", size) + "\n"
		runAgy(t, Request{Prompt: filler}, `cp "$PROMPT_FILE" got`).expect(t, "", false)
		equal(t, "arrived whole", strings.HasPrefix(read(t, home+"/got"), filler), true)
	}
}

func TestOldAgy(t *testing.T) {
	write(t, newHome(t)+"/"+agyState+"/standin-version", "1.4.9")
	a := runAgy(t, Request{}, "")
	a.expect(t, job.NotInstalled, false)
	contains(t, a.Failure.Hint, "1.4.10 or later")
}

const agyInit = `{"event":"init","conversation_id":"c-1"}` + "\n"

func agyEnd(fields string) string { return agyInit + `{"event":"result","result":{` + fields + "}}\n" }

func TestAgyOddResults(t *testing.T) {
	newHome(t)
	run := func(stdout string, exit Exit) attempt { return replay(t, agy{}, withReport(), stdout, exit) }

	a := run(agyEnd(`"status":"SUCCESS","response":null,"usage":"many","num_turns":"1","structured_output":`+report), Exit{})
	a.expect(t, "", false)
	equal(t, "report", string(a.Answer.Structured), report)

	a = run(`{"type":"result","conversation_id":"c-2","status":"SUCCESS","response":"hi","structured_output":"done"}`, Exit{})
	a.expect(t, "", false)
	equal(t, "flat", a.Answer.Conversation+a.said()+a.Answer.Text+string(a.Answer.Structured), "c-2hihi")

	a = run(agyEnd(`"status":"SUCCESS","response":"I will wait."`), Exit{Stderr: "terminating 1 background task(s) on exit"})
	contains(t, strings.Join(a.Notes, ""), "still running")

	run(agyEnd(`"status":"CANCELED","response":"hi"`), Exit{}).expect(t, job.AgentFailed, false)
	run(agyEnd(`"status":"SUCCESS","response":"hi","finished_reason":"print_timeout"`), Exit{}).expect(t, job.Timeout, true)
	run(agyEnd(`"status":"ERROR","error":"odd"`), Exit{Code: 3, Stderr: `AGY_ERROR: {"retryable":true}`}).expect(t, job.AgentFailed, true)
	run(agyEnd(`"status":"ERROR","error":"disk full","response":"not a valid artifact path","structured_output":`+report), Exit{}).
		expect(t, job.AgentFailed, false)
	contains(t, run("", Exit{Code: 143, TimedOut: true}).Failure.Message, "said nothing")
}

func TestAgyQuotaInATimedOutRun(t *testing.T) {
	newHome(t)
	stdout := agyEnd(`"status":"ERROR","error":"Individual quota reached. Resets in 3h.","usage":{"input_tokens":150,"total_tokens":150}`)
	exit := Exit{Stderr: "[agy] print timeout after 5m0s with turn in progress"}
	a := replay(t, agy{}, Request{}, stdout, exit)
	a.expect(t, job.QuotaSpent, false)
	equal(t, "wait", time.Until(*a.Failure.ResetsAt).Round(time.Hour), 3*time.Hour)

	a = replay(t, agy{}, Request{Conversation: "c-1", Spent: job.Usage{Input: 100, Total: 100}}, stdout, exit)
	a.expect(t, job.Timeout, true) // no request failed in this run, so the error is an old one
	equal(t, "tokens with none on the steps", a.tokens(), 50)
}

func TestSignInLinksStayOut(t *testing.T) {
	a := replay(t, agy{}, Request{}, "", Exit{Code: 1, Stderr: "\x1b[31mAuthentication required. Visit https://example.com/o/x?state=SECRET to log in"})
	a.expect(t, job.Auth, true)
	equal(t, "message", a.Failure.Message, "Authentication required. Visit (link removed) to log in")
}

func TestAgyCommandLine(t *testing.T) {
	launch, _ := begin(t, agy{}, Request{Root: "/tree", Dir: "/tree/sub", Scratch: "/s", Timeout: 90 * time.Second, ReadOnly: true, Confined: true})
	equal(t, "workspace", value(launch.Args, "--add-dir"), "/tree")
	equal(t, "log", value(launch.Args, "--log-file"), "/s/agy.log")
	equal(t, "timeout", value(launch.Args, "--print-timeout"), "1m30s")
	contains(t, value(launch.Args, "--settings"), `"enableTerminalSandbox":false`, `"write_file(*)"`, `"command(*)"`)
	equal(t, "model or effort", slices.Contains(launch.Args, "--model") || slices.Contains(launch.Args, "--effort"), false)
	equal(t, "slash commands off", slices.Contains(launch.Args, "--disable-slash-commands"), true)
	equal(t, "updates off", slices.Contains(launch.Env, "AGY_CLI_DISABLE_AUTO_UPDATE=true"), true)
	equal(t, "self-timed", launch.SelfTimed, true)

	equal(t, "equal suffix", agy{}.Validate("gemini-3.8-flash-high", "high"), nil)
	equal(t, "conflict", agy{}.Validate("gemini-3.8-flash-xhigh", "high") != nil, true)
	equal(t, "unknown effort", agy{}.Validate("", "huge") != nil, true)
	equal(t, "separate quotas", agy{}.Quota("claude-opus") != agy{}.Quota(""), true)
}
