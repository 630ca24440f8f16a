package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"subagy/internal/job"
)

// halfDone is a plan whose first turn edits, starts a brood and hangs, and whose second finishes.
func halfDone(name string) string {
	return scripted("", "echo $TURN >>work.txt\n[ $TURN = 1 ] || exit\n"+brood(name)+"hang")
}

// awaitHalfDone returns the processes of a halfDone job, once its conversation is on record.
func (w *world) awaitHalfDone(id, name string) []string {
	w.t.Helper()
	pids := w.heard(name)
	w.until("the agent's first event", func() bool { return w.statusOf(id).LastEventAt != nil && w.conversationOf(id) != "" })
	return pids
}

func (w *world) conversationOf(id string) (conversation string) {
	w.t.Helper()
	db := w.database()
	defer db.Close()
	if err := db.QueryRow(`SELECT ifnull(work ->> 'conversation', '') FROM jobs WHERE id = ?`, id).Scan(&conversation); err != nil {
		w.t.Fatal(err)
	}
	return conversation
}

// requireStopped requires that nothing of a halfDone job runs, and that its work is on its branch.
func (w *world) requireStopped(id string, pids []string) {
	w.t.Helper()
	if left := w.stillRunning(pids); len(left) > 0 {
		w.t.Errorf("of %v these still run: %v", pids, left)
	}
	if work := w.sh("git show agy/" + id + ":work.txt"); work != "1" {
		w.t.Errorf("the branch has %q", work)
	}
}

// requireResumes requires that retry finishes a halfDone job in its own conversation.
func (w *world) requireResumes(id string) {
	w.t.Helper()
	w.must(nil, "retry", id)
	if r := w.result(id); r.State != job.Done || w.sh("git show agy/"+id+":work.txt") != "1\n2" {
		w.t.Errorf("retry came to %s: %+v", r.State, r.Failure)
	}
}

func TestCancelReturnsOnceAllIsGoneAndSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	id := w.start(halfDone("brood"))
	waiting := w.start(scripted("", `echo >"$SHARED/ran"`))
	pids := w.awaitHalfDone(id, "brood")

	var cancelled jobStatus
	if w.must(&cancelled, "cancel", waiting); cancelled.State != job.Cancelled {
		t.Errorf("a queued job is %s", cancelled.State)
	}
	w.must(&cancelled, "cancel", id)
	w.requireStopped(id, pids)
	if cancelled.State != job.Cancelled || exists(filepath.Join(w.dir, "shared/ran")) {
		t.Errorf("it is %s, or the other ran after all", cancelled.State)
	}
	w.requireResumes(id)
}

func TestForcedCleanupStopsTheAgentFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(halfDone("brood"))
	pids := w.awaitHalfDone(id, "brood")
	w.must(nil, "cleanup", id, "--force")
	w.requireStopped(id, pids)
	w.requireResumes(id)
}

func TestCancelTellsOfWorkThatCouldNotBeSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(scripted("", "echo >work.txt\n"+gated("gate")))
	w.heard("gate")
	w.sh("rm -r " + w.worktree(id))
	w.try("cancel", id)
	if r := w.result(id); r.State != job.Errored || r.Failure.Reason != job.Crashed {
		t.Errorf("%s: %+v", r.State, r.Failure)
	}
}

func TestAKilledSupervisorsSlotIsFreedOnlyAfterItsLeftovers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	id := w.start(halfDone("brood"))
	next := w.start(scripted("", processFunctions+`for pid in $(<"$SHARED/brood"); do born $pid && echo $pid; done >seen.txt
echo >"$SHARED/next"`))
	pids := w.awaitHalfDone(id, "brood")
	w.signalSupervisor(id, syscall.SIGKILL)

	w.heard("next") // with no command run meanwhile
	w.requireStopped(id, pids)
	w.result(next)
	if seen := w.sh("git show agy/" + next + ":seen.txt"); seen != "" {
		t.Errorf("the next agent started beside the processes %s", seen)
	}
	w.requireState(id, job.Interrupted, w.output)
	if pending := w.output("pending"); strings.Contains(pending, id) {
		t.Errorf("it is pending after its result was read: %s", pending)
	}
	w.requireResumes(id)
}

func TestASupervisorThatIsToldToStopSavesFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(halfDone("brood"))
	pids := w.awaitHalfDone(id, "brood")
	w.signalSupervisor(id, syscall.SIGTERM)
	w.requireStopped(id, pids) // before any command could recover it
	if r := w.result(id); r.State != job.Interrupted || !strings.Contains(r.Failure.Hint, "retry "+id) {
		t.Errorf("%s: %+v", r.State, r.Failure)
	}
}

func TestAfterARebootTheQueueMovesOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	id, plain := w.start(halfDone("brood")), scripted("", "echo >work.txt")
	waiting := w.start(plain)
	pids := w.awaitHalfDone(id, "brood")
	w.signalSupervisor(waiting, syscall.SIGKILL)
	w.signalSupervisor(id, syscall.SIGKILL)
	w.until("everything to die", func() bool {
		left := w.stillRunning(append(w.inhabitants(), pids...))
		for _, pid := range left {
			n, _ := strconv.Atoi(pid)
			_ = syscall.Kill(n, syscall.SIGKILL) // it may have ended
		}
		return len(left) == 0
	})
	w.sh("touch .git/refs/heads/agy/" + id + ".lock " + filepath.Join(w.stateDir(), "jobs", id, "git/index.lock")) // as git leaves them

	// Whatever now has the old ids is a stranger, though it stands in the job's own folder.
	stranger := w.command("sleep", "600")
	stranger.Dir = w.worktree(id)
	if err := stranger.Start(); err != nil {
		t.Fatal(err)
	}
	defer stranger.Wait()         //nolint:errcheck // it is killed
	defer stranger.Process.Kill() //nolint:errcheck // the test says if it had ended

	if r := w.result(w.start(plain)); r.State != job.Done {
		t.Errorf("a new job is %s: %+v", r.State, r.Failure)
	}
	w.requireStopped(id, pids)
	for _, id := range []string{id, waiting} {
		w.must(nil, "cancel", id)
		if state := w.statusOf(id).State; state != job.Interrupted {
			t.Errorf("%s is %s", id, state)
		}
	}
	if len(w.stillRunning([]string{strconv.Itoa(stranger.Process.Pid)})) == 0 {
		t.Error("a stranger was killed")
	}
	w.must(nil, "retry", waiting)
	w.requireResumes(id)
	if r := w.result(waiting); r.State != job.Done {
		t.Errorf("the job that was queued came to %s: %+v", r.State, r.Failure)
	}
}

func TestCancelAndCompletionAgreeOnOneEnd(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{"a", "b", "c"} {
		id := w.start(scripted("", "echo 1 >work.txt\n"+gated(name)))
		w.openGate(name)
		var answer jobStatus
		w.must(&answer, "cancel", id)
		w.requireStopped(id, nil)
		if r := w.result(id); r.State != answer.State || r.State != job.Done && r.State != job.Cancelled || (r.Verdict != nil) != (r.State == job.Done) {
			t.Errorf("cancel said %s, and result %s with verdict %v", answer.State, r.State, r.Verdict)
		}
	}
}

func TestFeedbackAndCleanupDoNotOverlap(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(scripted("", "echo $TURN >>work.txt"))
	for _, want := range []string{"1 2", "1 2 3"} {
		w.result(id)
		w.sh("sub-agy cleanup " + id + " & sub-agy feedback " + id + " more; wait") // either may come first
		if r := w.result(id); r.State != job.Done || w.sh("echo $(git show agy/"+id+":work.txt)") != want {
			t.Fatalf("%s: %+v", r.State, r.Failure)
		}
	}
}

func TestJobsOutliveTheirBinary(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	w.sh(`cp "$(command -v sub-agy)" ../sub-agy`)
	old := func(plan string) string {
		out, err := w.command(filepath.Join(w.dir, "sub-agy"), "run", "--check=test -f work.txt", "--text="+plan).Output()
		_, id, _ := strings.Cut(string(out), `"j-`)
		if err != nil || id == "" {
			t.Fatalf("%v: %s", err, out)
		}
		return "j-" + id[:strings.IndexByte(id, '"')]
	}
	ids := []string{old(scripted("", gated("gate")+"echo >work.txt")), old(scripted("", "echo >work.txt"))}
	w.sh(`rm ../sub-agy; printf '#!/bin/sh\nexit 1\n' >../sub-agy; chmod +x ../sub-agy`)
	w.openGate("gate")
	for _, id := range ids {
		if r := w.result(id); r.State != job.Done || *r.Verdict != job.Pass {
			t.Errorf("%s: %+v", r.State, r.Failure)
		}
	}
}

func TestNotifyGetsTheResultAndHoldsNothingUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1", `notify = ['bash', '-c', '''cat >>"$SHARED/notified"; [ -e "$SHARED/notify" ] && exit 1; `+gated("notify")+`''']`)
	good := w.result(w.start(scripted("", "echo >work.txt")))
	w.heard("notify") // and it is still running
	bad := w.result(w.start(scripted("", "fail auth")))
	w.until("the failure of notify to be logged", func() bool {
		log, _ := os.ReadFile(filepath.Join(w.stateDir(), "jobs", bad.JobID, "stderr.log"))
		return strings.Contains(string(log), "bash failed (exit 1")
	})
	w.openGate("notify")
	w.sh(`grep '"job_id":"` + good.JobID + `".*"state":"done"' "$SHARED/notified"; grep '"job_id":"` + bad.JobID + `".*"reason":"auth"' "$SHARED/notified"`)
}

func TestNotifyHearsOfARecoveredJob(t *testing.T) {
	t.Parallel()
	for _, finder := range []string{"a command", "the next job"} {
		t.Run(finder, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.configure("max_concurrent = 1", `notify = ['bash', '-c', '''grep -q '"state":"interrupted"' || exit 0; `+gated("notify")+`echo >"$SHARED/told"''']`)
			id, next := w.start(halfDone("dead")), ""
			w.awaitHalfDone(id, "dead")
			if finder == "the next job" {
				next = w.start(scripted("", "echo >work.txt"))
			}
			w.signalSupervisor(id, syscall.SIGKILL)
			w.result(cmp.Or(next, id)) // which does not wait for notify
			w.openGate("notify")
			w.heard("told") // nor end it
		})
	}
}
