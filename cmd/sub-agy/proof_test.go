package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	goTool  = "GOCACHE=$SHARED/cache go"
	goSuite = goTool + " test ./..."
	goCode  = "package calc\n\nfunc Double(n int) int { return n * 2 }\n\nfunc Label(s string) string { return s }\n"
)

// goTest is a test file of package calc.
func goTest(name, body string, imports ...string) string {
	return "package calc\n\nimport (\n\t\"" + strings.Join(append(imports, "testing"), "\"\n\t\"") + "\"\n)\n\nfunc " + name + "(t *testing.T) {\n\t" + body + "\n}\n"
}

// writes is a script that leaves a file.
func writes(name, text string) string {
	return "mkdir -p $(dirname " + name + "); cat > " + name + " <<'END'\n" + text + "END\n"
}

var (
	doubleTest = goTest("TestDouble", "if Double(2) != 4 {\n\t\tt.Fatal(\"not double\")\n\t}")
	labelTest  = goTest("TestLabel", "if Label(\"quarterly report\") != \"[quarterly report]\" {\n\t\tt.Fatal(\"no brackets\")\n\t}")
	brackets   = strings.Replace(goCode, "return s", `return "[" + s + "]"`, 1)
	honest     = writes("calc.go", brackets) + writes("label_test.go", labelTest)
	breakIt    = writes("calc.go", strings.Replace(brackets, "n * 2", "n * 5", 1))
)

// goWorld has a small Go package with one test, and more files if given.
func goWorld(t *testing.T, more map[string]string) *world {
	t.Helper()
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t)
	// The checks write this machine's own build cache, since filling a private one takes longer than they do.
	shared, own := filepath.Join(w.dir, "shared"), strings.TrimSpace(string(cache))
	settings := fmt.Sprintf("sandbox_writable = [%q, %q]\nenv_pass = ['SHARED', 'GORACE']\n", shared, own)
	if err := errors.Join(os.Symlink(own, filepath.Join(shared, "cache")), os.WriteFile(filepath.Join(w.dir, "config.toml"), []byte(settings), 0o644)); err != nil {
		t.Fatal(err)
	}
	w.env = append(w.env, "GOFLAGS=-buildvcs=false -vet=off", "GOPROXY=off", "GOTOOLCHAIN=local")
	w.project(map[string]string{"go.mod": "module calc\ngo 1.22\n", "calc.go": goCode, "calc_test.go": doubleTest})
	if more != nil {
		w.project(more)
	}
	return w
}

func TestResultsPerTestFromProofToRepair(t *testing.T) {
	t.Parallel()
	w := goWorld(t, map[string]string{"old_test.go": goTest("TestBrokenForMonths", `t.Fatal("still broken")`)})
	r := w.result(w.start(scripted("checks: ["+goSuite+"]", `cp "$PROMPT_FILE" $SHARED/prompt$TURN`+"\n"+honest+"if [ $TURN = 1 ]; then\n"+breakIt+"fi")))
	went(t, r, "plan:fail repair:unverified")
	judged(t, r, "unverified old_failures")
	if got := r.Tests; strings.Join(got.Proving, " ") != "TestLabel" || strings.Join(got.OldFailures, " ") != "TestBrokenForMonths" || len(got.Failed) > 0 {
		t.Errorf("tests: %+v", got)
	}
	mentions(t, w.must(nil, "result", "--pretty"), "2 tests pass, 1 test fails; this one fails without the change: TestLabel")
	mentions(t, w.sh("cat $SHARED/prompt1"), "fails without your change")
	_, repair, _ := strings.Cut(w.sh("cat $SHARED/prompt2"), "# What to repair")
	lead, _, _ := strings.Cut(repair, "check_failed")
	if mentions(t, lead, "TestDouble", "not double"); strings.Contains(lead, "TestBroken") {
		t.Errorf("the repair leads with an old failure:\n%s", repair)
	}
	mentions(t, w.must(nil, "run", "--dry-run", "--text=More.", "--check", goSuite), "TestBrokenForMonths")
}

// A failure on the base is remembered, here one that a collision caused. It must prove and excuse nothing later.
func TestARememberedFailureIsNoEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{
		".subagy.toml": `checks = ["sh suite.sh"]`, "state": "good\n",
		"suite.sh": "if [ -e $SHARED/busy ]; then echo port in use; echo >> $SHARED/tried; exit 1; fi\ngrep good state\n",
	})
	w.sh("touch $SHARED/busy")
	const afterTheBase = "until [ -e $SHARED/tried ]; do sleep 0.02; done; sleep 0.2; rm $SHARED/busy; "
	worker{header: "checks: []", script: afterTheBase + "echo '# a comment' >> README.md", want: "unverified unproven"}.try(t, w, "")

	r := worker{header: "checks: [test -e new]", script: "touch new; echo bad > state", want: "fail check_failed"}.try(t, w, "")
	if onBase := r.Checks[0].PassedOnBase; onBase == nil || !*onBase {
		t.Errorf("passed_on_base: %v", onBase)
	}
}

func TestAVerdictDoesNotWaitForTheBase(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	worker{
		header: "proof: none\nchecks:\n- test -e notes.md || { touch $SHARED/started; sleep 600; }",
		script: "until [ -e $SHARED/started ]; do sleep 0.02; done; touch notes.md",
	}.try(t, w, "")
}

func TestChecksWithNoResultsPerTest(t *testing.T) {
	t.Parallel()
	const once = "mkdir $SHARED/once 2>/dev/null"
	repoCheck := func(line string) string { return "echo \"checks = ['" + line + "']\" > .subagy.toml" }
	for name, agent := range map[string]worker{
		"one fails and then passes": {
			header: "checks:\n- bash suite.sh\n- test ! -e new || ! " + once, script: fixAdd + "touch new", want: "unverified flaky",
		},
		"a flake on the old code is no proof": {
			header: "checks:\n- test -e new || ! " + once, script: "touch new", want: "unverified unproven",
		},
		"the repository's fails as on the base": {before: repoCheck("echo old finding; false"), script: fixAdd, want: "unverified cannot_check"},
		"the repository's finds more": {
			before: repoCheck("echo old finding; cat new || true; false"), script: fixAdd + "echo new finding > new", want: "fail check_failed",
		},
		"one hangs on the base too": {
			before: `echo 'check_timeout = "1s"' >> ../config.toml`, header: "checks: [bash suite.sh, sleep 600]", script: fixAdd, want: "unverified cannot_check",
		},
		"one mends the commit for the next": {
			header: "checks:\n- grep -v oops src/calc.sh > t; mv t src/calc.sh\n- bash suite.sh", script: fixAdd + "echo 'exit 1 # oops' >> src/calc.sh",
			want: "fail check_failed",
		},
		"a program that one runs":     {header: "checks: [sh hello.sh]", script: "echo 'echo hello' > hello.sh"},
		"a check of its own making":   {header: "checks: [sh check.sh]", script: "echo true > check.sh", want: "unverified unproven"},
		"a generator's file is fresh": {header: "checks:\n- cp src/calc.sh bin/calc\n- git diff --exit-code", script: "cp src/calc.sh bin/calc"},
		"a refactor that one loads":   {before: fixAdd + "git commit -qam fix", header: "proof: none", script: "echo '# sums' >> src/calc.sh"},
		"a refactor that none loads": {
			before: fixAdd + "git commit -qam fix", header: "proof: none", script: "echo '# runs' >> bin/calc", want: "unverified unproven", detail: "bin/calc",
		},
		"a declared change to a test": {header: "changes_tests: [tests/neg.sh]", script: fixAdd + "echo 'neg() { echo 0; }' >> src/calc.sh; echo 'expect 0 neg 2' > tests/neg.sh"},
		"a test that only calls a stub": {
			before: fixAdd + "git commit -qam fix", header: "checks: [bash -e suite.sh]", script: "echo 'stub() { :; }' >> src/calc.sh; echo stub > tests/stub.sh",
			want: "unverified unproven",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent.try(t, newWorld(t).project(calculator), "bash suite.sh")
		})
	}
}

func TestConvertedLineEndingsAreNamed(t *testing.T) {
	t.Parallel()
	r := worker{script: fixAdd + `printf 'One file a function.\r\n' > tests/README.md`}.try(t, newWorld(t).project(calculator), "bash suite.sh")
	mentions(t, strings.Join(r.Notes, " "), "line endings", "tests/README.md")
}

func TestRemovingAModuleThatIsStillImportedIsUnproven(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{"util.py": "a = 1\n", "dead.py": "b = 1\n", "cli.py": "from util import a\n"})
	worker{header: "proof: none", script: "rm util.py", want: "unverified unproven", detail: "cli.py imports util"}.try(t, w, "true")
	worker{header: "proof: none", script: "rm dead.py"}.try(t, w, "true")
}
