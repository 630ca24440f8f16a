package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"subagy/internal/reply"
)

// task is a plan with this title, whose agent runs script and notes each call in $SHARED/calls.
func task(title, header, script string) string {
	return scripted("title: "+title+"\n"+header, `echo `+strconv.Quote(title)+` >> "$SHARED/calls"`+"\n"+script)
}

// adds is a task that makes a file, and whose check is that the file is there.
func adds(name string) string {
	return task("Add "+name, "checks: [test -f "+name+"]", "echo "+name+" > "+name)
}

// done runs a plan to its end, with no repairs, and returns the job's id.
func (w *world) done(plan string, flags ...string) string {
	w.t.Helper()
	id := w.start(plan, append(flags, "--max-repairs=0")...)
	w.must(nil, "watch", id)
	return id
}

// requireCalls requires the tasks with these titles, and no others, to have called an agent.
func (w *world) requireCalls(titles ...string) {
	w.t.Helper()
	w.prints(`cat "$SHARED/calls"`, strings.Join(titles, "\n"))
}

// prints requires a script's output.
func (w *world) prints(script, want string) {
	w.t.Helper()
	if got := w.sh(script); got != want {
		w.t.Fatalf("%s printed:\n%s\nwant:\n%s", script, got, want)
	}
}

// refuses requires a command to exit with this code, and to say all of parts.
func (w *world) refuses(code int, args []string, parts ...string) {
	w.t.Helper()
	r := w.try(args...)
	if r.code != code {
		w.t.Errorf("sub-agy %q exited %d, want %d:\n%s%s", args, r.code, code, r.stdout, r.stderr)
	}
	mentions(w.t, r.stdout+r.stderr, parts...)
}

// planFile writes a plan outside the repository, and returns its path.
func (w *world) planFile(text string) string {
	w.t.Helper()
	path := filepath.Join(w.dir, "plan.md")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		w.t.Fatal(err)
	}
	return path
}

// land runs `land`, which must succeed.
func (w *world) land(args ...string) (l reply.Landing) {
	w.t.Helper()
	w.must(&l, append([]string{"land"}, args...)...)
	return l
}

// cannotLand runs `land`, which must exit 1 and move nothing, and returns why.
func (w *world) cannotLand(args ...string) reply.Refusal {
	w.t.Helper()
	const state = "git for-each-ref; git status --porcelain; git diff HEAD"
	before := w.sh(state)
	r := w.try(append([]string{"land"}, args...)...)
	var l reply.Landing
	if err := json.Unmarshal([]byte(r.stdout), &l); err != nil || r.code != 1 || l.Refused == nil || l.OK || len(l.Jobs) > 0 {
		w.t.Fatalf("land %q exited %d:\n%s%s", args, r.code, r.stdout, r.stderr)
	}
	w.prints(state, before)
	return *l.Refused
}

// requireLanded requires `list` to show just the jobs with these ids as landed.
func (w *world) requireLanded(ids ...string) {
	w.t.Helper()
	var jobs []struct {
		JobID  string `json:"job_id"`
		Landed bool
	}
	w.must(&jobs, "list")
	for _, j := range jobs {
		if want := strings.Contains(strings.Join(ids, " "), j.JobID); j.Landed != want {
			w.t.Fatalf("job %s: landed is %v, want %v", j.JobID, j.Landed, want)
		}
	}
}

func TestCancelRetryAndSyncTakeSeveralJobs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var ids []string
	for _, name := range []string{"a", "b", "c"} {
		ids = append(ids, w.start(task(name, "checks: [test -f "+name+"]", `if [ $TURN = 1 ]; then echo >"$SHARED/`+name+`"; hang; fi; touch `+name)))
	}
	w.heard("a")
	w.heard("b")
	var stopped []jobStatus
	w.must(&stopped, "cancel", ids[0], ids[1])
	if len(stopped) != 2 || stopped[0].State != "cancelled" || stopped[1].State != "cancelled" {
		t.Fatalf("%+v", stopped)
	}
	w.heard("c")
	w.refuses(1, []string{"retry", ids[0], ids[2]}, ids[2]+" is still running")
	w.refuses(64, []string{"cancel", "--all", ids[2]}, "either")
	if w.must(&stopped, "cancel", "--all"); len(stopped) != 1 || stopped[0].JobID != ids[2] {
		t.Fatalf("the refused retry started a job, or --all missed one: %+v", stopped)
	}
	mentions(t, w.must(nil, "cancel", "--all", "--pretty"), "No job is active")

	w.must(nil, "retry", ids[0], ids[1], "--wait")
	w.sh("git commit -q --allow-empty -m mine")
	w.must(nil, "sync", ids[0], ids[1], "--wait")
	went(t, w.result(ids[0]), "plan:cancelled feedback:pass sync:pass")

	// A new watch shows what has ended and has not been read.
	if w.must(&stopped, "watch"); len(stopped) != 1 || stopped[0].JobID != ids[1] {
		t.Errorf("watch shows %+v", stopped)
	}
}

func TestSyncOntoAnotherBranch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.done(task("Edit", "checks: [grep -q job README.md]", `cp "$PROMPT_FILE" "$SHARED/prompt"; echo job $TURN > README.md`))
	w.sh("git switch -qc feature; echo mine > README.md; git commit -qam 'Say whose it is'")
	var f reply.Forecast
	w.must(&f, "forecast")
	if want := "sub-agy sync " + id + " --onto feature"; len(f.SyncCommands) != 1 || f.SyncCommands[0] != want || w.cannotLand().Next != want {
		t.Fatalf("%+v", f)
	}
	w.refuses(64, []string{"sync", id, "--onto", "faeture"}, "no branch named faeture")
	w.sh(f.SyncCommands[0] + " --wait")
	mentions(t, w.sh(`cat "$SHARED/prompt"`), "Say whose it is")
	w.land()
	w.prints("git log --format=%s main..; cat README.md", "Edit\nSay whose it is\njob 2")
}

func TestCheckingTheBaseSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(task("Add a", "checks: [test -f a || sleep 600]", "touch a"))
	w.until("the status to name the base", func() bool {
		return strings.Contains(w.must(nil, "status", id, "--pretty"), "checking: without the change: test -f a")
	})
}

func TestOneRoundCanBeShownAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.done(task("Count", "checks: [test -f 1]", "echo $TURN > $TURN"))
	w.must(nil, "feedback", id, "Add another", "--wait")
	files := func(flags string) string { return "sub-agy diff " + id + flags + " | grep '^+++' | cut -c7- | xargs" }
	w.prints(files(""), "1 2")
	w.prints(files(" --only"), "2")
	w.prints(files(" --round 1 --only"), "1")
	w.refuses(64, []string{"diff", id, "--round=3", "--only"}, "Its rounds are 1 to 2")
	w.prints("git log --format=%s main..agy/"+id, "Feedback: Add another\nCount")
}

func TestVerifyJudgesWorkWithNoAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{".subagy.toml": `checks = ["test ! -f bad"]`})
	w.refuses(1, []string{"verify"}, "nothing to verify", "--base")
	w.refuses(64, []string{"verify", "nowhere"}, "neither a job nor a commit")

	var r reply.Result
	w.sh("touch good")
	w.must(&r, "verify", "--check", "test -f good")
	judged(t, &r, "pass")
	w.prints("git status --porcelain; git branch", "?? good\n* main")

	w.sh("git switch -qc feature; touch bad; git add -A; git commit -qm bad; git switch -q main")
	w.refuses(1, []string{"verify", "feature"}, "check_failed", `"bad"`)
	w.refuses(64, []string{"verify", "feature", "--base=mian"}, "no commit named mian")
	w.sh("git switch -q feature; git rm -q bad; git commit -qm mended")
	w.refuses(1, []string{"verify", "--base=HEAD~1", "--plan", w.planFile(scripted("scope: [good]", ""))}, "out_of_scope")
}

func TestAMovedBranchLandsOnlyOnceVerified(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.done(adds("a"))
	w.sh("cd " + w.worktree(id) + "; echo mine > a; git commit -qam 'By hand'")
	judged(t, w.result(id), "unverified moved")
	w.refuses(1, []string{"accept", id}, "sub-agy verify "+id)
	w.refuses(64, []string{"verify", id, "--check=true"}, "sub-agy amend "+id)
	w.sh(w.cannotLand(id).Next)
	went(t, w.result(id), "plan:pass verify:pass")
	w.land(id)
	w.prints("cat a", "mine")
	w.requireCalls("Add a")
}
