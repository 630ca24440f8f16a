package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"subagy/internal/job"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *Store {
	t.Parallel()
	s, err := Create(Home(t.TempDir()))
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func entry(id, dir string) Entry {
	j := &job.Job{ID: id, Mode: job.InWorktree, Round: 1, Project: "/p/.git", Root: "/p", Dir: dir, Owner: "owner", Place: "place-" + id, CreatedAt: time.Now()}
	return Entry{Job: j, Spec: new(job.Spec), Round: &job.Round{Number: 1, State: job.Queued}}
}

func insert(t *testing.T, s *Store, id, dir string) *job.Job {
	t.Helper()
	e := entry(id, dir)
	must(t, s.Insert([]Entry{e}))
	return e.Job
}

func done(n int) *job.Round { return &job.Round{Number: n, State: job.Done, FinishedAt: time.Now()} }

func ids(jobs []*job.Job, err error) string {
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, j := range jobs {
		all = append(all, j.ID)
	}
	return strings.Join(all, " ")
}

func TestOpenMakesNothing(t *testing.T) {
	t.Parallel()
	home := Home(t.TempDir() + "/state")
	s, err := Open(home)
	must(t, err)
	defer s.Close()
	if _, err := os.Stat(string(home)); err == nil || !s.ReadOnly || ids(s.All("/p/.git")) != "" {
		t.Errorf("the folder was made, or the store is not empty and read-only")
	}
}

func TestTheStoreIsPrivate(t *testing.T) {
	s := newStore(t)
	insert(t, s, "a", "/p")
	for _, name := range []string{"jobs.db", "jobs.db-wal", "jobs.db-shm", "locks"} {
		if info, err := os.Stat(s.Home.join(name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

// The first schema is kept apart from its migration, as stores made by it are.
func TestAStoreFromTheFirstMigrationOpens(t *testing.T) {
	t.Parallel()
	home := Home(t.TempDir())
	script, err := os.ReadFile("testdata/version1.sql")
	must(t, err)
	db, err := sql.Open("sqlite", home.database())
	must(t, err)
	_, err = db.Exec(string(script))
	must(t, errors.Join(err, db.Close()))

	s, err := Open(home)
	must(t, err)
	defer s.Close()
	old, err := s.Job("j-20270101-120000-abcd")
	must(t, err)
	spec, err := s.Spec(old.ID)
	must(t, err)
	rounds, err := s.Rounds(old.ID)
	must(t, err)
	if old.Work.Branch != "agy/"+old.ID || old.Progress.Verdict != job.Pass || spec.Plan.Body != "Say hello." || rounds[0].Head != "beef" {
		t.Errorf("read as %+v, %+v, %+v", old, spec, rounds)
	}
	must(t, s.Reopen(Entry{old, spec, &job.Round{Number: 2}}))
	insert(t, s, "new", "/p")
}

func TestAStoreFromALaterVersionOpens(t *testing.T) {
	s := newStore(t)
	_, err := s.exec(`ALTER TABLE jobs ADD COLUMN later TEXT NOT NULL DEFAULT ''; PRAGMA user_version = 999`)
	must(t, err)
	s.Close()
	s, err = Create(s.Home)
	must(t, err)
	defer s.Close()
	must(t, s.Finish(insert(t, s, "a", "/p"), done(1)))
}

func TestAFileThatIsNoDatabaseIsExplainedAndKept(t *testing.T) {
	t.Parallel()
	home, text := Home(t.TempDir()), strings.Repeat("not a database ", 100)
	must(t, os.WriteFile(home.database(), []byte(text), 0o600))
	_, err := Open(home)
	if kept, _ := os.ReadFile(home.database()); err == nil || !strings.Contains(err.Error(), string(home)) || string(kept) != text {
		t.Errorf("got %v", err)
	}
}

func TestOnlyItsOwnerChangesAJobAndOnlyOnce(t *testing.T) {
	s := newStore(t)
	j := insert(t, s, "a", "/p")
	refused := func(when string, j *job.Job) {
		for name, err := range map[string]error{
			"Note": s.Note(j), "Begin": s.Begin(j), "Hold": s.Hold(j, "x", time.Now()), "RequestCancel": s.RequestCancel(j),
			"NextRound": s.Note(j, done(1), done(2)), "Finish": s.Finish(j, done(1)),
		} {
			if !errors.Is(err, ErrMoved) {
				t.Errorf("%s %s: %v", name, when, err)
			}
		}
	}
	refused("by a stranger", &job.Job{ID: "a", Owner: "stranger"})
	if err := s.Reopen(Entry{j, new(job.Spec), &job.Round{Number: 2}}); !errors.Is(err, ErrMoved) {
		t.Errorf("Reopen of an active job: %v", err)
	}
	must(t, errors.Join(s.RequestCancel(j), s.Finish(j, done(1))))
	refused("after the end", j)

	next := *j
	next.Owner = "next"
	must(t, s.Reopen(Entry{&next, new(job.Spec), &job.Round{Number: 2}}))
	refused("by the last round's supervisor", j)
	must(t, errors.Join(s.Finish(&next, done(2)), s.Harvest(j))) // of round 1
	if now, err := s.Job("a"); err != nil || now.CancelRequested || now.Harvested || now.Round != 2 {
		t.Errorf("round 1 reached into round 2: %+v, %v", now, err)
	}
}

func TestTheLineHoldsMaxWaitingAndInsertsAllOrNone(t *testing.T) {
	s := newStore(t)
	var entries []Entry
	for i := range MaxWaiting - 1 {
		entries = append(entries, entry(fmt.Sprint(i), "/p"))
	}
	must(t, s.Insert(entries))
	if err := s.Insert([]Entry{entry("fits", "/p"), entry("not", "/p")}); !errors.Is(err, ErrFull) {
		t.Fatalf("got %v", err)
	}
	if last := insert(t, s, "fits", "/p"); last.Ticket != MaxWaiting {
		t.Errorf("the last has ticket %d", last.Ticket)
	}
	foreground, elsewhere := entry("foreground", "/p"), entry("elsewhere", "/q")
	foreground.Job.Place, elsewhere.Job.Project = "", "/q/.git"
	must(t, errors.Join(s.Insert([]Entry{foreground}), s.Insert([]Entry{elsewhere})))
}

func TestUnderMatchesWholeFolderNames(t *testing.T) {
	s := newStore(t)
	for _, dir := range []string{"/p", "/p/a", "/p/a/b", "/p/a-b", "/p/a0", "/p/a b"} {
		insert(t, s, dir, dir)
	}
	if got := ids(s.UnharvestedUnder("/p/a")); got != "/p/a /p/a/b" {
		t.Errorf("got %s", got)
	}
	if all, _ := s.UnharvestedUnder("/"); len(all) != 6 {
		t.Errorf("%d are under /", len(all))
	}
}

func TestARoundIsAnnouncedOnce(t *testing.T) {
	s := newStore(t)
	jobs := []*job.Job{insert(t, s, "a", "/p")}
	if first, second := ids(s.Announce(jobs)), ids(s.Announce(jobs)); first != "a" || second != "" || ids(s.Unannounced("", "/p")) != "" {
		t.Errorf("announced %q, then %q", first, second)
	}
}

func TestRelocateMovesWhatWasUnderTheOldRoot(t *testing.T) {
	s := newStore(t)
	linked := entry("linked", "/p2/sub")
	linked.Job.Root = "/p2"
	must(t, s.Insert([]Entry{entry("main", "/p/sub"), linked}))
	must(t, s.Relocate("/p/.git", "/né/.git", "/p", "/né"))
	jobs, err := s.All("/né/.git")
	if err != nil || len(jobs) != 2 || jobs[0].Dir != "/né/sub" || jobs[1].Dir != "/p2/sub" {
		t.Errorf("got %s", ids(jobs, err))
	}
}

func TestTheWALDoesNotGrowWithEachCaller(t *testing.T) {
	s := newStore(t)
	j := insert(t, s, "a", "/p")
	s.Close()
	for i := range 20 {
		s, err := Create(s.Home)
		must(t, err)
		j.Progress.Summary = fmt.Sprint(i)
		must(t, s.Note(j))
		s.Close()
	}
	if info, err := os.Stat(s.Home.database() + "-wal"); err != nil || info.Size() > 0 {
		t.Errorf("the WAL must stay, empty, for readers that cannot make it: %v, %v", info, err)
	}
}
