package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// This file holds what the tests of a job's life share.

// worktree is where a job's agent works.
func (w *world) worktree(id string) string {
	return w.sh("echo ~/agy-trees/*/" + id + "/" + filepath.Base(w.repo))
}

func (w *world) stateDir() string { return filepath.Join(w.dir, "home/.local/state/sub-agy") }

// database opens the world's store behind the product's back.
func (w *world) database() *sql.DB {
	w.t.Helper()
	db, err := sql.Open("sqlite", "file:"+filepath.Join(w.stateDir(), "jobs.db")+"?_busy_timeout=60000")
	if err != nil {
		w.t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	w.t.Cleanup(func() { db.Close() })
	return db
}

// jobStatus is the part of `status`, `list` and `watch` that these tests read.
type jobStatus struct {
	ID          string // in status and list
	JobID       string `json:"job_id"`
	State       job.State
	Round       int
	Phase       job.Phase
	Failure     *job.Failure
	Tokens      *reply.Tokens
	Position    *int       `json:"queue_position"`
	LastEventAt *time.Time `json:"last_event_at"`
	Waiting     *struct {
		Reason job.Phase
		Until  *time.Time
	}
}

func (w *world) statusOf(id string) (s jobStatus) {
	w.t.Helper()
	w.must(&s, "status", id)
	return s
}

func (w *world) until(what string, done func() bool) {
	w.t.Helper()
	if !eventually(done) {
		w.t.Fatalf("waited in vain for %s", what)
	}
}

// heard waits for an agent to write a whole line to a file in $SHARED, and returns its words.
func (w *world) heard(name string) []string {
	w.t.Helper()
	var text []byte
	w.until("$SHARED/"+name, func() bool {
		text, _ = os.ReadFile(filepath.Join(w.dir, "shared", name))
		return bytes.HasSuffix(text, []byte("\n"))
	})
	return strings.Fields(string(text))
}

// gated is a script that says that it has got this far, and waits for openGate.
func gated(name string) string {
	return `mkfifo "$SHARED/` + name + `.gate"; exec 7<>"$SHARED/` + name + `.gate"; echo >"$SHARED/` + name + `"; read -r _ <&7` + "\n"
}

func (w *world) openGate(name string) {
	w.t.Helper()
	w.heard(name)
	if err := os.WriteFile(filepath.Join(w.dir, "shared", name+".gate"), []byte("\n"), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// stillRunning returns those of pids that have not ended. A zombie has, and so
// has one whose id has gone to a process outside the world.
func (w *world) stillRunning(pids []string) []string {
	return slices.DeleteFunc(slices.Clone(pids), func(id string) bool {
		pid, _ := strconv.Atoi(id)
		return !runsIn(pid, w.dir) && !w.isHomeOf(pid)
	})
}

// isHomeOf also counts the private homes, which lie in the world's.
func (w *world) isHomeOf(pid int) bool {
	return strings.Contains(environmentOf(pid), "HOME="+filepath.Join(w.dir, "home"))
}

// inhabitants lists the processes that have the world's HOME, which only this test can have started.
func (w *world) inhabitants() (pids []string) {
	for _, pid := range allProcesses() {
		// A supervisor's environment may be closed to us, so it is known by its job.
		_, id, supervises := strings.Cut(strings.TrimSuffix(argumentsOf(pid), "\x00"), "\x00supervise\x00")
		if w.isHomeOf(pid) || supervises && exists(filepath.Join(w.stateDir(), "jobs", id)) {
			pids = append(pids, strconv.Itoa(pid))
		}
	}
	return pids
}

// supervisorOf returns a job's supervisor, but never its child in mid-fork, or nil.
func supervisorOf(id string) *os.Process {
	pids := supervisorsOf(id)
	for _, pid := range pids {
		if parent := parentOf(pid); parent != 0 && !slices.Contains(pids, parent) {
			process, _ := os.FindProcess(pid) // it cannot fail on Unix
			return process
		}
	}
	return nil
}

// signalSupervisor signals a job's supervisor, and waits until all its threads are gone.
func (w *world) signalSupervisor(id string, sig syscall.Signal) {
	w.t.Helper()
	process := supervisorOf(id)
	if process == nil || process.Signal(sig) != nil {
		w.t.Fatalf("job %s has no supervisor", id)
	}
	pid := process.Pid
	w.until("the supervisor's end", func() bool { return ended(pid) && len(supervisorsOf(id)) == 0 })
}

// brood is a script that leaves children of every awkward kind, and lists them
// and itself in $SHARED/name.
func brood(name string) string {
	return processFunctions + `pids="$$ $PPID"
sleep 600 & pids+=" $!"
daemon sleep 600; pids+=" $!"
daemon env -i "$(command -v sleep)" 600; pids+=" $!"
pids+=" $(trap '' TERM; daemon sleep 600 >&2; echo $!)"
echo $pids >"$SHARED/` + name + `"
`
}

// requireState requires every command that shows a job to agree on its state.
func (w *world) requireState(id string, want job.State, sub func(args ...string) string) {
	w.t.Helper()
	for _, args := range [][]string{{"status", id}, {"list"}, {"watch", id}, {"pending"}, {"result", id}} {
		text := strings.TrimSpace(sub(args...))
		if !strings.HasPrefix(text, "[") {
			text = "[" + text + "]"
		}
		var shown []jobStatus
		err := json.Unmarshal([]byte(text), &shown)
		if err != nil || !slices.ContainsFunc(shown, func(s jobStatus) bool { return s.JobID == id && s.State == want }) {
			w.t.Errorf("%s does not show %s as %s (%v):\n%s", args[0], id, want, err, text)
		}
	}
}

// output is must, for requireState.
func (w *world) output(args ...string) string {
	w.t.Helper()
	return w.must(nil, args...)
}
