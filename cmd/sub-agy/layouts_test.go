package main

import (
	"path/filepath"
	"strings"
	"testing"

	"subagy/internal/job"
)

// layout is a way for a repository to be. Its script runs in one that has two
// commits, with README.md, in/a and out/b.
type layout struct {
	make  string
	dir   string // where the job is started, from the first repository
	check string // holds in the agent's tree and in the check tree
	work  string // what the agent does besides editing in/a
	then  string // holds in dir, with $BRANCH set, once the job has passed
}

// carriesAJob takes a job through two rounds and cleanup in a repository.
func (l layout) carriesAJob(w *world) {
	w.sh("mkdir in out; echo old | tee in/a out/b; git add -A; git commit -qm more\n" + l.make)
	w.repo = filepath.Join(w.repo, l.dir)
	check := "grep -q new in/a && git status --short && git diff && git log -1"
	if l.check != "" {
		check += " && " + l.check
	}
	id := w.start(scripted("", `sed -i~ "s/^/new /" in/a; rm in/a~; `+l.work+"\n"+check+` || rm in/a`), "--check="+check, "--max-repairs=0")
	w.passes(id, "in/a")
	w.must(nil, "feedback", id, "Again")
	w.env = append(w.env, "BRANCH="+*w.passes(id, "in/a").Branch)
	w.must(nil, "cleanup", id)
	w.sh("git cat-file --filters $BRANCH:in/a | grep 'new new old'; git fsck --connectivity-only\n" + l.then)
}

func TestEveryLayoutOfRepositoryCarriesAJob(t *testing.T) {
	t.Parallel()
	const remote = `git config uploadpack.allowFilter true; git clone -q "file://$PWD" ../other `
	for name, l := range map[string]layout{
		"bare":                        {make: "git clone -q --bare . ../other.git", dir: "../other.git"},
		"a worktree of a bare one":    {make: "git clone -q --bare . ../bare; git -C ../bare worktree add -q ../other", dir: "../other"},
		"separate git folder, sparse": {make: "git init -q --separate-git-dir ../store; git sparse-checkout set --sparse-index in", check: "test ! -e out"},
		"a submodule as the project": {
			make: "git init -q ../outer; git -C ../outer -c protocol.file.allow=always submodule add -q ../repo inner", dir: "../outer/inner",
			check: `test "$(git rev-parse --show-toplevel)" = "$PWD"`,
		},
		"partial and shallow": {make: remote + "--depth=1 --filter=blob:none --no-checkout", dir: "../other", check: "test -e out/b"},
		"SHA-256":             {make: "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm start"},
		"autocrlf, split index, detached": {
			make:  "git config core.autocrlf true; git config core.splitIndex true; git update-index --split-index; git switch -q --detach",
			check: `grep -q $'\r' in/a`, then: `test "$(git show $BRANCH:in/a)" = "new new old"`,
		},
		"an odd path": {make: `git clone -q . '../我的 "项目": a'`, dir: `../我的 "项目": a`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l.carriesAJob(newWorld(t))
		})
	}
}

func TestAPartialCloneFetchesWhatASyncBrings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD" ../other; echo later > later; git add -A; git commit -qm later`)
	w.repo = filepath.Join(w.dir, "other")
	id := w.start(scripted("checks: [test -e work]", "touch work"))
	w.passes(id, "work")
	w.sh("git switch -q --detach; git fetch -q origin main:main")
	w.must(nil, "sync", id)
	w.sh("grep later " + *w.passes(id, "work").Worktree + "/later; mv ../repo ../gone; git show main:later; git fsck")
}

func TestWhatGitCannotCheckOutFailsBeforeAnAgentStarts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`git update-index --add --cacheinfo "100644,$(git rev-parse HEAD:README.md),$(printf %0300d 0)"; git commit -qm long`)
	r := w.result(w.start(scripted("", `touch "$SHARED/started"`)))
	if r.Failure == nil || r.Failure.Reason != job.SetupFailed || !strings.Contains(r.Failure.Message, "File name too long") {
		t.Errorf("the job is %s: %+v", r.State, r.Failure)
	}
	if exists(filepath.Join(w.dir, "shared/started")) {
		t.Error("the agent started")
	}
	w.must(nil, "cleanup", r.JobID, "--delete-branch")
}
