package main

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
)

const wantsGood = "checks: [grep -q good out]"

// commandAgent configures a back end that runs a script, which finds its prompt in $prompt.
func (w *world) commandAgent(name, script string) {
	w.configure(fmt.Sprintf("[agents.%s]\ncommand = ['bash', '-c', %q]", name, "prompt=$(cat)\n"+script))
}

// answers is a script that prints a review of one criterion.
func answers(met bool, findings string) string {
	return fmt.Sprintf(`echo '{"verdict": "needs-attention", "summary": "Read it.", "next_steps": [], "findings": [%s],`+
		`"criteria": [{"number": 1, "met": %t, "evidence": "looked for docs.txt"}]}'`, findings, met)
}

func finding(severity string) string {
	return `{"severity": "` + severity + `", "title": "A stub", "body": "It returns a constant.", "file": "out",` +
		`"line_start": 1, "line_end": 1, "confidence": 0.9, "recommendation": "Compute it."}`
}

const reviewed = wantsGood + "\nacceptance: [it is documented]\nreviewer: critic"

func TestAReviewerSendsUnmetWorkBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commandAgent("critic", `touch written 2>/dev/null && exit 1; grep -q my-own-account <<<"$prompt" && exit 1
		if [ ! -e docs.txt ]; then `+answers(false, "")+`; elif grep -q 'looked for docs.txt' <<<"$prompt"; then `+answers(true, "")+`; fi`)
	id := w.start(scripted(reviewed, `echo good >out; grep -q 'looked for docs[.]txt' "$PROMPT_FILE" && echo >docs.txt
		report '{"summary": "my-own-'account'", "files_changed": [], "tests_passed": true}'`))
	r := w.result(id)
	if went(t, r, "plan:fail repair:pass"); len(r.Criteria) != 1 || !r.Criteria[0].Met {
		t.Errorf("the criteria are %+v", r.Criteria)
	}
}

func TestWhatAReviewDoesToAVerdict(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ critic, want string }{
		"a low finding":       {answers(true, finding("low")), "pass"},
		"a high finding":      {answers(true, finding("high")), "fail unmet"},
		"a crash":             {"exit 1", "unverified unreviewed"},
		"no JSON":             {"echo Looks good to me.", "unverified unreviewed"},
		"a criterion skipped": {`echo '{"verdict": "approve", "summary": "Fine.", "next_steps": [], "findings": [], "criteria": []}'`, "unverified unreviewed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.commandAgent("critic", c.critic)
			id := w.start(scripted(reviewed, "echo good >out"), "--max-repairs=0")
			judged(t, w.result(id), c.want)
			w.try("verify", id) // judging again is no way round the review
			judged(t, w.result(id), c.want)
		})
	}
}

func TestALaterReviewCountsAndItsFeedbackGoesToTheWorker(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commandAgent("critic", answers(true, finding("high")))
	id := w.start(scripted(wantsGood+"\nacceptance: [it works]", `echo good $TURN >out; cp "$PROMPT_FILE" "$SHARED/prompt"`))
	judged(t, w.result(id), "pass")
	w.try("review", "--job", id, "--agent", "critic")
	judged(t, w.result(id), "fail unmet")
	w.must(nil, "feedback", id, "Mend what the review found.")
	judged(t, w.result(id), "pass")
	mentions(t, w.sh(`cat "$SHARED/prompt"`), "A stub")
}

func TestAStrongerAgentTakesOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const report = `; echo '{"summary": "Done.", "files_changed": [], "tests_passed": true}'`
	w.commandAgent("idle", "true"+report)
	w.commandAgent("strong", `echo "$prompt" >"$SHARED/prompt"; echo good >>out`+report)
	id := w.start(scripted(wantsGood+"\nescalate: [idle, strong]", "echo bad $TURN >out; echo >kept"), "--max-repairs=1")
	r := w.result(id)
	if went(t, r, "plan:fail repair:fail escalation:fail escalation:pass"); r.Agent != "strong" || len(r.Files) != 2 {
		t.Errorf("%s ended it, with %q", r.Agent, r.Files)
	}
	mentions(t, w.sh(`cat "$SHARED/prompt"`), "Do the task.", "Round 2 (fail)", "grep -q good out")

	w.must(nil, "feedback", id, "Once more.") // which stays with the agent that took over
	if r = w.result(id); *r.Rounds[4].Agent != "strong" {
		t.Errorf("%s had the feedback", *r.Rounds[4].Agent)
	}

	broken := w.result(w.start(scripted("checks: [no-such-program]\nescalate: [strong]", "echo >out")))
	went(t, broken, "plan:unverified")
}

// numbered starts a script in which each candidate has a number of its own, in $n.
const numbered = `[ -e n ] || for n in 1 2 3; do mkdir "$SHARED/$n" 2>/dev/null && echo $n >n && break; done; n=$(cat n)` + "\n"

func TestTheBestCandidateIsTheJob(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	script := numbered + `case $n in 1) echo bad;; 2) echo good; seq 20;; 3) echo good $TURN;; esac >out`
	id := w.start(scripted(wantsGood+"\nbest_of: 3", script), "--max-repairs=0")
	next := w.start(scripted("checks: [test -s copy]", "cp n copy"), "--after", id)
	r := w.result(id)
	if judged(t, r, "pass"); len(r.Candidates) != 3 || *r.Candidates[0].Reason != "a smaller diff" || r.Usage.Input != 300 {
		t.Fatalf("%s", w.output("result", id))
	}
	judged(t, w.result(next), "pass")
	var listed []jobStatus
	if w.must(&listed, "list"); len(listed) != 2 || w.sh("git show agy/"+next+":copy") != "3" {
		t.Errorf("%d jobs are listed, and the next was built on candidate %s", len(listed), w.sh("git show agy/"+next+":copy"))
	}

	w.must(nil, "feedback", id, "Once more.")
	if judged(t, w.result(id), "pass"); w.sh("git show agy/"+id+":out") != "good 2" {
		t.Error("the feedback did not go to the winner's conversation")
	}
	mentions(t, w.sh("git show "+r.Candidates[2].Branch+":out"), "bad")
	w.sh("git merge -q agy/" + id)
	w.must(nil, "cleanup", id, "--delete-branch")
	if left := w.sh("git branch --list 'agy/*' --format='%(refname:short)'"); left != "agy/"+next {
		t.Errorf("these branches are left: %s", left)
	}
}

func TestCandidatesAreStoppedAndResumedAsOneJob(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stop func(w *world, id string)
		want job.State
	}{
		"cancel": {func(w *world, id string) { w.must(nil, "cancel", id) }, job.Cancelled},
		"crash":  {func(w *world, id string) { w.signalSupervisor(id, syscall.SIGKILL) }, job.Interrupted},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			id := w.start(scripted(wantsGood+"\nbest_of: 2", numbered+`[ -e early ] || { echo >early; echo $$ >"$SHARED/at$n"; hang; }; echo good >out`))
			pids := append(w.heard("at1"), w.heard("at2")...)
			c.stop(w, id)
			if state := w.statusOf(id).State; state != c.want {
				t.Fatalf("it is %s", state)
			}
			w.until("the candidates' end", func() bool { return len(w.stillRunning(pids)) == 0 })
			w.must(nil, "retry", id)
			r := w.result(id)
			if judged(t, r, "pass"); strings.Join(r.Files, " ") != "early n out" {
				t.Errorf("it has %q", r.Files)
			}
		})
	}
}

func TestCandidatesWaitForAQuotaOrStopAtIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	plan := func(reset time.Duration) string {
		return scripted(wantsGood+"\nbest_of: 2", `[ $TURN = 1 ] && fail quota `+reset.String()+`; echo good >out`)
	}
	judged(t, w.result(w.start(plan(time.Second))), "pass")

	id := w.start(plan(1000 * time.Hour))
	if r := w.result(id); r.Failure == nil || r.Failure.Reason != job.QuotaSpent {
		t.Fatalf("it ended %s: %+v", r.State, r.Failure)
	}
	w.must(nil, "retry", id)
	judged(t, w.result(id), "pass")
}

func TestADryRunShowsEveryAgentThatWouldBePaid(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("reviewer = 'agy:claude-sonnet'")
	var dry reply.DryRun
	w.must(&dry, "run", "--dry-run", "--best-of=2", "--escalate=agy", "Do it.")
	if p := dry.Plan; p.Reviewer != "agy:claude-sonnet" || len(p.Escalate) != 1 || p.BestOf != 2 {
		t.Errorf("it shows %+v", p)
	}
	for _, flags := range []string{"--best-of=9", "--best-of=-1", "--best-of=1 --agent=agy,agy", "--best-of=2 --no-worktree", "--reviewer=nobody", "--reviewer=", "--base="} {
		if r := w.try(append([]string{"run", "Do it."}, strings.Fields(flags)...)...); r.code != job.ExitUsage {
			t.Errorf("%s: exit %d, %s", flags, r.code, r.stdout)
		}
	}
}
