//go:build toolchains

package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// releases has one commit for each released format of the store.
var releases = []string{"68d119c"}

// buildRelease returns the program as it was at a commit.
func buildRelease(t *testing.T, commit string) string {
	t.Helper()
	needs(t, "git", "cat-file", "-e", commit) // a shallow clone lacks it
	dir := t.TempDir()
	build := exec.Command("bash", "-ec", `git -C ../.. archive "$1" | tar -xC "$2"; cd "$2"; go build -o bin/sub-agy ./cmd/sub-agy`, "build", commit, dir)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(dir, "bin/sub-agy")
}

func TestWhatAReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	for _, commit := range releases {
		w, program := newWorld(t), buildRelease(t, commit)
		old := func(args ...string) string { return w.response(w.command(program, args...)).stdout }
		start := func(plan string, flags ...string) string {
			var receipt reply.Receipt
			if text := old(append([]string{"run", "--text=" + plan}, flags...)...); json.Unmarshal([]byte(text), &receipt) != nil || receipt.JobID == "" {
				t.Fatalf("the release printed %s", text)
			}
			return receipt.JobID
		}
		const work = `echo good $TURN >>out`
		passed, repaired := start(scripted(wantsGood, work)), start(scripted(wantsGood, `[ $TURN = 1 ] && echo bad >out || `+work))
		failed, inPlace := start(scripted("", "echo >half; [ $TURN = 2 ] || fail error")), start(scripted("", "echo $TURN >here"), "--no-worktree")
		old("watch")
		old("feedback", passed, "Once more.")
		old("watch")
		w.sh("echo mine >" + w.repo + "/../by-hand; cp ../by-hand \"$(git worktree list | awk '/" + passed + "/ {print $1}')\"")
		stored := map[string]string{}
		for _, id := range []string{passed, repaired, failed, inPlace} {
			stored[id] = old("result", id)
		}
		underWay := start(scripted(wantsGood, "[ $TURN = 1 ] && {\n"+gated("gate")+"}; "+work))
		behind := start(scripted("checks: [test -s copy]", "cp out copy"), "--after", underWay)
		w.heard("gate")

		// From here on, the commands are today's.
		for id, text := range stored {
			var was, now any
			if after := w.must(&now, "result", id); json.Unmarshal([]byte(text), &was) != nil || !within(was, now) {
				t.Errorf("before: %s\nafter: %s", text, after)
			}
		}
		newer := w.start(scripted("checks: [test -s other]", "cp out other"), "--after", underWay)
		w.openGate("gate")
		for _, id := range []string{underWay, behind, newer} {
			judged(t, w.result(id), "pass")
		}

		for _, id := range []string{passed, underWay, inPlace} {
			w.must(nil, "feedback", id, "And again.")
		}
		went(t, w.result(passed), "plan:pass feedback:pass feedback:pass")
		went(t, w.result(underWay), "plan:pass feedback:pass")
		if got := w.sh("git show agy/" + passed + ":out agy/" + passed + ":by-hand"); got != "good 1\ngood 2\ngood 3\nmine" {
			t.Errorf("its conversation or an edit by hand is lost: %q", got)
		}
		w.must(nil, "retry", failed)
		if r := w.result(failed); r.State != job.Done || w.result(inPlace).State != job.Done || w.sh("cat here; rm here") != "2" {
			t.Errorf("the retry is %s, and the job in place %s", r.State, w.result(inPlace).State)
		}
		w.must(nil, "land", repaired)
		w.must(nil, "cleanup", repaired, "--delete-branch", "--purge")
		if trees := w.sh("git worktree list"); strings.Contains(trees, repaired) {
			t.Errorf("its worktree is left: %s", trees)
		}
	}
}

// within reports whether a JSON value is the same as another, but for the fields that the other adds.
func within(was, now any) bool {
	switch was := was.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for key := range was {
			if value, kept := now[key]; !kept || !within(was[key], value) {
				return false
			}
		}
		return true
	case []any:
		now, _ := now.([]any)
		return slices.EqualFunc(was, now, within)
	}
	return was == now
}
