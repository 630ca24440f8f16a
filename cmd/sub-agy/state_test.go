package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"subagy/internal/job"
)

// inOwnMounts runs a script in a private mount namespace, or skips the test where there are none.
func (w *world) inOwnMounts(script string, args ...string) response {
	w.t.Helper()
	if err := w.command("unshare", "-rm", "mount", "-t", "tmpfs", "none", w.dir).Run(); err != nil {
		w.t.Skipf("no private mount namespace: %v", err)
	}
	return w.response(w.command("unshare", append([]string{"-rm", "bash", "-ec", "STATE=$HOME/.local/state/sub-agy\n" + script, "script"}, args...)...))
}

func (w *world) response(cmd *exec.Cmd) response {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.t.Fatal(err)
	}
	return response{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// requireRefusal requires an error that names the state folder, and no job.
func (w *world) requireRefusal(r response) {
	w.t.Helper()
	if r.code != job.ExitFailure || !strings.Contains(r.stdout, "cannot use the state folder") || !strings.Contains(r.stdout, "XDG_STATE_HOME") || strings.Contains(r.stdout, "job_id") {
		w.t.Errorf("exit %d: %s%s", r.code, r.stdout, r.stderr)
	}
}

func TestReadOnlyStateCanStillBeWatched(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const readOnly = `mount --bind "$STATE" "$STATE"; mount -o remount,bind,ro "$STATE"` + "\n"
	look := func(args ...string) string {
		r := w.inOwnMounts(readOnly+`exec sub-agy "$@"`, args...)
		return r.stdout
	}
	done, dead := w.start(scripted("", gated("gate")+"echo >work.txt")), w.start(halfDone("brood"))
	pids := w.awaitHalfDone(dead, "brood")
	w.heard("gate")
	r := w.inOwnMounts(readOnly+`sub-agy status $1; sub-agy watch --strict $1 & echo >"$SHARED/gate.gate"; wait $!`, done)
	if r.code != 0 || !strings.Contains(r.stdout, `"running"`) {
		t.Errorf("exit %d: %s%s", r.code, r.stdout, r.stderr)
	}

	// From here on no writer has the store open.
	w.signalSupervisor(dead, syscall.SIGKILL)
	w.requireState(done, job.Done, look)
	w.requireState(dead, job.Interrupted, look)
	if len(w.stillRunning(pids)) == 0 {
		t.Error("an observer that cannot save the work ended the job's processes")
	}
	w.requireRefusal(w.inOwnMounts(readOnly + "sub-agy run 'Do it.'"))
	w.requireRefusal(w.inOwnMounts(readOnly + "sub-agy retry " + done))
	w.statusOf(dead)
	w.requireStopped(dead, pids)
}

func TestNoIDIsGivenForAJobThatCannotBeStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	limited := func(args ...string) response {
		return w.response(w.command("bash", append([]string{"-c", `ulimit -f 0; exec sub-agy "$@"`, "limited"}, args...)...))
	}
	w.requireRefusal(limited("run", "Do it.")) // with no store yet
	id := w.result(w.start(scripted("", "echo >work.txt"))).JobID
	w.requireRefusal(limited("run", "Do it."))
	if r := limited("status", id); r.code != 0 {
		t.Errorf("status exited %d: %s", r.code, r.stdout)
	}
	if branches := w.sh("git branch --list 'agy/*' --format='%(refname)'"); strings.Count(w.output("list"), `"id"`) != 1 || branches != "refs/heads/agy/"+id {
		t.Errorf("something is left: %s", branches)
	}
}

func TestADiskThatFillsUpLosesNoWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.inOwnMounts(`mkdir -p "$STATE"; mount -t tmpfs -o size=2m none "$STATE"; set -x
		id=$(sub-agy run --text="$1" | grep -o -m1 'j-[-0-9a-z]*' | head -n 1)
		until [ -s "$SHARED/gate" ]; do sub-agy status $id >/dev/null; done
		cat /dev/zero >"$STATE/filler" || true
		if sub-agy run 'No room.' >"$SHARED/refusal"; then exit 1; fi
		echo >"$SHARED/gate.gate"
		sub-agy watch $id | grep -E '"state": ?"(interrupted|error)"'
		sub-agy list | grep -c '"id"' | grep -x 1
		rm "$STATE/filler"
		sub-agy retry $id --wait
		git show agy/$id:work.txt | grep 'before the disk filled'`,
		scripted("", `[ -e "$SHARED/gate" ] && exit; echo before the disk filled >work.txt`+"\n"+gated("gate")))
	if r.code != 0 {
		t.Fatalf("exit %d: %s%s", r.code, r.stdout, r.stderr)
	}
	w.requireRefusal(response{stdout: w.sh(`cat "$SHARED/refusal"`), code: job.ExitFailure})
}

func TestAJobThatFillsTheDiskIsNamedAndCanBeRemoved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.inOwnMounts(`mount -t tmpfs -o size=12m none ~; git config --global user.name Test; set -x
		id=$(sub-agy run --text="$1" | grep -o -m1 'j-[-0-9a-z]*' | head -n 1)
		sub-agy watch $id >/dev/null
		sub-agy status $id | grep 'the disk that holds .* is full'
		sub-agy cleanup $id --force --purge
		sub-agy run --wait --text="$2"`,
		scripted("", "cat /dev/zero >filler"), scripted(wantsGood, "echo good >out"))
	if r.code != 0 {
		t.Fatalf("exit %d: %s%s", r.code, r.stdout, r.stderr)
	}
}

func TestADamagedRecordShowsAsDamagedAndHidesNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	plain := scripted("", "echo >work.txt")
	finished, running := w.result(w.start(plain)).JobID, w.start(halfDone("brood"))
	pids := w.awaitHalfDone(running, "brood")
	w.signalSupervisor(running, syscall.SIGKILL)
	_, err := w.database().Exec(`UPDATE jobs SET work = '', progress = '{'`)
	if err != nil {
		t.Fatal(err)
	}

	good := w.result(w.start(plain)) // the dead one's slot is the only one
	var listed []jobStatus
	if w.must(&listed, "list"); len(listed) != 3 || good.State != job.Done || len(w.stillRunning(pids)) > 0 {
		t.Errorf("%+v, with %v running", listed, w.stillRunning(pids))
	}
	for _, id := range []string{finished, running} {
		if s := w.statusOf(id); s.Failure == nil || !strings.Contains(s.Failure.Message, "damaged") {
			t.Errorf("%s: %+v", s.State, s.Failure)
		}
		if r := w.try("retry", id); r.code != job.ExitFailure || !strings.Contains(r.stdout, "damaged") {
			t.Errorf("retry exited %d: %s", r.code, r.stdout)
		}
	}
	if r := w.try("result", finished); r.code != job.ExitFailure || !strings.Contains(r.stdout, "damaged") {
		t.Errorf("result exited %d: %s", r.code, r.stdout)
	}
	w.requireStopped(running, pids)
	w.must(nil, "cleanup", finished, "--purge", "--force")
	if _, err := os.Stat(filepath.Join(w.stateDir(), "jobs", finished)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the hint's command left the record: %v", err)
	}
}
