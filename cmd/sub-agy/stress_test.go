package main

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
)

var (
	stressFull = flag.Bool("stress.full", false, "run TestStress with 1,000 jobs and 16 callers")
	stressJobs = flag.Int("stress.jobs", 0, "run TestStress with this many jobs")
	stressSeed = flag.Uint64("stress.seed", 1, "the seed of TestStress")
)

const stressSlots = 3

// stressScript counts the agents alive beside it, makes an edit, owns up to it,
// and leaves a daemon. A process is named by its id and start time.
const stressScript = processFunctions + `
born $$; me=$name; : >"$SHARED/live/$me"
alive=0 dead=()
for file in "$SHARED"/live/*; do
	other=${file##*/}
	if born "${other%-*}" && [ "$name" = "$other" ]; then alive=$((alive + 1)); else dead+=("$file"); fi
done
echo $alive >>"$SHARED/alive"
set -m; sleep 600 & set +m
echo "$me" >"edit-$me" && job=${PWD%/*} && echo "agy/${job##*/}:edit-$me" >>"$SHARED/edits"
say edited
rm -f "${dead[@]}"
sleep 0.05
`

// The store's own triggers keep the order of its changes, so the queue is
// checked without trusting the order of its tickets.
const stressAudit = `
CREATE TABLE audit (id TEXT, owner TEXT, state TEXT, waits BOOL, holds BOOL);
CREATE TRIGGER audit_new AFTER INSERT ON jobs BEGIN ` + auditRow + ` END;
CREATE TRIGGER audit_change AFTER UPDATE OF state, place, ticket ON jobs BEGIN ` + auditRow + ` END`

const auditRow = `INSERT INTO audit VALUES (new.id, new.owner, new.state,
	new.state = 'queued' AND new.ticket > 0, new.state = 'running' AND new.place != '');`

// stressFlags are given to the jobs in turn. One turn of an agent makes one edit, so a check that wants two escalates.
var stressFlags = [10][]string{
	0: {"--check=ls edit-*"},
	3: {"--check=ls edit-*", "--best-of=2"},
	5: {"--check=ls edit-*"},
	7: {"--check=test $(ls edit-* | wc -l) -gt 1", "--max-repairs=0", "--escalate=agy:claude-sonnet"},
}

// A mishap is what is done to a job.
type mishap string

const (
	spared        mishap = ""
	killRun       mishap = "kill run"
	killAtOnce    mishap = "kill a supervisor soon after dispatch"
	killRunning   mishap = "kill a supervisor in its slot"
	cancelAtOnce  mishap = "cancel soon after dispatch"
	cancelRunning mishap = "cancel in its slot"
	sendFeedback  mishap = "feedback"
)

// mishaps are per 1,000 jobs.
var mishaps = map[mishap]int{killRun: 50, killAtOnce: 30, killRunning: 120, cancelAtOnce: 20, cancelRunning: 50, sendFeedback: 70}

type stress struct {
	*world
	db *sql.DB

	// How long `run` and a turn in a slot last took, so that mishaps spread over them on any machine.
	runTime, slotTime atomic.Int64

	mu    sync.Mutex
	owed  []mishap // came too late for their own jobs
	tally map[string]int
	ids   []string
}

// TestStress has many callers dispatch jobs while they are killed, cancelled
// and sent feedback. The seed picks who suffers what, and how far in.
func TestStress(t *testing.T) {
	t.Parallel()
	jobs, callers := 12, 6
	if *stressFull {
		jobs, callers = 1000, 16
	}
	if *stressJobs > 0 {
		jobs = *stressJobs
	}
	s := &stress{world: newWorld(t), tally: map[string]int{}}
	s.configure(fmt.Sprintf("max_concurrent = %d", stressSlots))
	s.sh(`mkdir "$SHARED/live"`)
	s.runTime.Store(int64(30 * time.Millisecond))
	began := time.Now()
	s.result(s.start(scripted("", "echo >first"))) // makes the store
	s.slotTime.Store(int64(time.Since(began)))
	s.db = s.database()
	if _, err := s.db.Exec(stressAudit); err != nil {
		t.Fatal(err)
	}

	var fates []mishap
	for _, m := range slices.Sorted(maps.Keys(mishaps)) {
		fates = append(fates, slices.Repeat([]mishap{m}, (mishaps[m]*jobs+999)/1000)...)
	}
	fates = append(fates, make([]mishap, max(0, jobs-len(fates)))...)
	// The last tenth is spared, to take the mishaps that are still owed.
	rand.New(rand.NewPCG(*stressSeed, 0)).Shuffle(len(fates)*9/10, func(i, j int) { fates[i], fates[j] = fates[j], fates[i] })

	var next atomic.Int64
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			for n := int(next.Add(1)); n <= len(fates) && !t.Failed(); n = int(next.Add(1)) {
				if err := s.live(n, fates[n-1]); err != nil {
					t.Errorf("job %d (%s): %v", n, fates[n-1], err)
				}
			}
		})
	}
	group.Wait()
	if !t.Failed() {
		s.checkQueue()
		s.checkWork()
	}
	t.Logf("seed %d: %d jobs from %d callers on %d slots in %s", *stressSeed, len(s.ids), callers, stressSlots, time.Since(began).Round(time.Second))
	for _, what := range slices.Sorted(maps.Keys(s.tally)) {
		t.Logf("%6d  %s", s.tally[what], what)
	}
}

func (s *stress) count(what string, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally[what] += n
}

// settle counts a mishap that struck, and passes one that missed to a later job.
func (s *stress) settle(fate mishap, struck bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if struck {
		s.tally[string(fate)]++
	} else {
		s.owed = append(s.owed, fate)
	}
}

func (s *stress) call(args ...string) (string, error) {
	r := s.try(args...)
	if r.code != 0 {
		return "", fmt.Errorf("sub-agy %q exited %d: %s%s", args, r.code, r.stdout, r.stderr)
	}
	return r.stdout, nil
}

// live takes job n from dispatch, through its mishap, to done and cleaned up.
func (s *stress) live(n int, fate mishap) error {
	flags := stressFlags[n%len(stressFlags)]
	script, struck := stressScript, filepath.Join(s.dir, "shared", "struck-"+strconv.Itoa(n))
	s.mu.Lock()
	if fate == spared && len(s.owed) > 0 {
		if fate, s.owed = s.owed[0], s.owed[1:]; fate != killRun {
			script, flags = script+"[ -e "+struck+" ] || hang", nil // so that it does not miss twice
		}
	}
	s.mu.Unlock()
	part := rand.New(rand.NewPCG(*stressSeed, uint64(n))).Float64()
	pause := func(whole *atomic.Int64) { time.Sleep(time.Duration(part * float64(whole.Load()))) }

	id, err := s.dispatch(n, script, flags, fate == killRun, pause)
	if err == nil && id == "" { // killed before it made anything
		id, err = s.dispatch(n, script, flags, false, nil)
	}
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.ids = append(s.ids, id)
	s.mu.Unlock()

	mayEnd, err := s.strike(id, fate, pause)
	if err := errors.Join(err, os.WriteFile(struck, nil, 0o600)); err != nil {
		return err
	}
	state, err := s.await(id)
	again := []string{"retry", id}
	switch {
	case err != nil:
		return err
	case fate == sendFeedback && state.State == job.Done:
		again = []string{"feedback", id, "Once more."}
		s.settle(fate, true)
		fallthrough
	case state.State == mayEnd:
		s.count("went on from "+string(state.State), 1)
		if _, err = s.call(again...); err == nil {
			state, err = s.await(id)
		}
	}
	if err == nil && state.State != job.Done {
		err = fmt.Errorf("%s is %s in round %d: %s", id, state.State, state.Round, s.try("result", id).stdout)
	}
	if err != nil {
		return err
	}
	var took int64
	if s.db.QueryRow(`SELECT finished_at - started_at FROM jobs WHERE id = ?`, id).Scan(&took) == nil {
		s.slotTime.Store(took * int64(time.Microsecond))
	}
	_, err = s.call("cleanup", id) // which refuses if anything in the worktree is unsaved
	return err
}

// dispatch returns the id of job n, or "" if `run` was killed before it stored one.
func (s *stress) dispatch(n int, script string, flags []string, kill bool, pause func(*atomic.Int64)) (id string, err error) {
	title := "Job " + strconv.Itoa(n)
	var out strings.Builder
	cmd := s.command("sub-agy", "run", "--text="+scripted("title: "+title, script))
	cmd.Args = append(cmd.Args, flags...)
	cmd.Stdout, cmd.Stderr = &out, &out
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return "", err
	}
	if kill {
		pause(&s.runTime)
		_ = cmd.Process.Kill() // it may have ended
	}
	err = cmd.Wait()
	killed := cmd.ProcessState.ExitCode() == -1
	if kill {
		s.settle(killRun, killed)
	} else {
		s.runTime.Store(int64(time.Since(began)))
	}
	if killed {
		return id, s.db.QueryRow(`SELECT ifnull(max(id), '') FROM jobs WHERE title = ? AND parent = ''`, title).Scan(&id)
	}
	var receipt reply.Receipt
	if err != nil || json.Unmarshal([]byte(out.String()), &receipt) != nil {
		return "", fmt.Errorf("run: %w: %s", err, &out)
	}
	return receipt.JobID, nil
}

// strike does to a job what its fate says, and returns the state other than done that this may leave.
func (s *stress) strike(id string, fate mishap, pause func(*atomic.Int64)) (job.State, error) {
	stateIs := func(want job.State) bool {
		var state job.State
		return s.db.QueryRow(`SELECT state FROM jobs WHERE id = ?`, id).Scan(&state) == nil && state == want
	}
	awaitMoment := func() {
		if fate == killAtOnce || fate == cancelAtOnce {
			pause(&s.runTime)
			return
		}
		eventually(func() bool { return !stateIs(job.Queued) }) // a stuck queue shows in await
		pause(&s.slotTime)
	}
	switch fate {
	case killRun:
		return job.Interrupted, nil
	case killAtOnce, killRunning:
		victim := id // or one of its candidates
		_ = s.db.QueryRow(`SELECT id FROM jobs WHERE parent = ? AND rowid % 4 = 0`, id).Scan(&victim)
		process := supervisorOf(victim)
		awaitMoment()
		s.settle(fate, process != nil && (stateIs(job.Queued) || stateIs(job.Running)) && process.Kill() == nil)
		return job.Interrupted, nil
	case cancelAtOnce, cancelRunning:
		awaitMoment()
		_, err := s.call("cancel", id)
		s.settle(fate, stateIs(job.Cancelled))
		return job.Cancelled, err
	}
	return "", nil
}

func (s *stress) await(id string) (jobStatus, error) {
	var watched []jobStatus
	out, err := s.call("watch", id, "--timeout", (3 * patience).String())
	if err != nil {
		return jobStatus{}, err
	}
	if err := json.Unmarshal([]byte(out), &watched); err != nil {
		return jobStatus{}, err
	}
	return watched[0], nil
}

// checkQueue replays the store's changes against a plain first-in, first-out
// line, in which a job that gave up its slot for a while keeps its first place.
func (s *stress) checkQueue() {
	rows, err := s.db.Query(`SELECT id, owner, waits, holds FROM audit ORDER BY rowid`)
	if err != nil {
		s.t.Fatal(err)
	}
	defer rows.Close()
	line, running, joined := map[string]int{}, map[string]bool{}, map[string]int{}
	for n := 1; rows.Next(); n++ {
		var id, owner string
		var waits, holds bool
		if err := rows.Scan(&id, &owner, &waits, &holds); err != nil {
			s.t.Fatal(err)
		}
		if holds && !running[id] {
			if line[id] == 0 || line[id] != slices.Min(slices.Collect(maps.Values(line))) || len(running) >= stressSlots {
				s.t.Errorf("%s started with %v in line and %v running", id, line, running)
			}
			s.count("starts, each at the head of the line", 1)
		}
		delete(line, id)
		delete(running, id)
		switch {
		case waits:
			joined[id+owner] = cmp.Or(joined[id+owner], n)
			line[id] = joined[id+owner]
		case holds:
			running[id] = true
		}
	}
	if rows.Err() != nil || len(line)+len(running) > 0 || s.tally["starts, each at the head of the line"] < len(s.ids) {
		s.t.Errorf("at the end %v are in line and %v running (%v)", line, running, rows.Err())
	}
	most, _ := strconv.Atoi(s.sh(`sort -n "$SHARED/alive" | tail -n 1`))
	if s.count("agents at once, at most", most); most < 1 || most > stressSlots {
		s.t.Errorf("%d agents were alive at once on %d slots", most, stressSlots)
	}
}

// checkWork looks for lost jobs and edits, and for damage and leftovers.
func (s *stress) checkWork() {
	var listed []jobStatus
	s.must(&listed, "list")
	done := map[string]bool{}
	for _, j := range listed {
		done[j.ID] = j.State == job.Done
	}
	edits := s.heard("edits")
	edited := map[string]bool{}
	for _, edit := range edits {
		branch, _, _ := strings.Cut(edit, ":")
		var id string
		_ = s.db.QueryRow(`SELECT iif(parent = '', id, parent) FROM jobs WHERE id = ?`, strings.TrimPrefix(branch, job.BranchPrefix)).Scan(&id)
		edited[id] = true
	}
	var candidates, escalations int
	err := s.db.QueryRow(`SELECT (SELECT count(*) FROM jobs WHERE parent != ''), (SELECT count(*) FROM rounds WHERE round ->> 'cause' = 'escalation')`).Scan(&candidates, &escalations)
	if s.count("candidates", candidates); err != nil || candidates == 0 {
		s.t.Errorf("there were no candidates (%v)", err)
	}
	s.count("escalations", escalations)
	for _, id := range s.ids {
		if !done[id] || !edited[id] {
			s.t.Errorf("job %s is not listed as done, or never ran", id)
		}
	}
	if len(listed) != len(s.ids)+1 {
		s.t.Errorf("%d jobs are listed, of %d", len(listed), len(s.ids)+1)
	}
	found := s.sh(`git cat-file --batch-check <"$SHARED/edits"`)
	if s.count("edits, each on its branch", strings.Count(found, " blob ")); strings.Count(found, " blob ") != len(edits) {
		s.t.Errorf("edits were lost:\n%s", s.sh(`git cat-file --batch-check <"$SHARED/edits" | grep -v ' blob '`))
	}

	if !eventually(func() bool { return len(s.inhabitants()) == 0 }) {
		s.t.Errorf("processes are left: %v", s.inhabitants())
	}
	if out := s.sh(`git fsck --strict --no-dangling --no-progress; git status --porcelain; find .git -name '*.lock'`); out != "" {
		s.t.Errorf("the repository is not clean:\n%s", out)
	}
	if left, _ := filepath.Glob(filepath.Join(s.dir, "home/agy-trees/*/j-*")); len(left) != 1 {
		s.t.Errorf("worktrees are left: %v", left)
	}
	var integrity string
	if err := s.db.QueryRow(`PRAGMA integrity_check`).Scan(&integrity); err != nil || integrity != "ok" {
		s.t.Errorf("integrity_check: %s, %v", integrity, err)
	}
}
