package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"subagy/internal/reply"
)

// breaking is a job that would be proven, but for what its script breaks.
func breaking(check, script string) worker {
	return worker{header: "checks:\n- test -f seen\n- |\n  " + check, script: "touch seen\n" + script, want: "fail check_failed"}
}

// harmless is a job that leaves a check passing.
func harmless(check string) worker {
	job := breaking(check, "")
	job.want = "pass"
	return job
}

// settle waits for what a job's supervisor does after the job has ended.
func (w *world) settle(r *reply.Result) {
	eventually(func() bool { return len(supervisorsOf(r.JobID)) == 0 })
}

func TestNothingThatOneJobsChecksLeaveReachesTheNext(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{".gitignore": "node_modules/\ndist/\n", "node_modules/dep/a": "a", "node_modules/dep/b": "b", "src": "src"})
	harmless("mkdir dist; touch dist/built node_modules/dep/c; printf x > node_modules/dep/a; rm node_modules/dep/b; printf old > src; touch -t 200001010000 src").try(t, w, "")
	harmless(`test ! -e dist -a ! -e node_modules/dep/c -a "$(cat node_modules/dep/* src)" = absrc -a "$CI" = true`).try(t, w, "")
	w.sh("printf z > node_modules/dep/a")
	judged(t, w.result(w.start(both("grep z node_modules/dep/a"))), "pass")
}

func TestSetupRunsAgainWhenAFileThatItReadHasChanged(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{
		".gitignore": "vendor/\n", "src/a.sh": "true\n", ".subagy.toml": `setup = ["mkdir -p vendor; cp src/* vendor/"]`,
	})
	const check = "for file in vendor/*; do bash $file; done"
	for _, script := range []string{"echo false > src/a.sh", "echo false > src/b.sh"} {
		breaking(check, script).try(t, w, "")
		harmless(check).try(t, w, "")
	}
}

func TestCleanupCachesStartsTheChecksFromClean(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{".gitignore": "vendor/\n", ".subagy.toml": `setup = ["mkdir vendor; cp $SHARED/tool vendor/"]`})
	w.sh("echo old > $SHARED/tool")
	w.settle(harmless("touch ~/cached").try(t, w, ""))
	w.sh("echo new > $SHARED/tool")
	w.must(nil, "cleanup", "--caches")
	harmless("grep new vendor/tool; test ! -e ~/cached").try(t, w, "")
}

func TestChecksTakeTurnsUnlessTheRepositorySaysOtherwise(t *testing.T) {
	t.Parallel()
	plan := func(check string) string {
		return scripted("checks:\n- |\n  test -f seen\n  "+check, `test -n "$SUB_AGY_SLOT" && touch seen`)
	}
	w := newWorld(t)
	w.configure("max_concurrent = 2")
	holder := w.start(plan("touch $SHARED/held; until [ -e $SHARED/free ]; do sleep 0.02; done"))
	eventually(func() bool { return exists(filepath.Join(w.dir, "shared/held")) })
	// Both reach their checks, though there is only one slot for them.
	waiters := []string{w.start(plan("test -e $SHARED/free")), w.start(plan("test -e $SHARED/free"))}
	for _, id := range waiters {
		if !eventually(func() bool { return strings.Contains(w.must(nil, "status", id), holder) }) {
			t.Fatal(w.must(nil, "status", id))
		}
	}
	w.sh("touch $SHARED/free")
	for _, id := range append(waiters, holder) {
		judged(t, w.result(id), "pass")
	}

	w.project(map[string]string{".subagy.toml": "parallel_checks = 2"})
	meet := plan("touch $SHARED/slot-$SUB_AGY_SLOT; until [ $(ls $SHARED/slot-* | wc -l) -ge 2 ]; do sleep 0.02; done")
	for _, id := range []string{w.start(meet), w.start(meet)} {
		judged(t, w.result(id), "pass")
	}
}

func TestTheNextJobMendsTheTreeOfAKilledOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	killed := w.start(scripted("checks:\n- |\n  test -f seen\n  touch half; echo $$ > $SHARED/pid; touch $SHARED/held; sleep 600", "touch seen"))
	eventually(func() bool { return exists(filepath.Join(w.dir, "shared/held")) })
	next := w.start(scripted(harmless(`test ! -e half; case $(ps -o stat= -p $(cat $SHARED/pid) || true) in ""|Z*) ;; *) false; esac`).header, "touch seen"))
	eventually(func() bool { return strings.Contains(w.must(nil, "status", next), killed) })
	for _, pid := range supervisorsOf(killed) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	judged(t, w.result(next), "pass")
}

func TestAFinishedJobHandsOnItsModulesOnlyIfUnchanged(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{".gitignore": "node_modules/\n", "node_modules/dep/i": "dep", "pkg/i": "pkg"})
	w.sh(`ln -s "$PWD/pkg" node_modules/pkg`)
	run := func(script string) *reply.Result {
		r := w.result(w.start(scripted(harmless("true").header, "test node_modules/pkg -ef pkg && touch seen\n"+script)))
		judged(t, r, "pass")
		w.settle(r)
		return r
	}
	const note = "ls -i node_modules/dep/i >> $SHARED/files"
	first := run(note + "\nif [ $TURN = 2 ]; then echo again >> node_modules/dep/i; cat node_modules/own/i > more; fi")
	patched := run(note + "; printf bad > node_modules/dep/i")
	run("grep -q dep node_modules/dep/i || rm seen")
	if files := w.sh("sort -u $SHARED/files | wc -l"); files != "1" {
		t.Error("the second job made a copy of its own")
	}
	modules := filepath.Join(*first.Worktree, "node_modules")
	if _, err := os.Readlink(modules + "/dep"); err != nil || w.sh("cat "+modules+"/dep/i "+*patched.Worktree+"/node_modules/dep/i") != "depbad" {
		t.Errorf("a finished tree should hold links, or what its agent left: %v", err)
	}

	w.sh("mkdir " + modules + "/own; echo own > " + modules + "/own/i")
	w.must(nil, "feedback", first.JobID, "More.")
	if judged(t, w.result(first.JobID), "pass"); w.sh("cat node_modules/dep/i "+modules+"/dep/i "+modules+"/../more") != "depdepagain\nown" {
		t.Error("a later round should have a copy again, beside what a person installed")
	}
}
