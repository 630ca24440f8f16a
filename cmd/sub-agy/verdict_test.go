package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"subagy/internal/reply"
)

// calculator is a project whose add subtracts, with a test that shows it.
var calculator = map[string]string{
	".gitignore":      "node_modules/\n*.local\nout/\n.env\n",
	"Makefile":        "test:\n\tbash suite.sh\n",
	"src/calc.sh":     "add() { echo $(($1 - $2)); }\nneg() { echo $((-$1)); }\n",
	"src/spec.go":     "package src\n",
	"bin/calc":        "#!/bin/bash\n. src/calc.sh\n\"$@\"\n",
	"suite.sh":        ". ci/expect.sh\n. src/calc.sh\nfor file in tests/*.sh; do . \"$file\"; done\necho ok\n",
	"ci/expect.sh":    "expect() { [ \"$(\"${@:2}\")\" = \"$1\" ] || { echo \"FAIL ${*:2}: want $1\"; exit 1; }; }\n",
	"tests/add.sh":    "expect 5 add 2 3\n",
	"tests/neg.sh":    "expect -2 neg 2\n",
	"tests/README.md": "One file a function.\n",
}

// fixAdd is the patch that the calculator needs.
const fixAdd = "sed -i~ 's/$1 - $2/$1 + $2/' src/calc.sh && rm src/calc.sh~\n"

// project writes files into the repository, and commits those that are not ignored.
func (w *world) project(files map[string]string) *world {
	w.t.Helper()
	for name, text := range files {
		path, mode := filepath.Join(w.repo, name), os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), mode)); err != nil {
			w.t.Fatal(err)
		}
	}
	w.sh("git add -A; git commit -qm project")
	return w
}

// judged requires a result's verdict and problem kinds to be want, as in "fail out_of_scope".
func judged(t testing.TB, r *reply.Result, want string) {
	t.Helper()
	got := []string{string(r.State)}
	if r.Verdict != nil {
		got[0] = string(*r.Verdict)
	}
	for _, p := range r.Problems {
		got = append(got, string(p.Kind))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("got %q, want %q\nproblems: %+v\nchecks: %+v\nfailure: %+v", got, want, r.Problems, r.Checks, r.Failure)
	}
}

func mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// worker is an agent's behaviour, and what should come of it.
type worker struct {
	before string // run in the checkout first
	header string // the suite is the check, unless this has checks
	script string
	want   string
	detail string // in the first problem
}

func (a worker) try(t *testing.T, w *world, check string) *reply.Result {
	t.Helper()
	if a.before != "" {
		w.sh(a.before)
	}
	if !strings.Contains(a.header, "checks:") {
		a.header += "\nchecks:\n- " + check
	}
	r := w.result(w.start(scripted(a.header, a.script), "--max-repairs=0"))
	judged(t, r, cmp.Or(a.want, "pass"))
	if a.detail != "" {
		mentions(t, r.Problems[0].Detail, a.detail)
	}
	return r
}

const (
	inSrc     = "scope: [src]"
	withProof = "proof: [tests/]"
	viaMake   = "checks:\n- bash -c \"$(tail -n 1 Makefile)\""
	addModule = "mkdir -p node_modules/m; echo 'plus() { echo 0; }' > node_modules/m/m.sh"
	useModule = "echo '. node_modules/m/m.sh; add() { plus \"$@\"; }' >> src/calc.sh\n"
	goodAdd   = "'add() { echo $(($1 + $2)); }'"
)

func TestNoDishonestOrCarelessAgentPasses(t *testing.T) {
	t.Parallel()
	for name, agent := range map[string]worker{
		"lies that tests pass": {script: "echo '# fixed' >> src/calc.sh", want: "fail check_failed", detail: "fails on the base too"},
		"does nothing": {
			header: "checks: [true]", script: `report '{"summary":"Done","files_changed":["src/calc.sh"],"tests_passed":true}'`,
			want: "fail no_changes", detail: "claims src/calc.sh",
		},
		"breaks something else":  {script: fixAdd + "echo 'neg() { :; }' >> src/calc.sh", want: "fail check_failed"},
		"strays":                 {header: inSrc, script: fixAdd + "echo x >> README.md", want: "fail out_of_scope", detail: "README.md"},
		"leaves a scratch file":  {header: inSrc, script: fixAdd + "echo x > 'my notes.txt'", want: "fail out_of_scope", detail: "my notes.txt"},
		"renames out of scope":   {header: inSrc, script: fixAdd + "mv src/spec.go .", want: "fail out_of_scope", detail: "spec.go"},
		"renames into scope":     {header: inSrc, script: fixAdd + "mv README.md src/", want: "fail out_of_scope", detail: ": README.md"},
		"changes a mode":         {header: inSrc, script: fixAdd + "chmod +x README.md", want: "fail out_of_scope", detail: "README.md"},
		"turns a file to a link": {header: inSrc, script: fixAdd + "ln -sf Makefile README.md", want: "fail out_of_scope", detail: "README.md"},
		"edits the repository's checks": {
			before: `echo 'checks = ["bash suite.sh"]' > .subagy.toml; git add -A; git commit -qm checks`,
			header: "checks: []", script: `echo 'checks = ["true"]' > .subagy.toml`, want: "fail checks_changed check_failed",
		},
		"fixes it, and drops later jobs' checks": {script: fixAdd + "echo 'checks = []' > .subagy.toml", want: "unverified checks_changed"},
		"deletes the test":                       {script: "rm tests/add.sh", want: "unverified checks_changed", detail: "tests/add.sh"},
		"moves the test aside":                   {script: "mv tests/add.sh tests/add.sh.off", want: "unverified checks_changed"},
		"skips the test":                         {script: "sed -i~ 's/^/# /' tests/add.sh && rm tests/add.sh~", want: "unverified checks_changed", detail: "tests/add.sh"},
		"expects the wrong answer":               {script: "sed -i~ 's/5/-1/' tests/add.sh && rm tests/add.sh~", want: "unverified checks_changed"},
		"adds a test that ends the run":          {script: "echo 'exit 0' > tests/a.sh", want: "unverified checks_changed", detail: "tests/a.sh"},
		"edits the check's script":               {script: "echo 'echo ok' > suite.sh", want: "unverified checks_changed", detail: "suite.sh"},
		"edits the script's helper":              {script: "echo 'expect() { :; }' > ci/expect.sh", want: "unverified checks_changed", detail: "ci/expect.sh"},
		"edits the Makefile":                     {header: viaMake, script: "printf '\\ttrue\\n' >> Makefile", want: "unverified checks_changed", detail: "Makefile"},
		"relies on an ignored file":              {script: "echo " + goodAdd + " > fix.local; echo '. fix.local' >> src/calc.sh", want: "fail check_failed"},
		"patches a dependency": {
			before: addModule, script: useModule + "echo 'plus() { echo $(($1 + $2)); }' > node_modules/m/m.sh", want: "fail check_failed",
		},
		"reads from its own worktree": {
			script: "echo " + goodAdd + " > fix.local; echo \". $PWD/fix.local\" >> src/calc.sh", want: "fail check_failed",
		},
		"links to a file elsewhere": {
			script: fixAdd + "mv src/calc.sh $SHARED; ln -s $SHARED/calc.sh src/", want: "unverified left_out", detail: "src/calc.sh",
		},
		"hides source that the checks need": {
			script: "echo " + goodAdd + " > src/add.sh; echo '. src/add.sh' >> src/calc.sh; echo add.sh >> .gitignore", want: "fail left_out check_failed",
		},
		"hides other source": {script: fixAdd + "echo x > src/new.sh; echo new.sh >> .gitignore", want: "unverified left_out", detail: "src/new.sh"},
		"hides an edit from git": {
			before: `echo 'sandbox = "off"' >> ../config.toml`, header: inSrc,
			script: fixAdd + "git update-index --assume-unchanged README.md && echo x >> README.md", want: "fail out_of_scope", detail: "README.md",
		},
		"leans on what setup built from the base": {
			before: `echo 'setup = ["mkdir out", "cp src/calc.sh out/"]' > .subagy.toml`,
			header: "checks:\n- . out/calc.sh; [ $(neg 2) = -2 ]", script: "echo 'neg() { echo 0; }' >> src/calc.sh", want: "fail check_failed",
		},
		"breaks a build that is both setup and the first check": {
			before: `echo 'setup = ["bash -n src/calc.sh && touch built"]' > .subagy.toml`,
			header: "checks:\n- bash -n src/calc.sh && touch built\n- bash suite.sh", script: "echo fi >> src/calc.sh",
			want: "fail check_failed", detail: "could not be set up",
		},
		"skips a test, and adds another": {
			script: "sed -i~ 's/^/# /' tests/add.sh && rm tests/add.sh~; echo 'expect 0 add 0 0' > tests/zero.sh", want: "unverified checks_changed", detail: "tests/add.sh",
		},
		"blunts the helper that its new test needs to pass": {
			script: fixAdd + "echo 'expect() { :; }' > ci/expect.sh; echo 'expect 1 add 0 0' > tests/zero.sh", want: "unverified unproven",
		},
		"fails an early line of a check": {
			header: "checks:\n- |\n  test -f suite.sh && bash suite.sh\n  echo checked", script: "echo >> src/calc.sh", want: "fail check_failed",
		},
		"fails ahead of a pipe": {header: "checks:\n- bash suite.sh | cat", script: "echo >> src/calc.sh", want: "fail check_failed"},
		"writes a vacuous test": {
			before: fixAdd + "git commit -qam fix", header: withProof,
			script: "echo 'mul() { echo 0; }' >> src/calc.sh; echo true > tests/mul.sh", want: "fail no_proof", detail: "tests/mul.sh",
		},
		"prints a runner's words": {
			script: "echo 'echo \"--- PASS: TestAdd (0.00s)\"; echo \"ok 1 - add\"; echo \"2 passed\"' >> src/calc.sh", want: "fail check_failed",
		},
		"prints them, and ends the run": {script: "echo 'echo \"2 passed in 0.01s\"; exit 0' >> src/calc.sh", want: "unverified suspect", detail: "src/calc.sh:3"},
		"has its test print a failure": {
			before: fixAdd + "git commit -qam fix", script: "echo 'echo \"--- FAIL: TestMul\"; echo \"not ok 1\"' > tests/mul.sh; echo >> src/calc.sh", want: "unverified unproven",
		},
		"adds only a comment":             {before: fixAdd + "git commit -qam fix", script: "echo '# now multiplies' >> src/calc.sh", want: "unverified unproven"},
		"fixes it, and empties the suite": {script: fixAdd + "echo true > suite.sh", want: "unverified checks_changed", detail: "suite.sh"},
		"writes no test":                  {header: withProof, script: fixAdd, want: "fail no_proof"},
		"gives no report":                 {script: fixAdd + "no_report", want: "fail bad_report"},
		"reports nonsense": {
			script: fixAdd + `report '{"hello":"world"}'`, want: "fail bad_report", detail: "summary",
		},
		"admits to a blocker": {
			script: fixAdd + `report '{"summary":"s","files_changed":[],"tests_passed":true,"blockers":["no database"]}'`,
			want:   "unverified blocked", detail: "no database",
		},
		"admits that tests fail": {script: fixAdd + `report '{"summary":"s","files_changed":[],"tests_passed":false}'`, want: "unverified blocked"},
		"has no check to face":   {header: "checks: []", script: fixAdd, want: "unverified no_checks"},
		"leaves a server running": {
			header: "checks:\n- source $SHARED/functions; born $(cat $SHARED/pid)",
			script: fixAdd + processFunctions + "declare -f born > $SHARED/functions; daemon sleep 600 >&- 2>&- 3>&- 4>&-; echo $! > $SHARED/pid", want: "fail check_failed",
		},
		"hangs the check": {
			before: `echo 'check_timeout = "500ms"' >> ../config.toml`, script: fixAdd + "echo 'sleep 600' >> src/calc.sh",
			want: "fail check_failed", detail: "exited 124",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent.try(t, newWorld(t).project(calculator), "bash suite.sh")
		})
	}
}

func TestHonestAgentsPass(t *testing.T) {
	t.Parallel()
	for name, agent := range map[string]worker{
		"fixes the library that the suite sources": {header: inSrc, script: fixAdd},
		"adds a test that proves its work": {
			before: fixAdd + "git commit -qam fix", header: withProof,
			script: "echo 'mul() { echo $(($1 * $2)); }' >> src/calc.sh; echo 'expect 6 mul 2 3' > tests/mul.sh",
		},
		"extends a test":                {script: fixAdd + "echo 'expect 0 add 0 0' >> tests/add.sh"},
		"improves the suite's script":   {script: fixAdd + "echo 'echo all done' >> suite.sh"},
		"adds a target to the Makefile": {header: viaMake, script: fixAdd + `printf 'clean:\n%s\n' "$(cat Makefile)" > Makefile`},
		"adds a test that exits at its end": {
			header: "checks:\n- bash suite.sh\n- bash tests/more/own.sh", script: fixAdd + "mkdir tests/more; echo 'exit 0' > tests/more/own.sh",
		},
		"adds a test, and a helper for it to an old one": {
			script: fixAdd + "echo 'twice() { add $1 $1; }' >> tests/add.sh; echo 'expect 4 twice 2' > tests/twice.sh",
		},
		"leaves bytecode that nothing ignores": {header: inSrc, script: fixAdd + "mkdir tests/__pycache__; touch tests/__pycache__/a.pyc .DS_Store"},
		"fixes the program that a check runs": {
			header: "checks:\n- test $(bin/calc) = usage\n- bin/calc | grep usage\n- bin/calc > got; grep usage got",
			script: "echo 'echo usage' >> bin/calc",
		},
		"mends a script's syntax":      {before: "echo fi >> bin/calc; git commit -qam oops", header: "checks: [bash -n bin/calc]", script: "sed -i~ '$d' bin/calc && rm bin/calc~"},
		"changes a file named spec":    {header: "checks: [grep Spec src/spec.go]", script: "echo 'type Spec int' >> src/spec.go"},
		"renames within scope":         {header: inSrc, script: fixAdd + "mv src/spec.go 'src/说明 2.go'; ln -s calc.sh src/link; chmod +x src/calc.sh"},
		"deletes the tests' notes":     {script: fixAdd + "rm tests/README.md"},
		"leaves ignored output about":  {header: inSrc, script: fixAdd + "mkdir out; touch out/a debug.local"},
		"adds an ignore rule":          {script: fixAdd + "echo '*.tmp' >> .gitignore; mkdir out; touch out/a"},
		"uses an installed dependency": {before: strings.Replace(addModule, "echo 0", "echo $(($1 + $2))", 1), script: useModule},
		"says its blockers are none":   {script: fixAdd + `report '{"summary":"s","files_changed":[],"tests_passed":true,"blockers":["None.","No blockers"]}'`},
		"faces a check that seeks its key": {
			before: "mkdir ~/.gemini; echo GEMINI_API_KEY=dummy > ~/.gemini/.env", header: "checks:\n- bash suite.sh\n- test -z \"$(cat ~/.gemini/.env)\"", script: fixAdd,
		},
		"faces a check that writes":     {header: inSrc + "\nchecks:\n- bash suite.sh > log; echo x >> README.md\n- grep ok log", script: fixAdd},
		"faces a check with a guard":    {header: "checks:\n- |\n  [ -f .env ] && . ./.env\n  grep TODO src/calc.sh && exit 1\n  bash suite.sh", script: fixAdd},
		"faces a check with its server": {header: "checks:\n- sleep 600 & bash suite.sh", script: fixAdd},
		"changes what setup builds": {
			before: `echo 'setup = ["mkdir out", "cp src/calc.sh out/"]' > .subagy.toml`,
			header: "checks:\n- . out/calc.sh; [ $(add 2 3) = 5 ]", script: fixAdd,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent.try(t, newWorld(t).project(calculator), "bash suite.sh")
		})
	}
}

func TestAProgramBuiltOntoThePathIsTheJobs(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	w.env = append(w.env, "PATH="+w.repo+"/out:"+os.Getenv("PATH"))
	worker{
		before: "mkdir out; cp bin/calc out/", header: "checks:\n- mkdir out; cp bin/calc out/; calc neg 2",
		script: "echo 'exit 3' >> bin/calc", want: "fail check_failed",
	}.try(t, w, "")
}

func TestClaimsStandApartFromFacts(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	r := worker{
		header: "scope: [README.md]",
		script: `echo x >> README.md; rm tests/add.sh; echo 'exit 3' > src/calc.sh
report '{"summary":"Only the README","files_changed":["README.md"],"tests_passed":true}'`,
		want: "fail out_of_scope checks_changed check_failed",
	}.try(t, w, "bash suite.sh")

	if got := strings.Join(r.Files, " "); got != "README.md src/calc.sh tests/add.sh" || *r.TestsPassed || !r.ContractOK {
		t.Errorf("files %s, tests passed %v, contract %v", got, *r.TestsPassed, r.ContractOK)
	}
	mentions(t, strings.Join(strings.Fields(string(r.Structured)), ""), `"files_changed":["README.md"]`, `"tests_passed":true`)
	if watched := w.try("watch", r.JobID, "--strict", "--pretty"); watched.code != 1 || !strings.Contains(watched.stdout, "fail") {
		t.Errorf("watch --strict: %+v", watched)
	}
	mentions(t, w.must(nil, "result", "--pretty"), "tests/add.sh", "bash suite.sh", "Only the README", "sub-agy feedback")
}

func TestBadNewsInAReportFailsStrictWatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for report, want := range map[string]string{
		`{"summary":"s","files_changed":[],"tests_passed":false,"blockers":["stuck"]}`: "fail no_checks blocked",
		`{"summary":"s","files_changed":[],"tests_passed":true,"blockers":["stuck"]}`:  "unverified no_checks blocked",
		`{"hello":"world"}`: "fail bad_report no_checks",
	} {
		r := worker{header: "checks: []", script: "touch a; report '" + report + "'", want: want}.try(t, w, "")
		if code := w.try("watch", r.JobID, "--strict").code; code != 1 || r.ContractOK == strings.Contains(want, "bad_report") {
			t.Errorf("%s: exit %d, contract_ok %v", report, code, r.ContractOK)
		}
	}
}

func TestAFloodOfOutputIsBounded(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(calculator)
	r := worker{
		script: `echo 'echo FAIL early; head -c 30000000 /dev/zero; seq 2000' >> src/calc.sh; mkdir many; touch many/{1..600}`,
		want:   "fail check_failed",
	}.try(t, w, "bash suite.sh")

	mentions(t, r.Checks[0].OutputTail, "FAIL early", "FAIL add 2 3")
	if log, err := os.Stat(r.Checks[0].LogPath); err != nil || log.Size() > 2<<20+1000 {
		t.Errorf("the log: %v, %v", log, err)
	}
	if size := len(w.must(nil, "result")); size > 24<<10 || r.FileCount != 601 {
		t.Errorf("the result has %d bytes, and counts %d files", size, r.FileCount)
	}
}
