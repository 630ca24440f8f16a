package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// ending is one way for an agent to behave, and what must come of it.
type ending struct {
	name     string
	script   string
	reason   job.Reason // "" is done
	attempts int        // 0 is 1
	says     string     // in the failure's message, or else a note
	also     func(*reply.Result) bool
}

// requireEndings runs them all at once, so that their waits overlap. Each
// script first edits a file, which must be on the branch however it ends.
func (w *world) requireEndings(t *testing.T, endings []ending) {
	w.configure("max_concurrent = 32")
	ids := make([]string, len(endings))
	for i, e := range endings {
		ids[i] = w.start(scripted("", "echo $TURN >>work.txt\n"+e.script))
	}
	for i, e := range endings {
		r := w.result(ids[i])
		t.Run(e.name, func(t *testing.T) {
			state, failure := job.Done, job.Failure{Message: strings.Join(r.Notes, "\n")}
			if e.reason != "" {
				state = job.Errored
			}
			if r.Failure != nil {
				failure = *r.Failure
			}
			if r.State != state || failure.Reason != e.reason || r.Attempts != cmp.Or(e.attempts, 1) || !strings.Contains(failure.Message, e.says) {
				t.Errorf("%s after %d attempts: %+v", r.State, r.Attempts, failure)
			}
			if e.reason != "" && (failure.Hint == "" || r.Verdict != nil) {
				t.Errorf("a failure needs a hint and no verdict: %+v, %v", failure, r.Verdict)
			}
			if !slices.Contains(r.Files, "work.txt") {
				t.Errorf("the work is not on the branch: %v", r.Files)
			}
			if e.also != nil && !e.also(r) {
				t.Errorf("unexpected result:\n%s", w.try("result", r.JobID).stdout)
			}
		})
	}
}

func TestEachFailureOfTheAgentHasItsReason(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.requireEndings(t, []ending{
		{name: "expired login", script: "fail auth", reason: job.Auth},
		{name: "signed out is tried once more", script: "# no init\nfail signed_out", reason: job.Auth, attempts: 2},
		{name: "a reset past quota_wait", script: "fail quota 22h", reason: job.QuotaSpent, also: func(r *reply.Result) bool { return r.Failure.ResetsAt != nil }},
		{name: "no credits", script: "fail credits", reason: job.QuotaSpent, says: "credits"},
		{name: "rate limit", script: "fail rate_limit", reason: job.RateLimit, attempts: 2},
		{name: "network", script: "fail network", reason: job.Network, attempts: 2},
		{name: "bad model", script: "fail bad_model", reason: job.BadModel},
		{name: "a refused tool", script: "fail denied", reason: job.Denied, says: "for command"},
		{name: "a timeout called success", script: "fail quiet_timeout", reason: job.Timeout, attempts: 2},
		{name: "an empty success", script: "fail empty", reason: job.NoResult, attempts: 2},
		{name: "exit 0 and no output", script: "# no init\nfail crash 0", reason: job.NoResult, attempts: 2},
		{name: "any other error", script: "fail error boom", reason: job.AgentFailed, says: "boom"},
		{
			name: "last words come from its own transcript", script: `say "mine is $CONVERSATION"; fail crash`, reason: job.NoResult, attempts: 2,
			also: func(r *reply.Result) bool {
				return r.Recovered && strings.TrimSpace(r.Response) == "mine is "+*r.Conversation
			},
		},
		{
			name: "and never from another's", script: "fail crash", reason: job.NoResult, attempts: 2,
			also: func(r *reply.Result) bool { return !r.Recovered && r.Summary == "" },
		},
		{name: "an artifact path is no failure", script: "artifact_error", also: func(r *reply.Result) bool { return r.FalseError == "artifact_path" && r.ContractOK }},
		{
			name: "a timeout spent on a spent quota", reason: job.QuotaSpent,
			script: "echo 'Individual quota reached. Resets in 22h.' >&2; retry; fail quiet_timeout",
		},
		{name: "a command cut short", script: "echo 'terminating 1 background task(s) on exit' >&2", says: "still running"},
		{
			name: "a null response and a string for a report", reason: job.NoResult, attempts: 2,
			script: `raw '{"event":"result","result":{"status":"SUCCESS","response":null,"structured_output":"text"}}'; fail crash 0`,
		},
		{name: "a name outside ASCII", script: "echo >说明.txt", also: func(r *reply.Result) bool { return slices.Contains(r.Files, "说明.txt") }},
		{name: "odd output", script: `raw 'not json'; raw '{"event":"step_update","step_update":null}'; raw '{"event":7}'; printf '\xff\0' >&2`},
	})
	var all []jobStatus
	if w.must(&all, "status", "--all"); len(all) != 20 {
		t.Errorf("status shows %d jobs", len(all))
	}
}

func TestDoingNothingIsNeverASuccess(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	elsewhere := w.start(scripted("", `echo >"$HOME/.gemini/antigravity-cli/work.txt"; grep -A1 -e --add-dir <<<"$ARGS" >"$SHARED/flag"`))
	if r := w.result(elsewhere); *r.Verdict != job.Fail || r.Problems[0].Kind != job.NoChanges || w.heard("flag")[1] != *r.Worktree {
		t.Errorf("work in agy's own folder: %s, %v", *r.Verdict, r.Problems)
	}

	w.sh(`printf '#!/bin/sh\n' >../silent; chmod +x ../silent; echo edit >>README.md`)
	w.configure("agy_bin = '"+filepath.Join(w.dir, "silent")+"'", "max_retries = 0")
	for _, args := range [][]string{{"ask", "Why?"}, {"review"}} {
		if r := w.try(append(args, "--json")...); r.code != job.ExitFailure || !strings.Contains(r.stdout, "no_result") || strings.Contains(r.stdout, "approve") {
			t.Errorf("%s exited %d: %s", args[0], r.code, r.stdout)
		}
	}
}

func TestNoOpenPipeHoldsUsUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// This agy reads its input to the end, and leaves a child with its output open.
	w.sh(`printf '#!/bin/bash\nsleep 600 &\necho $! >>"$HOME/.gemini/antigravity-cli/children"\nexec agy "$@"\n' >../leaky
		chmod +x ../leaky; mkdir -p ~/.gemini/antigravity-cli`)
	w.configure("agy_bin = '" + filepath.Join(w.dir, "leaky") + "'")
	for _, args := range [][]string{{"doctor"}, {"quota"}, {"run", "--wait", "--check=sleep 600 &", scripted("", "cat >work.txt")}} {
		cmd := w.command("sub-agy", args...)
		if _, err := cmd.StdinPipe(); err != nil { // open until it has ended
			t.Fatal(err)
		}
		if r := w.response(cmd); r.code != 0 {
			t.Errorf("%s exited %d: %s", args[0], r.code, r.stdout)
		}
	}
	if children := strings.Fields(w.sh("cat ~/.gemini/antigravity-cli/children")); len(children) < 3 || len(w.stillRunning(children)) > 0 {
		t.Errorf("of %v these still run: %v", children, w.stillRunning(children))
	}
}

func TestPassingFaultsAreResumedUpToMaxRetries(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_retries = 2")
	// Were it a new conversation, TURN would be 1 again.
	resumed := func(r *reply.Result) bool { return w.sh("git show "+*r.Branch+":work.txt") == "1\n2\n3" }
	w.requireEndings(t, []ending{
		{name: "timeouts to the end", script: "fail timeout", reason: job.Timeout, attempts: 3, also: resumed},
		{
			name: "an outage that passes", attempts: 3, says: "asked to go on", also: resumed,
			script: `[ $TURN = 3 ] || fail outage; grep -q 'Carry on' "$PROMPT_FILE" || fail error 'not told to carry on'`,
		},
	})
}

// These take seconds of waiting, but next to no work.
func TestAnAgentThatWillNotEndIsEnded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_retries = 0")
	stubborn := w.start(scripted("", "stubborn\n"+brood("timed-out")+"hang"), "--timeout=1500ms")
	w.requireEndings(t, []ending{
		{name: "it stays after answering", script: `echo $PPID >"$SHARED/lingerer"; linger`, also: func(r *reply.Result) bool { return r.ContractOK }},
		{name: "its children hold its output open", script: brood("done")},
	})
	if r := w.result(stubborn); r.State != job.Errored || r.Failure.Reason != job.Timeout {
		t.Errorf("an agent that ignores its timeout and TERM is %s: %+v", r.State, r.Failure)
	}
	timedOut, _ := os.ReadFile(filepath.Join(w.dir, "shared/timed-out")) // on a very slow machine it has no brood yet
	if left := w.stillRunning(slices.Concat(w.heard("lingerer"), strings.Fields(string(timedOut)), w.heard("done"))); len(left) > 0 {
		t.Errorf("still running: %v", left)
	}
}

func TestResumingIsNotFooledByEarlierTurns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	second := func(script string) *reply.Result {
		t.Helper()
		w.must(nil, "feedback", w.result(w.start(scripted("acceptance: [a marked criterion]", "echo $TURN >>work.txt\n"+script), "--max-repairs=0")).JobID, "Now the rest.")
		var latest reply.Result
		w.must(nil, "watch")
		w.must(&latest, "result")
		return &latest
	}

	if r := second(`tokens 1000 0; [ $TURN = 1 ] || stale_error`); r.State != job.Done || r.FalseError != "stale_error" {
		t.Errorf("an old error came back: %s, %+v", r.State, r.Failure)
	} else if r.Usage.Total != 2000 || r.Rounds[1].Tokens.Total != 1000 || w.statusOf(r.JobID).Tokens.Total != 2000 {
		t.Errorf("the conversation's running total was taken for the round's: %+v", r.Usage)
	}
	if r := second(`[ $TURN = 1 ] || stale_report`); r.ContractOK || *r.Verdict != job.Fail {
		t.Errorf("an old report was believed: %s", r.Structured)
	}
	if r := second(`[ $TURN = 1 ] || fail crash`); r.State != job.Errored || r.Round != 2 || r.Verdict != nil || r.Summary != "" {
		t.Errorf("round 1 passes for round 2: %s, %q", r.State, r.Summary)
	}
	if r := second(`[ $TURN = 1 ] || fail quota 22h`); r.Failure == nil || r.Failure.Reason != job.QuotaSpent || r.Attempts != 1 {
		t.Errorf("a spent quota in feedback: %+v after %d attempts", r.Failure, r.Attempts)
	}

	r := second(`cp "$PROMPT_FILE" "$SHARED/prompt"; echo $CONVERSATION >>"$SHARED/conversations"; forget`)
	if ids := w.heard("conversations"); r.State != job.Done || len(ids) != 2 || ids[0] == ids[1] || *r.Conversation != ids[1] || len(r.Notes) != 1 {
		t.Errorf("a forgotten conversation: %s in %v, with notes %q", r.State, ids, r.Notes)
	}
	w.sh(`for told in 'a marked criterion' 'Now the rest' 'The stand-in ran its script'; do grep -q "$told" "$SHARED/prompt"; done`)
}

func TestALargePlanArrivesWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, size := range []int{140_000, 1_000_000} { // past one argument's limit, and past where agy cuts
		// The script comes last, so a cut would leave the job with no changes.
		plan := strings.Repeat("Mind this line.\n", size/16) + scripted("", `grep -c '^Mind this line' "$PROMPT_FILE" >count.txt`)
		path := filepath.Join(w.dir, "plan.md")
		if err := os.WriteFile(path, []byte(plan), 0o644); err != nil {
			t.Fatal(err)
		}
		var receipt reply.Receipt
		w.must(&receipt, "run", "--plan", path)
		w.result(receipt.JobID)
		w.sh("[ $(git show " + *receipt.Branch + ":count.txt) = $(grep -c '^Mind this line' ../plan.md) ]")
	}
}

func TestFailuresOutsideTheAgentHaveTheirReasons(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	vanishing := filepath.Join(w.dir, "vanishing")
	w.configure("max_concurrent = 1", "[agents.vanishing]", "command = ['"+vanishing+"']")
	w.sh(`printf '#!/bin/sh\n' >../vanishing; chmod +x ../vanishing`)
	first := w.start(scripted("", gated("first")+"fail auth"))
	deleted := w.start(scripted("", gated("deleted")))
	want := map[string]job.Reason{
		deleted:                             job.Crashed,
		w.start("Do it.", "--after", first): job.Dependency,
		w.start("Do it.", "--agent", "vanishing"): job.NotInstalled,
	}
	w.sh(`echo "setup = ['exit 3']" >.subagy.toml; rm ../vanishing`)
	want[w.start("Do it.")] = job.SetupFailed
	w.openGate("first")
	w.heard("deleted")
	w.sh("rm -r " + w.worktree(deleted))
	w.openGate("deleted")

	for id, reason := range want {
		r, status := w.result(id), w.statusOf(id)
		if r.State != job.Errored || r.Failure.Reason != reason || r.Failure.Hint == "" || status.Failure == nil || *status.Failure != *r.Failure {
			t.Errorf("want %s, got %s: %+v in result and %+v in status", reason, r.State, r.Failure, status.Failure)
		}
	}
}

func TestAnAgentsEndlessLineIsBounded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// One line of 30 MB on each stream; a line is read up to 4 MB.
	w.configure("[agents.flood]", `command = ['bash', '-c', '''
head -c 30000000 /dev/zero; head -c 30000000 /dev/zero >&2; echo; echo >work.txt
echo '{"summary":"after the flood","files_changed":[],"tests_passed":true}' ''']`)
	r := w.result(w.start("Do it.", "--agent", "flood"))
	if r.State != job.Done || r.Summary != "after the flood" {
		t.Errorf("%s: %q, %+v", r.State, r.Summary, r.Failure)
	}
	w.sh("[ $(du -sk " + filepath.Join(w.stateDir(), "jobs") + " | cut -f1) -lt 8000 ]")
}
