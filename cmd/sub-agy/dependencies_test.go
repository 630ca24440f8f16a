package main

import (
	"slices"
	"strings"
	"testing"

	"subagy/internal/reply"
)

// both is a plan whose test must hold where the agent works and where the checks run.
func both(test string) string {
	return scripted("checks:\n- |\n  test -f seen\n  "+strings.ReplaceAll(test, "\n", "\n  "), "(set -e\n"+test+"\ntouch seen)")
}

func changed(t testing.TB, r *reply.Result, want ...string) {
	t.Helper()
	if !slices.Equal(r.Files, want) {
		t.Errorf("changed %q, want %q", r.Files, want)
	}
}

func TestAJobsTreeIsTheProject(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{
		".gitignore": "node_modules/\n.env*\ncerts/\nout/\n_version.py\n", ".worktreeinclude": "# for tests\r\n.env.test\r\ncerts/\r\n",
		".subagy.toml": `setup = ["mkdir out; echo made > out/made", "echo loose > loose"]`,
		".env":         "secret", ".env.test": "listed", "certs/a/b.pem": "pem", "pkg/_version.py": "1",
		"pkg/index.js": "code", "pkg/node_modules/inner/i.js": "inner", "node_modules/dep/i.js": "dep", "node_modules/.cache/old": "old",
	})
	w.sh(`ln -s ../pkg node_modules/relative; ln -s "$PWD/pkg" node_modules/absolute
git init -q ../lib; echo lib > ../lib/lib.txt; git -C ../lib add -A; git -C ../lib commit -qm lib
git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; rm -rf ../lib`)

	r := w.result(w.start(both(`cat .env.test certs/a/b.pem out/made loose lib/lib.txt pkg/_version.py pkg/node_modules/inner/i.js
test ! -e .env -a ! -e node_modules/.cache
test node_modules/relative -ef pkg -a node_modules/absolute -ef pkg
echo mine >> node_modules/dep/i.js`)))
	judged(t, r, "pass")
	changed(t, r, "seen")
	if got := w.sh("cat node_modules/dep/i.js; git status --porcelain"); got != "dep" {
		t.Errorf("the checkout has changed: %s", got)
	}
}

func TestSetupRunsAgainOnlyWhenItMust(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{
		".gitignore": "vendor/\n", "requirements.txt": "a\n",
		".subagy.toml": `setup = ["mkdir -p vendor; cp requirements.txt vendor/; echo >> $SHARED/setups"]`,
	})
	const installed = "cmp requirements.txt vendor/requirements.txt"
	worker{header: "proof: none", script: "touch code"}.try(t, w, installed)
	if runs := w.sh("grep -c '' $SHARED/setups"); runs != "2" {
		t.Errorf("setup ran %s times for two trees", runs)
	}
	worker{header: "proof: none", script: "echo b >> requirements.txt"}.try(t, w, installed)
}

func TestUncommittedEditsAreNamedOrTaken(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	w.sh("echo staged >> README.md; git add README.md; echo spec > spec.txt; echo secret > .env; " + fixAdd)
	const state = "cksum < .git/index; git --no-optional-locks status --porcelain; git rev-parse HEAD; git stash list"
	before := w.sh(state)

	var receipt reply.Receipt
	w.must(&receipt, "run", "--text="+scripted(suite, "touch a"), "--max-repairs=0")
	mentions(t, strings.Join(receipt.Warnings, "\n"), "README.md", "spec.txt", "src/calc.sh", "--dirty")
	judged(t, w.result(receipt.JobID), "fail check_failed")

	w.must(&receipt, "run", "--dirty", "--text="+both("bash suite.sh\ngrep staged README.md\ntest -f spec.txt -a ! -e .env"))
	r := w.result(receipt.JobID)
	judged(t, r, "pass")
	changed(t, r, "seen")
	if after := w.sh(state); after != before || len(receipt.Warnings) > 0 {
		t.Errorf("warnings: %q; the checkout was\n%s\nand is\n%s", receipt.Warnings, before, after)
	}
}

func TestRunWarnsOfAPlanThatCannotPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for header, want := range map[string]string{
		"scope: [src]": "no checks",
		"scope: [only the login code]\nchecks: [true]": "prose",
		"checks: [bash " + w.repo + "/suite.sh]":       "names your checkout",
	} {
		mentions(t, w.must(nil, "run", "--dry-run", "--text="+scripted(header, "")), want)
	}
}

func TestACheckCannotTestTheCheckoutInstead(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	worker{before: fixAdd + "git commit -qam fix", script: "echo 'exit 1' > src/calc.sh", want: "unverified cannot_check"}.
		try(t, w, "cd "+w.repo+" && bash suite.sh")
}

func TestChecksRunWhereThePlanWasDispatched(t *testing.T) {
	t.Parallel()
	files := map[string]string{".subagy.toml": `checks = ["test -d svc"]`}
	for name, text := range calculator {
		files["svc/"+name] = text
	}
	w := newWorld(t).project(files)
	w.repo += "/svc"
	r := worker{header: inSrc, script: fixAdd}.try(t, w, "bash suite.sh")
	if changed(t, r, "svc/src/calc.sh"); len(r.Checks) != 2 || r.Checks[0].Command != "test -d svc" {
		t.Errorf("the repository's check comes first: %+v", r.Checks)
	}
	worker{script: "echo true > suite.sh", want: "unverified checks_changed", detail: "svc/suite.sh"}.try(t, w, "bash suite.sh")
}

func TestJobsInPlaceAreJudgedToo(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{"in a repository": "", "in a plain folder": "rm -rf .git"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).project(calculator)
			w.sh("echo unfinished >> README.md; mkdir node_modules; touch node_modules/dep; " + before)
			run := func(script string) *reply.Result {
				return w.result(w.start(scripted(inSrc+"\nchecks:\n- bash suite.sh > log; test -f node_modules/dep", script), "--no-worktree"))
			}
			r := run("echo >> src/calc.sh; [ $TURN = 1 ] || " + fixAdd)
			went(t, r, "plan:fail repair:pass")
			changed(t, r, "src/calc.sh")

			// What is out of scope may be the user's own edit, so no agent is told to undo it.
			went(t, run("echo more >> README.md"), "plan:fail")
			w.sh("grep -q unfinished README.md; test ! -e log")
		})
	}
}
