package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"subagy/internal/job"
)

func TestSixPlansOnThreeSlotsStartInOrderAndOutliveTheirShell(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 3")
	shell := w.command("bash", "-ec", `for plan; do sub-agy run --text="$plan"; done; kill -KILL 0`, "shell")
	for i := range 6 {
		name := strconv.Itoa(i)
		shell.Args = append(shell.Args, scripted("", `echo yes >"$SHARED/born-`+name+"\"\n"+gated(name)+"echo >work.txt"))
	}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it kills its own group alone
	out, _ := shell.Output()                               // which returns only if no supervisor holds its pipes

	var ids []string
	var listed []jobStatus
	w.must(&listed, "list")
	for _, j := range listed {
		ids = append(ids, j.ID)
	}
	slices.SortFunc(ids, func(a, b string) int { return strings.Index(string(out), a) - strings.Index(string(out), b) })
	if len(ids) != 6 {
		t.Fatalf("dispatched: %s", out)
	}
	for i := range ids {
		if i >= 3 {
			if s := w.statusOf(ids[i]); s.State != job.Queued || *s.Position != 1 {
				t.Fatalf("job %d is %+v with no slot free", i, s)
			}
			w.openGate(strconv.Itoa(5 - i)) // they end in the opposite order
		}
		w.heard("born-" + strconv.Itoa(i))
	}
	for i := 3; i < 6; i++ {
		w.openGate(strconv.Itoa(i))
	}
	w.must(nil, append([]string{"watch", "--strict"}, ids...)...)
}

func TestManyCallersMakeTheStoreAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`for i in {1..8}; do sub-agy run --text "Job $i" --max-repairs 0 & pids+=" $!"; sub-agy list & pids+=" $!"; done
		for pid in $pids; do wait $pid; done; sub-agy watch`)
	var done []jobStatus
	if w.must(&done, "list", "--state", "done"); len(done) != 8 {
		t.Errorf("of 8 jobs:\n%s", w.output("list"))
	}
}

func TestAJobWaitsNoLongerThanQueueTimeout(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	first := w.start(scripted("", gated("first")))
	w.configure("queue_timeout = '100ms'")
	id := w.start(scripted("", "echo >work.txt"))
	if r := w.result(id); r.State != job.Errored || r.Failure.Reason != job.QueueTimeout || !strings.Contains(r.Failure.Hint, "retry "+id) {
		t.Fatalf("%s: %+v", r.State, r.Failure)
	}
	w.must(nil, "cancel", first)
	w.sh(`sed -i~ /queue_timeout/d ../config.toml`)
	w.must(nil, "retry", id, "--wait")
}

func TestAFullLineRefusesMoreUnlessItIsFullOfTheDead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	w.start(scripted("", gated("first")))
	w.heard("first")
	living, last := w.start("Wait."), w.start("Wait.")
	// Rows that borrow a living supervisor's locks stand in for 254 more processes.
	db := w.database()
	_, err := db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 254)
		INSERT INTO jobs (id, kind, mode, title, agent, state, round, project, root, dir, session, owner, quota, created_at, work, progress)
		SELECT 'filler-' || i, kind, mode, title, agent, state, round, project, root, dir, session, owner, quota, created_at, '{}', '{}'
		FROM jobs, n WHERE id = ?`, living)
	if err != nil {
		t.Fatal(err)
	}
	const traces = `git for-each-ref; git worktree list; ls "$HOME"/.local/state/sub-agy/jobs; ls -d "$HOME"/agy-trees/*/j-*`
	before := w.sh(traces)
	if r := w.try("run", "One too many."); r.code != job.ExitFailure || !strings.Contains(r.stdout, "at most 256") || w.sh(traces) != before {
		t.Errorf("exit %d, %s", r.code, r.stdout)
	}
	w.signalSupervisor(last, syscall.SIGKILL) // nobody is behind it to notice
	w.start("There is room.")
}

// spent is a plan whose first turn edits and then finds the quota spent.
func spent(name string, reset time.Duration) string {
	return scripted("", fmt.Sprintf(`echo %s >>"$SHARED/order"; echo $TURN >>work.txt; [ $TURN = 2 ] || { %sfail quota %s; }`, name, gated(name), reset))
}

func (w *world) awaitHeld(id string) (until time.Time) {
	w.t.Helper()
	w.until(id+" to be held", func() bool {
		s := w.statusOf(id)
		if s.Waiting != nil && s.Waiting.Reason == job.AwaitingQuota && s.Waiting.Until != nil {
			until = *s.Waiting.Until
		}
		return !until.IsZero()
	})
	return until
}

func TestASpentQuotaHoldsOnlyThoseWhoNeedIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	first, plain := w.start(spent("first", time.Hour)), scripted("", `echo other >>"$SHARED/order"; echo >work.txt`)
	same, other := w.start(plain), w.start(plain, "--model", "claude-sonnet")
	w.openGate("first")
	if r := w.result(other); r.State != job.Done {
		t.Errorf("a job on another quota is %s", r.State)
	}
	until := w.awaitHeld(first)
	if wait := time.Until(until); wait < 50*time.Minute || wait > time.Hour || !w.awaitHeld(same).Equal(until) {
		t.Errorf("held until %s", until)
	}
	if shown := w.output("status", "--pretty"); strings.Count(shown, "quota resets") != 2 {
		t.Errorf("status does not say why:\n%s", shown)
	}
	w.requireStopped(first, nil)

	for _, id := range []string{same, first} {
		var s jobStatus
		if w.must(&s, "cancel", id); s.State != job.Cancelled {
			t.Errorf("a held job is %s after cancel", s.State)
		}
	}
	if order := w.heard("order"); !slices.Equal(order, []string{"first", "other"}) {
		t.Errorf("these ran: %v", order)
	}
	w.requireResumes(first) // the reset was forgotten with the last job held for it
}

func TestHeldJobsGoOnInOrderEachInItsOwnConversation(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 2", "queue_timeout = '500ms'") // which the first job's hold outlasts
	ids := []string{w.start(spent("a", 2*time.Second))}
	w.sh(`sed -i~ /queue_timeout/d ../config.toml`)
	// The second is told an earlier reset, and must still not pass the first.
	ids = append(ids, w.start(spent("b", time.Second)), w.start(scripted("", "echo 1 >work.txt")))
	db := w.database()
	if _, err := db.Exec(stressAudit); err != nil {
		t.Fatal(err)
	}
	w.heard("b")
	w.openGate("a")
	w.until("the first to be held", func() bool {
		var held bool
		return db.QueryRow(`SELECT count(*) > 0 FROM audit WHERE id = ? AND state = 'queued'`, ids[0]).Scan(&held) == nil && held
	})
	w.openGate("b")
	for i, want := range []string{"1\n2", "1\n2", "1"} {
		if r := w.result(ids[i]); r.State != job.Done || r.Round != 1 || w.sh("git show "+*r.Branch+":work.txt") != want {
			t.Errorf("job %d is %s in round %d: %+v", i, r.State, r.Round, r.Failure)
		}
	}
	// Whoever starts must not have an earlier job waiting.
	var passed int
	err := db.QueryRow(`SELECT count(*) FROM audit started JOIN jobs mine ON mine.id = started.id JOIN jobs earlier ON earlier.seq < mine.seq
		WHERE started.state = 'running'
		AND (SELECT state FROM audit WHERE id = earlier.id AND rowid < started.rowid ORDER BY rowid DESC LIMIT 1) = 'queued'`).Scan(&passed)
	if err != nil || passed > 0 {
		t.Errorf("%d jobs passed an earlier one (%v)", passed, err)
	}
}
