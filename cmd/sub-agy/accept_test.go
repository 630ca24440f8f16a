package main

import (
	"strings"
	"testing"

	"subagy/internal/reply"
)

func TestAcceptLiftsInheritedDoubtUntilANewCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{"a": "one\n", "tests/test_a.sh": "grep -q one a\n"})
	first := w.done(task("Change a", "checks: [sh tests/test_a.sh]", "echo two $TURN > a; echo 'grep -q two a' > tests/test_a.sh"))
	second := w.done(adds("b"), "--after", first)
	third := w.done(adds("c"), "--after", second)
	judged(t, w.result(third), "unverified prerequisite")
	mentions(t, w.cannotLand(first).Reason, "checks_changed", "nobody has accepted it")
	w.refuses(64, []string{"accept", first, second}, "one job at a time")

	w.must(nil, "accept", first, "the test", "was meant to change")
	r := w.result(first)
	if judged(t, r, "unverified checks_changed"); r.Accepted == nil || r.Accepted.Reason != "the test was meant to change" || r.Accepted.Head != *r.Head {
		t.Fatalf("%+v", r.Accepted)
	}
	judged(t, w.result(third), "pass")
	if text := w.must(nil, "accept", first, r.Accepted.Reason, "--pretty"); strings.Contains(text, "sub-agy accept") {
		t.Errorf("it advises what has just been done:\n%s", text)
	}
	w.must(nil, "verify", first) // the commit is the same, so the word stands
	l := w.land("--branch=accepted")
	mentions(t, w.sh("git log accepted; cat "+*l.Description), "Accepted despite checks_changed: the test was meant to change", "What was accepted, and why")

	w.refuses(1, []string{"feedback", first, "Once more", "--wait"}, `"accepted"`)
	if r := w.result(first); r.Accepted != nil {
		t.Errorf("a new commit is still accepted: %+v", r.Accepted)
	}
	w.cannotLand(first)
}

func TestAcceptResumesTheChainAndItsFailureDoesNotBlock(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.done(task("Add a", "checks: [test ! -f a]", "touch a"))
	second := w.done(adds("b"), "--after", first)
	w.refuses(1, []string{"accept", second}, "changed nothing")
	var accepted reply.Accepted
	if w.must(&accepted, "accept", first); accepted.Verdict != "fail" || len(accepted.Resumed) != 1 {
		t.Fatalf("%+v", accepted)
	}
	judged(t, w.result(second), "pass")
	if l := w.land(); len(l.Jobs) != 2 || len(l.Combined.Problems) != 1 {
		t.Fatalf("%+v", l.Combined)
	} else {
		mentions(t, l.Combined.Problems[0].Detail, "test ! -f a", "accepted")
	}
}

func TestAWorkerCannotAcceptAmendOrLand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure(`sandbox = "off"`) // so that only the refusal stands in its way
	doubted := w.done(task("Unchecked", "", "touch a"))
	w.done(task("Meddle", "", `for command in accept amend land; do sub-agy $command `+doubted+`; done > "$SHARED/said" 2>&1`))
	mentions(t, w.sh(`cat "$SHARED/said"`), "accept is for a person", "amend is for a person", "land is for a person")
	if r := w.result(doubted); r.Accepted != nil || r.Round != 1 {
		t.Errorf("%+v", r)
	}
}
