package main

import (
	"strings"
	"testing"

	"subagy/internal/reply"
)

const suite = "checks: [bash suite.sh]"

// went requires a job's rounds to be want, as in "plan:fail repair:pass".
func went(t testing.TB, r *reply.Result, want string) {
	t.Helper()
	var got []string
	for _, round := range r.Rounds {
		outcome := string(round.State)
		if round.Verdict != nil {
			outcome = string(*round.Verdict)
		}
		got = append(got, string(round.Cause)+":"+outcome)
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("the rounds went %q, want %q\nproblems: %+v\nchecks: %+v\nfailure: %+v", got, want, r.Problems, r.Checks, r.Failure)
	}
}

func TestRepairKeepsTheConversationAndTheSlot(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	w.configure("max_concurrent = 1", `notify = ["sh", "-c", "cat >> `+w.dir+`/shared/told"]`)
	id := w.start(scripted(inSrc+"\n"+suite, `echo "$CONVERSATION" >> $SHARED/turns; cp "$PROMPT_FILE" $SHARED/prompt
if [ $TURN = 1 ]; then
  until [ -e $SHARED/queued ]; do sleep 0.02; done
  echo x >> README.md
else
  git show $(grep -o 'git show [0-9a-f]*' "$PROMPT_FILE" | cut -c10-):README.md > README.md
  `+fixAdd+"fi"))
	next := w.start(scripted("", "echo next >> $SHARED/turns"))
	w.sh("touch $SHARED/queued")

	r := w.result(id)
	went(t, r, "plan:fail repair:pass")
	w.result(next)
	if turns := w.sh("cat $SHARED/turns"); turns != *r.Conversation+"\n"+*r.Conversation+"\nnext" {
		t.Errorf("the turns were:\n%s", turns)
	}
	prompt := w.sh("cat $SHARED/prompt")
	mentions(t, prompt, "bash suite.sh", "FAIL add 2 3: want 5", "outside the scope: README.md", "check-1.log")
	if strings.Contains(prompt, "Do the task") {
		t.Errorf("the task was sent again:\n%s", prompt)
	}
	if !eventually(func() bool { return strings.Contains(w.sh("cat $SHARED/told || true"), id) }) || w.sh("grep -c "+id+" $SHARED/told") != "1" {
		t.Error("notify must hear of the final outcome alone")
	}
}

func TestWhatEarnsARepair(t *testing.T) {
	t.Parallel()
	const churn = "echo \"# $TURN\" >> src/calc.sh\n"
	for name, c := range map[string]struct{ before, header, script, flag, want, hint string }{
		"up to the limit":        {header: suite, script: churn, want: "plan:fail repair:fail repair:fail"},
		"up to the user's limit": {before: "echo 'max_repairs = 1' >> ../config.toml", header: suite, script: churn, want: "plan:fail repair:fail"},
		"until nothing changes":  {header: suite, script: "touch a", flag: "--max-repairs=5", want: "plan:fail repair:fail"},
		"a missing proof": {
			before: fixAdd + "git commit -qam fix", header: suite + "\n" + withProof, want: "plan:fail repair:pass",
			script: "echo 'one() { echo 1; }' >> src/calc.sh; [ $TURN = 1 ] || echo 'expect 1 one' > tests/one.sh",
		},
		"a bad report": {header: suite, script: fixAdd + "[ $TURN = 2 ] || no_report", want: "plan:fail repair:pass"},
		"its own script that cannot start": {
			header: "checks: [./new.sh]", script: fixAdd + "echo bash suite.sh > new.sh; [ $TURN = 1 ] || chmod +x new.sh", want: "plan:fail repair:pass",
		},
		"a script that it was to write": {
			header: "scope: [src]\nchecks: [bash src/new.sh]", script: fixAdd + churn + "[ $TURN = 1 ] || echo bash suite.sh > src/new.sh", want: "plan:fail repair:pass",
		},
		"no help from an earlier round's output": {
			header: "checks:\n- mkdir -p out; cp src/*.txt out/ || true; test -f out/a.txt && test -f out/b.txt",
			script: "rm -f src/*.txt; if [ $TURN = 1 ]; then touch src/a.txt; else touch src/b.txt; fi", want: "plan:fail repair:fail repair:fail",
		},
		"no help from last round's report": {
			header: suite, flag: "--max-repairs=1", script: churn + "[ $TURN = 1 ] || { " + fixAdd + "stale_report; }", want: "plan:fail repair:fail",
		},
		"not what needs a look": {header: suite, script: "rm tests/add.sh", want: "plan:unverified"},
		"not a blocker": {
			header: suite, script: churn + `report '{"summary":"s","files_changed":[],"tests_passed":false,"blockers":["no key"]}'`, want: "plan:fail",
		},
		"not sign-in":    {header: suite, script: churn + "fail auth", want: "plan:error"},
		"not the quota":  {header: suite, script: churn + "fail credits", want: "plan:error"},
		"not setup":      {before: `echo 'setup = ["no-such-tool"]' > .subagy.toml`, header: suite, script: churn, want: "plan:error", hint: "no-such-tool was not found"},
		"not a tool":     {header: "checks: [no-such-tool]", script: churn, want: "plan:unverified", hint: "env_pass"},
		"not a denial":   {header: "checks:\n- touch $SHARED/../home/probe", script: churn, want: "plan:unverified", hint: "sandbox_writable"},
		"not an ignored": {before: "echo true > run.local", header: "checks: [bash run.local]", script: churn, want: "plan:unverified", hint: ".worktreeinclude"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).project(calculator)
			w.sh(c.before)
			r := w.result(w.start(scripted(c.header, c.script), strings.Fields(c.flag)...))
			went(t, r, c.want)
			if r.Failure != nil {
				mentions(t, r.Failure.Hint, c.hint)
			} else if c.hint != "" {
				mentions(t, r.Problems[0].Hint, c.hint)
			}
		})
	}
}

func TestFeedbackThatChangesNothingFails(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	id := w.start(scripted(suite, fixAdd+"[ $TURN != 2 ] || fail auth"))
	judged(t, w.result(id), "pass")
	w.must(nil, "feedback", id, "Add mul too")
	judged(t, w.result(id), "error")
	w.must(nil, "retry", id)
	judged(t, w.result(id), "fail no_changes")
}

func TestTheBaseIsCheckedOnceForEachCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	const note = "test -f job || echo $0 >> $SHARED/base"
	plan := scripted("checks:\n- "+note+"; ! test -f job\n- "+note+"; test -f .env\n- true", "echo $TURN > job")
	onBase := func(id string) (got []any) {
		for _, check := range w.result(id).Checks {
			if got = append(got, nil); check.PassedOnBase != nil {
				got[len(got)-1] = *check.PassedOnBase
			}
		}
		return got
	}
	for _, id := range []string{w.start(plan, "--max-repairs=1"), w.start(plan, "--max-repairs=0")} {
		if got := onBase(id); got[0] != true || got[1] != false || got[2] != nil {
			t.Errorf("passed_on_base: %v", got)
		}
	}
	if runs := w.sh("grep -c . $SHARED/base"); runs != "2" {
		t.Errorf("two commands ran %s times on the base", runs)
	}

	// Once the hint is followed, what was remembered no longer holds.
	w.sh("touch .env; echo .env > .worktreeinclude")
	if got := onBase(w.start(strings.Replace(plan, "> job", "> job; echo $TURN > other", 1), "--max-repairs=0")); got[1] != nil || w.sh("grep -c . $SHARED/base") != "3" {
		t.Errorf("passed_on_base: %v", got)
	}
}
