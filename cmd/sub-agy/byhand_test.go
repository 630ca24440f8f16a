package main

import (
	"path/filepath"
	"strings"
	"testing"

	"subagy/internal/job"
)

// obliging is a plan whose agent works in src, and puts the README back as it first was if told that it strayed.
var obliging = scripted(inSrc+"\nchecks: [test -f src/work.txt]", `echo $TURN >> src/work.txt
if grep -q 'outside the scope' "$PROMPT_FILE"; then echo 'A project.' > README.md; fi`)

func TestWhatIsMergedInByHandIsNotTheJobs(t *testing.T) {
	t.Parallel()
	const inWorktree = "cd ~/agy-trees/*/$ID/repo; "
	for name, byHand := range map[string]string{
		"merge":         inWorktree + "git merge -q --no-edit main",
		"rebase":        inWorktree + "git rebase -q main",
		"after cleanup": "sub-agy cleanup $ID; git switch -q agy/$ID; git merge -q --no-edit main; git switch -q main",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).project(calculator)
			id := w.start(obliging)
			judged(t, w.result(id), "pass")
			w.sh("echo newer >> README.md; git commit -qam newer; ID=" + id + "; " + byHand)
			w.must(nil, "feedback", id, "More.")

			r := w.result(id)
			judged(t, r, "pass")
			mentions(t, w.sh("git merge -q --no-edit agy/"+id+"; cat README.md"), "newer")
			if files := strings.Join(r.Files, " "); files != "src/work.txt" || r.Round != 2 {
				t.Errorf("round %d changed %s", r.Round, files)
			}
		})
	}
}

func TestNoRepairUndoesAnEditByHand(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	id := w.start(obliging)
	w.sh("echo mine >> " + *w.result(id).Worktree + "/README.md")
	w.must(nil, "feedback", id, "More.")

	judged(t, w.result(id), "fail out_of_scope")
	w.must(nil, "sync", id) // nor one in a later round
	judged(t, w.result(id), "fail out_of_scope")
	mentions(t, w.sh("git show agy/"+id+":README.md"), "mine")
}

func TestSyncReplacesWhatOnlySetupChanged(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{"deps.lock": "one\n", ".subagy.toml": `setup = ["echo local >> deps.lock", "echo local > made.lock"]`})
	id := w.start(scripted("checks: [test -f work.txt]", "echo work > work.txt"))
	judged(t, w.result(id), "pass")
	w.sh("echo two > deps.lock; echo two > made.lock; git add -A; git commit -qm newer")
	w.must(nil, "sync", id)

	r := w.result(id)
	judged(t, r, "pass")
	if files := strings.Join(r.Files, " "); files != "work.txt" {
		t.Errorf("it changed %s", files)
	}
	w.must(nil, "cleanup", id)
}

// The tree at the head of the line is filled early, and looked at again only if it has been touched.
func TestWhatIsDoneInATreeThatWaitsIsAPersons(t *testing.T) {
	t.Parallel()
	for name, byHand := range map[string]string{
		"an edit":   "echo mine >> README.md",
		"a removal": "rm README.md",
		"a commit":  "echo mine >> README.md; git commit -qam mine",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).project(calculator)
			w.configure("max_concurrent = 1")
			w.start(scripted("", gated("first")))
			id := w.start(scripted(inSrc+"\nchecks: [test -f src/work.txt]", "echo work > src/work.txt"))
			w.until("its tree", func() bool { return exists(filepath.Join(w.stateDir(), "jobs", id, "git", "saved")) })
			w.sh("cd " + w.worktree(id) + "; " + byHand)
			w.openGate("first")

			r := w.result(id)
			if judged(t, r, "fail out_of_scope"); r.Round != 1 {
				t.Errorf("a repair was to undo it: %+v", r.Rounds)
			}
		})
	}
}

func TestARepairInPlaceCannotLoseAnIgnoredFileUnseen(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{".gitignore": "*.local\n"})
	w.sh("echo mine > notes.local")
	script := `echo $TURN > work; if [ $TURN = 1 ]; then echo own > own.local; else rm *.local; fi`
	r := w.result(w.start(scripted("checks: [grep -q 2 work]", script), "--no-worktree"))
	if judged(t, r, "unverified lost_edits"); strings.Contains(r.Problems[0].Detail, "own.local") {
		t.Errorf("the agent's own file is missed: %s", r.Problems[0].Detail)
	}
	_, restore, _ := strings.Cut(r.Problems[0].Hint, ": ")
	w.prints(restore+"; cat notes.local", "mine")
}

func TestAnEditBetweenRoundsInPlaceIsTheUsersInAFileThatTheJobChangedToo(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{"list": "a\nb\nc\nd\ne\n"})
	script := `git show HEAD:list > list; echo $TURN >> list`
	id := w.start(scripted("checks: ['grep -q [12] list']", script), "--no-worktree")
	judged(t, w.result(id), "pass")
	w.sh("{ echo mine; cat list; } > next; mv next list")
	w.must(nil, "feedback", id, "again")
	r := w.result(id)
	judged(t, r, "unverified lost_edits")
	_, restore, _ := strings.Cut(r.Problems[0].Hint, ": ")
	w.prints(restore+"; head -1 list", "mine")
}

func TestAQueuedJobIsNotFailedByASetupThatHasBeenMended(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	w.start(scripted("", gated("first")))
	w.sh(`echo 'setup = ["echo >$SHARED/tried; false"]' > .subagy.toml`)
	id := w.start(scripted("checks: [test -f work]", "touch work"))
	w.heard("tried")
	w.sh("rm .subagy.toml")
	w.must(nil, "amend", id, "--check", "test -e work")
	w.openGate("first")
	judged(t, w.result(id), "pass")
}

func TestWorkThatCannotBeSavedIsNeverDone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(scripted("checks: [false]", "touch work\n"+gated("agent")))
	w.heard("agent")
	w.sh("rm -r " + filepath.Join(w.stateDir(), "jobs", id, "git"))
	w.openGate("agent")
	if r := w.result(id); r.State != job.Errored {
		t.Errorf("it is %s", r.State)
	}
	w.must(nil, "retry", id)
	w.until("its work", func() bool { return w.sh("git ls-tree --name-only agy/"+id+" work") == "work" })
}
