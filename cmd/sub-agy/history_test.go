package main

import (
	"strings"
	"testing"

	"subagy/internal/job"
)

func TestDoubtGoesWithTheCommitThatCarriesIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	doubted := w.start(scripted(suite, fixAdd+"echo 'neg() { echo 0; }' >>src/calc.sh; echo true >tests/neg.sh"), "--max-repairs=0")
	if r := w.result(doubted); *r.Verdict != job.Unverified {
		t.Fatalf("it is %s", *r.Verdict)
	}
	plan := scripted("checks: [test -e more]", "echo >more")
	for _, flags := range [][]string{{"--after", doubted}, {"--base", "agy/" + doubted}} {
		id := w.start(plan, flags...)
		if judged(t, w.result(id), "unverified prerequisite"); w.try("watch", id, "--strict").code == 0 {
			t.Errorf("%q: --strict takes it", flags)
		}
	}
}

func TestAVerdictIsAboutOneCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(scripted(wantsGood, "echo good >out"))
	judged(t, w.result(id), "pass")
	w.sh("cd " + w.worktree(id) + "; echo bad >out; git commit -qam mine")
	judged(t, w.result(id), "unverified moved")
	for _, args := range [][]string{{"status", id}, {"list"}, {"watch", id}} {
		if text := w.output(args...); strings.Contains(text, `"pass"`) {
			t.Errorf("%s still says pass:\n%s", args[0], text)
		}
	}
	if r := w.try("run", "--after", id, "--wait", "--text="+scripted("checks: [test -e more]", "echo >more")); r.code == 0 {
		t.Errorf("a job was built on it: %s", r.stdout)
	}
	w.try("verify", id)
	judged(t, w.result(id), "fail check_failed")
}

func TestFilesInTheTreeOfAJobThatNeverRanAreKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{".subagy.toml": `setup = ['test -e "$SHARED/ready"']` + "\n"})
	id := w.start(scripted(wantsGood, "echo good >out"))
	if r := w.result(id); r.State != job.Errored {
		t.Fatalf("it is %s", r.State)
	}
	w.sh("echo mine >" + w.worktree(id) + "/notes.txt")
	if r := w.try("cleanup", id); r.code == 0 {
		t.Fatal("cleanup took the tree")
	}
	w.sh(`touch "$SHARED/ready"`)
	w.must(nil, "retry", id)
	if judged(t, w.result(id), "pass"); !exists(w.worktree(id) + "/notes.txt") {
		t.Error("the retry deleted the file")
	}
}

func TestWorkThatAJobInPlaceUndoesComesBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{".gitignore": "local.conf\n"})
	w.sh(`echo edited >>README.md; echo draft >'my draft.txt'; echo port=1 >local.conf`)
	const files = `cat README.md 'my draft.txt' local.conf`
	before := w.sh(files)
	id := w.start(scripted(wantsGood, `git show HEAD:README.md >README.md; rm my* local.conf; echo good >out`), "--no-worktree")
	r := w.result(id)
	if judged(t, r, "unverified lost_edits"); len(r.Lost.Paths) != 3 {
		t.Errorf("it names %q", r.Lost.Paths)
	}
	if w.try("cleanup", id, "--purge").code == 0 {
		t.Fatal("cleanup took the last copy")
	}
	if w.sh("cd /; " + r.Lost.Restore); w.sh(files) != before {
		t.Errorf("%s brought back:\n%s", r.Lost.Restore, w.sh(files))
	}
}

func TestAPurgedJobLeavesNoTraceInTheState(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start(scripted("", "hang")) // which keeps the database and its log open
	id := w.start("Remember the word rhinoceros.")
	w.result(id)
	w.must(nil, "cleanup", id, "--purge", "--delete-branch")
	if found := w.sh("grep -rl rhinoceros " + w.stateDir() + " || true"); found != "" {
		t.Errorf("it is still in %s", found)
	}
}

func TestAJobThatWaitsToCheckLeavesItsSlot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 2")
	w.project(map[string]string{"slow.sh": "[ -e out ] || exit 1\n" + gated("check")})
	checking := w.start(scripted("checks: [bash slow.sh]", "echo >out"))
	w.heard("check")
	waiting := w.start(scripted(wantsGood, "echo good >out"))
	w.start(scripted("", `echo started >"$SHARED/third"; hang`))
	w.heard("third")
	w.openGate("check")
	judged(t, w.result(checking), "pass")
	judged(t, w.result(waiting), "pass")
}
