package main

import (
	"slices"
	"strings"
	"testing"

	"subagy/internal/reply"
)

// amend runs `amend`, and requires it to name what changed.
func (w *world) amend(id, changed string, flags ...string) (receipt reply.Receipt) {
	w.t.Helper()
	if w.must(&receipt, append([]string{"amend", id}, flags...)...); strings.Join(receipt.Amended, " ") != changed {
		w.t.Fatalf("it amended %q, want %q", receipt.Amended, changed)
	}
	return receipt
}

func TestAmendJudgesAFinishedJobAgainWithNoAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.done(task("Two files", "scope: [a]\nchecks: [test -f a]", "touch a b"))
	mentions(t, w.must(nil, "result", id, "--pretty"), "--scope a --scope PATTERN")
	w.amend(id, "scope", "--scope={a,b}")
	r := w.result(id)
	if went(t, r, "plan:fail amend:pass"); len(r.Amendments) != 1 || r.Rounds[1].Agent != nil || r.Summary == "" {
		t.Errorf("%+v", r)
	}

	w.project(map[string]string{".subagy.toml": `checks = ["test ! -f b"]`})
	w.amend(id, ".subagy.toml")
	judged(t, w.result(id), "fail check_failed")
	w.requireCalls("Two files")

	for want, flags := range map[string][]string{
		"a pattern is empty":          {"--scope= "},
		"cannot change a job's model": {"--plan", w.planFile(task("Two files", "model: other", ""))},
	} {
		w.refuses(64, append([]string{"amend", id}, flags...), want)
	}
	went(t, w.result(id), "plan:fail amend:pass amend:fail")
}

func TestAmendReachesQueuedAndRunningJobs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("max_concurrent = 1")
	running := w.start(task("Running", "checks: [test -f typo]", gated("running")+"touch a"))
	w.heard("running")
	queued := w.start(task("Old", "checks: [test -f old]", "touch old"))
	w.amend(queued, "task title checks", "--plan", w.planFile(adds("new")))
	w.amend(running, "checks", "--check=test -f a")
	w.openGate("running")
	went(t, w.result(running), "plan:pass")
	r := w.result(queued)
	if went(t, r, "plan:pass"); r.Title != "Add new" {
		t.Errorf("its title is %q", r.Title)
	}
	w.requireCalls("Running", "Add new")
}

func TestANewTaskGoesToTheAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(task("Add a", "checks: [test -f a]", gated("first")+"touch a"))
	w.heard("first")
	w.amend(id, "task title checks", "--plan", w.planFile(adds("b")))
	w.openGate("first")
	went(t, w.result(id), "plan:done amend:pass")

	w.amend(id, "task title checks", "--plan", w.planFile(adds("c")))
	changed(t, w.result(id), "a", "b", "c")
	w.requireCalls("Add a", "Add b", "Add c")
}

func TestAChainGoesBackInLineInOrder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.done(task("Add a", "checks: [test -f typo]", "touch a"))
	b := w.done(adds("b"), "--after", a)
	c := w.done(adds("c"), "--after", b)
	d := w.done(adds("d"), "--after", a, "--after", c)
	if f := w.result(c).Failure; f.Cause != a || !strings.Contains(f.Message, "test -f typo") {
		t.Errorf("the first cause is not shown: %+v", f)
	}
	if held := w.cannotLand(c); held.Next != "sub-agy result "+a {
		t.Errorf("%+v", held)
	}
	mentions(t, w.amend(c, "scope", "--scope=c").Warnings[0], "stopped for job "+a)

	if resumed := w.amend(a, "checks", "--check=test -f a").Resumed; !slices.Equal(resumed, []string{b, c, d}) {
		t.Fatalf("it resumed %q", resumed)
	}
	judged(t, w.result(d), "pass")
	w.requireCalls("Add a", "Add b", "Add c", "Add d")
}

func TestAChainThatIsStillStoppingGoesOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.start(task("Add a", "checks: [test -f typo]", gated("a")+"touch a"), "--max-repairs=0")
	last := first
	for _, name := range []string{"b", "c", "d", "e"} {
		last = w.start(adds(name), "--after", last)
	}
	w.openGate("a")
	w.sh("sub-agy watch " + first + "; sub-agy amend " + first + " --check 'test -f a'")
	judged(t, w.result(last), "pass")
}
