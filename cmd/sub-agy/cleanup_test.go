package main

import (
	"strings"
	"testing"

	"subagy/internal/reply"
)

func TestCleanupKeepsTheOnlyCopy(t *testing.T) {
	t.Parallel()
	const (
		submodule = `git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm lib`
		commit    = `touch mine; git add mine; git commit -qm mine`
	)
	for name, c := range map[string]struct {
		project, agent string
		hand           []string // each is done in the worktree, gives the reason after it, and is undone by the next
	}{
		"edits by hand": {project: `printf '.env\nnotes/\ndist/\n' > .gitignore; git add -A; git commit -qm ignore`, hand: []string{
			"echo x >> work", "no commit: work",
			"git checkout -q work; touch new", "no commit: new",
			"rm new; touch .env", ".env (ignored",
			"rm .env; mkdir notes; touch notes/a", "notes/ (ignored",
			`rm -r notes; git worktree lock "$PWD"`, "locked",
			`git worktree unlock "$PWD"; mkdir dist; touch dist/built`, "",
		}},
		"an ignored edit that outlives a round": {project: `echo .env > .gitignore; git add -A; git commit -qm ignore`, hand: []string{
			`touch .env; sub-agy feedback "$(git branch --show-current)" Again --wait`, ".env (ignored",
		}},
		"a setup that failed": {
			project: `echo .env > .gitignore; echo 'setup = ["touch .env; false"]' > .subagy.toml; git add -A; git commit -qm setup`,
			hand:    []string{"test -e .env", ""},
		},
		"commits by hand": {hand: []string{
			"git switch -q --detach; " + commit, "a commit on no branch",
			`rm -r "$PWD"`, "a commit on no branch",
		}},
		"a deleted branch": {hand: []string{`git update-ref -d "$(git symbolic-ref HEAD)"`, "its branch is gone"}},
		"a pruned worktree": {hand: []string{
			`touch new; rm .git; git -C "$SHARED/../repo" worktree prune`, "no commit: new",
			"git clean -qf", "",
		}},
		"a file left out": {agent: "dd if=/dev/null of=huge bs=1048576 seek=51 2>/dev/null", hand: []string{":", "huge (over 50 MB)", "rm huge", ""}},
		"a submodule": {project: submodule, agent: "cat lib/README.md >> lib/copy", hand: []string{
			"grep project lib/copy", "changes inside a submodule",
			"cd lib; git add copy; git commit -qm copy; git tag v1; git checkout -q HEAD~", "lib (commits in a repository of its own)",
		}},
		"an untouched submodule": {project: submodule, hand: []string{"test -e lib/README.md", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh(c.project)
			r := w.result(w.start(scripted("", "echo $TURN > work; "+c.agent)))
			for i := 0; i < len(c.hand); i += 2 {
				w.sh("cd " + *r.Worktree + "; " + c.hand[i])
				had, why := exists(*r.Worktree), c.hand[i+1]
				got := w.try("cleanup", r.JobID)
				if kept := why != ""; (got.code == 1) != kept || !strings.Contains(got.stdout, why) || exists(*r.Worktree) != (had && kept) {
					t.Fatalf("after %s: %+v", c.hand[i], got)
				}
			}
			w.must(nil, "cleanup", r.JobID, "--force", "--delete-branch", "--purge")
			if left := w.sh(`git branch --list 'agy/*'; find .git ~/.local/state/sub-agy/jobs ~/agy-trees -name 'j-*'`); left != "" {
				t.Errorf("--force left %s", left)
			}
		})
	}
}

func TestOnlyMergedJobsAreSweptUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ids := map[string]string{}
	for _, name := range []string{"true", "squash", "rebase", "partly", "tried", "unread"} {
		ids[name] = w.start(scripted("", "echo 1 > "+name))
		w.env = append(w.env, strings.ToUpper(name)+"=agy/"+ids[name])
	}
	for name, id := range ids {
		if w.must(nil, "watch", id); name != "unread" {
			w.must(nil, "result", id)
		}
	}
	w.sh(`git merge -q --no-ff --no-edit $TRUE
		git merge -q --squash $SQUASH; git commit -qm squash; echo 2 > squash; git commit -qam later
		git cherry-pick $REBASE $PARTLY
		(cd ~/agy-trees/*/${PARTLY#agy/}/repo; echo 2 > partly; git commit -qam mine)
		git switch -q --detach $TRIED`)

	var cleaned []reply.Cleaned
	w.must(&cleaned, "cleanup", "--merged", "--delete-branch")
	if len(cleaned) != 3 {
		t.Errorf("cleaned %+v", cleaned)
	}
	w.sh(`test "$(git for-each-ref --format='%(refname:short)' refs/heads/agy | sort)" = "$(printf '%s\n' $PARTLY $TRIED $UNREAD | sort)"`)
	if r := w.try("cleanup", ids["tried"], "--delete-branch"); r.code != 1 || !strings.Contains(r.stdout, "on no other branch") {
		t.Errorf("an unmerged branch: %+v", r)
	}

	w.sh("git switch -q main; git merge -q --no-edit $UNREAD")
	for _, c := range []struct {
		flags                string
		purged, spared, left int
	}{{"", 0, 0, 6}, {"--older-than=0 --dry-run", 3, 3, 6}, {"--older-than=0", 3, 3, 3}} {
		var purge reply.Purge
		var left []struct{}
		w.must(&purge, strings.Fields("purge "+c.flags)...)
		if w.must(&left, "list"); len(purge.Purged) != c.purged || len(purge.Spared) != c.spared || len(left) != c.left {
			t.Errorf("purge %s left %d jobs: %+v", c.flags, len(left), purge)
		}
	}
}
