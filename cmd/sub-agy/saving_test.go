package main

import (
	"slices"
	"strings"
	"testing"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// passes waits for a job, which must pass having changed exactly these files.
func (w *world) passes(id string, files ...string) *reply.Result {
	w.t.Helper()
	r := w.result(id)
	if r.Verdict == nil || *r.Verdict != job.Pass || !slices.Equal(r.Files, files) {
		w.t.Fatalf("the job is %s with %q\nfailure: %+v\nproblems: %+v\nchecks: %+v", r.State, r.Files, r.Failure, r.Problems, r.Checks)
	}
	return r
}

func TestWorkIsSavedWhateverStandsInGitsWay(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ user, agent string }{
		"no identity, a failing hook and failing signing": {
			user: `rm ~/.gitconfig; git config user.useConfigOnly true; git config commit.gpgSign true; git config gpg.program false
				mkdir .git/hooks; printf '#!/bin/sh\nexit 1\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
			agent: "git add -A; git commit -m refused",
		},
		"locks left behind": {
			agent: `for lock in index HEAD "$(git symbolic-ref HEAD)"; do touch "$(git rev-parse --git-path "$lock").lock"; done`,
		},
		"a pruned worktree": {agent: `rm .git; git -C "$SHARED/../repo" worktree prune`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.configure(`sandbox = "off"`)
			const own = "cat .git/config .git/info/exclude; git status --porcelain --ignored"
			before := w.sh("mkdir -p .git/info; printf secret > .git/info/exclude; touch secret\n" + c.user + "\n" + own)
			r := w.passes(w.start(scripted("checks: [test -e work]", "touch work; "+c.agent)), "work")
			if tip := w.sh("cd " + *r.Worktree + "; git add -A; git status --porcelain; git rev-parse " + *r.Branch); tip != *r.Head {
				t.Errorf("the worktree and branch are at %s", tip)
			}
			if after := w.sh(own); after != before {
				t.Errorf("the checkout was\n%s\nand is\n%s", before, after)
			}
		})
	}
}

func TestAJobInPlaceLeavesTheUsersGitAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const own = "cksum .git/index .git/HEAD; git for-each-ref refs/heads; cat staged unfinished README.md"
	before := w.sh("echo 1 > staged; git add staged; echo 2 >> staged; echo 3 > unfinished; echo 4 >> README.md; " + own)
	id := w.start(scripted("checks: [test -e unfinished -a -e work]", `echo "$TURN" > work`), "--no-worktree")
	w.passes(id, "work")

	w.sh("touch later")
	w.must(nil, "feedback", id, "Again")
	w.passes(id, "work")
	w.must(nil, "cleanup", id, "--purge", "--delete-branch")
	if after := w.sh(own); after != before {
		t.Errorf("the checkout was\n%s\nand is\n%s", before, after)
	}
	if left := w.sh("cat work; ls later; git for-each-ref refs/sub-agy"); left != "2\nlater" {
		t.Errorf("it left %q", left)
	}
}

func TestAPlainFolderGainsOnlyTheWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("rm -rf .git; touch old")
	id := w.start(scripted("checks: [test ! -e old]", "mv old new; echo more >> README.md"))
	w.passes(id, "README.md", "new", "old")
	if patch := w.must(nil, "diff", id); !strings.Contains(patch, "\n+more\n") {
		t.Errorf("the diff is %s", patch)
	}
	w.must(nil, "cleanup", id, "--purge")
	if left := w.sh("ls -A | LC_ALL=C sort | xargs"); left != "README.md new" {
		t.Errorf("it holds %s", left)
	}
}
