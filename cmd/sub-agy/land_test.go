package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestLandMakesOneCommitForEachJobInOrder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.done(task("Add a", "checks: [test -f a]", `echo $TURN > a; report '{"summary": "Made a.", "files_changed": ["a"], "tests_passed": true}'`))
	b := w.done(adds("b"))
	c := w.done(adds("c"), "--after", a)
	unchecked := w.done(task("Unchecked", "", "touch d"))
	w.must(nil, "feedback", a, "Once more", "--wait")
	w.sh("git config user.name 'A Person'; git commit -q --allow-empty -m mine; git tag before; echo edit >> README.md; touch new; git add new")

	if held := w.cannotLand(b, unchecked); *held.JobID != unchecked || held.Next != "sub-agy result "+unchecked {
		t.Errorf("%+v", held)
	}
	if l := w.land("--dry-run", c); len(l.Jobs) != 2 || l.Jobs[0].JobID != a || l.Head != nil {
		t.Errorf("a prerequisite does not come first: %+v", l)
	}
	w.requireLanded()
	mentions(t, w.must(nil, "forecast", b, "--pretty"), "sub-agy land "+b[len(b)-4:])

	l := w.land()
	w.prints("git log --reverse --format='%s, %an, %cn' before..", "Add a, A Person, A Person\nAdd b, A Person, A Person\nAdd c, A Person, A Person")
	w.prints("cat a; git status --porcelain", "2\n M README.md\nA  new")
	mentions(t, w.sh("git log -1 --format=%b HEAD~2 | tr '\\n' ' '"), "Made a.", "`test -f a` fails without the change", "Job: "+a)
	if len(l.Skipped) != 1 || *l.Skipped[0].JobID != unchecked || l.Commands[0] != "git push -u origin main" {
		t.Errorf("%+v", l)
	}
	w.requireLanded(a, b, c)
	if l := w.land(b); len(l.Jobs) != 0 || len(l.Skipped) != 1 {
		t.Errorf("it landed twice: %+v", l)
	}
	w.sh("git reset -q --hard before")
	w.requireLanded()
}

func TestLandSignsAsTheUserDoes(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("git signs with ssh-keygen, which is not installed")
	}
	w := newWorld(t)
	w.sh("git config commit.gpgSign true; git config gpg.format ssh; git config user.signingKey ~/key; git config gpg.ssh.allowedSignersFile ~/signers")
	w.done(adds("a"))
	w.refuses(1, []string{"land"}, "could not be signed", "user.signingKey")
	w.sh(`ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "test@localhost $(cat ~/key.pub)" > ~/signers`)
	w.land()
	w.prints("git log -1 --format='%G? %s'", "G Add a")
}

func TestLandNamesAConflictAndTheWayOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.done(task("Say a", "checks: [grep -qx a README.md]", "echo a > README.md"))
	b := w.done(task("Say b", "checks: [grep -qx b README.md]", `[ $TURN = 1 ] && echo b > README.md || printf 'a\nb\n' > README.md`))
	if held := w.cannotLand(); *held.JobID != b || held.Next != "sub-agy land "+a+" && sub-agy sync "+b {
		t.Fatalf("%+v", held)
	}
	// With --branch, the way out leaves the user's branch alone too.
	w.sh(w.cannotLand("--branch=feature").Next + " --wait")
	w.prints("git log --format=%s", "start")
	w.sh("git switch -q feature")
	w.land()
	w.prints("git log --format=%s; cat README.md", "Say b\nSay a\nstart\na\nb")
}

func TestLandRefusesOnlyFailuresThatAreNew(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	migration := func(name string) string {
		return w.done(task("Add "+name, `checks: ['test $(ls *.sql | wc -l) = 1']`, "touch "+name+".sql"))
	}
	a, b, c := migration("a"), migration("b"), w.done(adds("c"))
	if held := w.cannotLand(); *held.JobID != b || !strings.Contains(held.Reason, "together with job "+a+",") {
		t.Fatalf("%+v", held)
	}
	w.project(map[string]string{".subagy.toml": `checks = ["test ! -f c"]`})
	if held := w.cannotLand(c); held.Next != "sub-agy amend "+c {
		t.Fatalf("%+v", held)
	}
	w.project(map[string]string{".subagy.toml": `checks = ["echo broken for months; false"]`})
	l := w.land(a, c)
	if len(l.Combined.Problems) != 1 || !strings.Contains(l.Combined.Problems[0].Detail, "in the same way on the base") {
		t.Fatalf("%+v", l.Combined)
	}
	mentions(t, w.sh("cat "+*l.Description), "Known, and not new", "broken for months")
}

func TestACheckThatAnotherJobTakesAwayIsANewFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.done(task("Add a", "checks: [./a.sh, test -f a]", "touch a; printf '#!/bin/sh\\n' > a.sh; chmod +x a.sh"))
	b := w.done(task("Drop a", "checks: [test -f b]", "rm a.sh; touch b"), "--after", a)
	judged(t, w.result(a), "pass")
	if held := w.cannotLand(b); *held.JobID != b || !strings.Contains(held.Reason, "./a.sh") {
		t.Errorf("%+v", held)
	}
}

func TestLandNeverHarmsOrTakesUncommittedEdits(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{"list": "1\n2\n3\n4\n5\n", ".gitignore": "ignored\n"})
	w.sh("printf 'mine\\n2\\n3\\n4\\n5\\n' > list; echo mine > notes")
	dirty := w.done(task("Add six", "checks: [grep -q 6 list]", "echo 6 >> list"), "--dirty")
	mentions(t, w.cannotLand().Reason, "uncommitted edits in list")
	l := w.land("--branch=feature")
	w.prints("git diff --name-only main feature; git show feature:list | xargs; git status --porcelain --branch", "list\n1 2 3 4 5 6\n## main\n M list\n?? notes")
	mentions(t, l.Commands[1], "gh pr create --head feature --base main --title='Add six' --body-file "+*l.Description)
	w.requireLanded(dirty)
	for name, want := range map[string]string{"feature": "already a branch", "main": "already a branch"} {
		w.refuses(1, []string{"land", "--branch", name}, want)
	}
	for _, name := range []string{"", "agy/x", "a b", "-x"} {
		w.refuses(64, []string{"land", "--branch=" + name})
	}

	unignores := w.done(task("Track it", "checks: [test -f ignored]", ": > .gitignore; echo job > ignored"))
	w.sh("echo mine > ignored")
	mentions(t, w.cannotLand(unignores).Reason, "ignored")
	w.prints("cat ignored", "mine")
}

func TestLandThatIsKilledOrOvertakenMovesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.project(map[string]string{"hold.sh": `[ -f "$SHARED/hold" ] || exit 0` + "\n" + `read -r name < "$SHARED/hold"` + "\n" + gated("$name")})
	w.done(task("Add a", "checks: [test -f a, bash hold.sh]", "touch a"))
	w.sh("echo edit >> README.md")
	held := func(name string) *exec.Cmd {
		w.sh("echo " + name + ` > "$SHARED/hold"`)
		land := w.command("sub-agy", "land")
		land.Stdout = new(strings.Builder)
		if err := land.Start(); err != nil {
			t.Fatal(err)
		}
		w.heard(name)
		return land
	}

	killed := held("killed")
	_, _ = killed.Process.Kill(), killed.Wait()
	w.sh(`exec 7<>"$SHARED/killed.gate"; echo >&7`) // a check that outlived it ends
	w.prints("git log -1 --format=%s; git status --porcelain", "project\n M README.md")

	overtaken := held("overtaken")
	w.sh("git commit -q --allow-empty -m mine")
	w.openGate("overtaken")
	if overtaken.Wait() == nil {
		t.Error("it landed on a commit that it had not checked")
	}
	mentions(t, overtaken.Stdout.(*strings.Builder).String(), "your checkout moved")

	w.sh(`rm "$SHARED/hold"`)
	w.land()
	w.prints("git log -2 --format=%s; git status --porcelain", "Add a\nmine\n M README.md")
}

func TestLandThatIsKilledWhileItWritesFilesEndsWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{".gitattributes": "b filter=hold\n"})
	id := w.done(task("Add three", "checks: [test -f a]", "echo job | tee a b c"))
	// Git runs the filter as it writes b, and only the checkout has this script.
	w.sh("echo edit >> README.md; git config filter.hold.smudge '[ ! -f hold.sh ] || bash hold.sh; cat'; cat > hold.sh <<'END'\n" + gated("writing") + "END")
	land := w.command("sub-agy", "land")
	if err := land.Start(); err != nil {
		t.Fatal(err)
	}
	w.heard("writing")
	_, _ = land.Process.Kill(), land.Wait()
	w.openGate("writing")
	w.until("the branch to move", func() bool { return w.sh("git log -1 --format=%s") == "Add three" })
	w.prints("cat a b c; git status --porcelain", "job\njob\njob\n M README.md\n?? hold.sh")
	w.requireLanded(id)
}

func TestLandedJobsStayMergedAfterASquashAndLaterEdits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.done(adds("a"))
	b := w.done(task("Reword a", "checks: [grep -q b a]", "echo b > a"), "--after", a)
	w.land("--branch=feature")
	w.sh("git switch -qc release; git merge -q --squash feature; git commit -qm squash; git branch -qD feature; echo later > a; git commit -qam later; git switch -q main")
	w.requireLanded(a, b)
	w.sh("git branch -qm release gone; git update-ref refs/remotes/origin/main gone; git branch -qD gone")
	w.requireLanded(a, b)
	w.sh("git merge -q origin/main; sub-agy cleanup --merged --delete-branch")
	w.prints("git branch", "* main")
	w.requireLanded(a, b)
}

func TestALandedJobLandsOnlyWhatItHasDoneSince(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.done(task("Add a", "checks: [test -f a]", `case $TURN in 1) echo 1 > a; touch spare ;; 2) rm spare ;; *) echo $TURN > a ;; esac`))
	w.land()
	w.must(nil, "feedback", id, "Remove the spare file", "--wait")
	if w.requireLanded(); w.result(id).Merge.Merged {
		t.Error("its result says that it is merged")
	}
	w.land()
	w.prints("git ls-files", "README.md\na")

	w.must(nil, "feedback", id, "Change the number", "--wait")
	w.amend(id, "checks", "--check=grep -q 3 a")
	w.must(nil, "watch", id)
	w.must(nil, "sync", id, "--wait")
	w.land()
	w.prints("cat a; git log --format=%s", "3\nAdd a\nAdd a\nAdd a\nstart")
	w.requireCalls("Add a", "Add a", "Add a")
}

func TestNothingLandsWhenNoCheckCouldRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(scripted("checks: [test -f work]", "touch work"))
	judged(t, w.result(id), "pass")
	tip := w.sh(`echo 'setup = ["echo getaddrinfo ENOTFOUND; false"]' > .subagy.toml; git rev-parse HEAD`)
	w.refuses(1, []string{"land"}, "no check could run")
	w.prints("git rev-parse HEAD", tip)
}
