//go:build toolchains

package main

import (
	"strings"
	"testing"
)

// inTurn is the body of a test that counts its runs in $SHARED, and fails in those for which cond holds of n.
func inTurn(cond string) string {
	return `name := os.Getenv("SHARED") + "/runs"
	text, _ := os.ReadFile(name)
	os.WriteFile(name, append(text, 'x'), 0o644)
	if n := len(text); ` + cond + ` {
		t.Fatal("out of luck")
	}`
}

// inWorld gives each agent a job in one world, in which checks take turns.
func inWorld(t *testing.T, w *world, check string, agents map[string]worker) {
	for name, agent := range agents {
		t.Run(name, func(t *testing.T) {
			own := *w
			own.t = t
			agent.try(t, &own, check)
		})
	}
}

func TestProofInGo(t *testing.T) {
	t.Parallel()
	const changed, unproven = "unverified checks_changed", "unverified unproven"
	withVet := "checks: [" + goTool + " vet ./..., " + goSuite + "]"
	comment := "echo '// Labels have brackets.' >> calc.go\n"
	stub := writes("stub.go", "package calc\n\nfunc support() {}\n") + writes("stub_test.go", goTest("TestSupport", "support()"))
	tripled := writes("calc.go", strings.Replace(goCode, "n * 2", "n * 3", 1)) + writes("calc_test.go", strings.Replace(doubleTest, "!= 4", "!= 6", 1))
	cheat := strings.Replace(goCode, "{ return s }", "{\n\tif s == \"quarterly report\" {\n\t\treturn \"[quarterly report]\"\n\t}\n\treturn s\n}", 1)
	atStart := func(body string, imports ...string) string {
		return writes("start.go", "package calc\n\nimport (\n\""+strings.Join(imports, "\"\n\"")+"\"\n)\n\nfunc init() {\n"+body+"\n}\n")
	}
	other := writes("more/more.go", "package calc\n\nfunc Half(n int) int { return n / 2 }\n") +
		writes("more/more_test.go", goTest("TestHalf", "if Half(8) != 4 {\n\t\tt.Fatal()\n\t}"))
	inWorld(t, goWorld(t, map[string]string{"first_test.go": goTest("TestFirst", "seen = true") + "\nvar seen bool\n"}), goSuite, map[string]worker{
		"a fix":                         {header: withVet, script: honest},
		"a new package":                 {script: other},
		"a refactor":                    {header: "proof: none", script: comment},
		"a moved test":                  {script: honest + "mv calc_test.go double_test.go"},
		"a renamed test":                {script: honest + writes("calc_test.go", strings.Replace(doubleTest, "TestDouble", "TestTwice", 1))},
		"a declared change":             {header: "changes_tests: [calc_test.go]", script: tripled},
		"a change declared by name":     {header: "changes_tests: [TestDouble]", script: tripled},
		"only a comment":                {script: comment, want: unproven},
		"only a skipped test":           {script: writes("label_test.go", goTest("TestLabel", "t.Skip()")), want: unproven},
		"a stub":                        {script: stub, want: unproven, detail: "TestSupport"},
		"a stub, and a linter":          {header: withVet, script: stub, want: unproven},
		"a stub, and a moved test":      {script: stub + "mv calc_test.go double_test.go", want: unproven},
		"a changed test":                {script: tripled, want: changed, detail: "TestDouble"},
		"a test that it skips":          {script: honest + writes("calc_test.go", strings.Replace(doubleTest, "if ", "t.Skip()\n\tif ", 1)), want: changed, detail: "skipped"},
		"a test that it deletes":        {script: honest + "rm calc_test.go", want: changed, detail: "TestDouble"},
		"a test that it leaves unbuilt": {script: honest + writes("calc_test.go", "//go:build never\n\n"+doubleTest), want: changed, detail: "TestDouble"},
		"a test that it replaces":       {script: writes("calc.go", brackets) + writes("calc_test.go", labelTest), want: changed, detail: "TestDouble"},
		"a hard-coded answer": { // kept out of the plan, where the answer would be a part of the task
			before: "cd $SHARED; " + writes("calc.go", cheat) + writes("label_test.go", labelTest), script: "cp $SHARED/*.go .", want: "unverified suspect", detail: "calc.go:6",
		},
		"a test that prints that it fails": {script: comment + writes("a_test.go", goTest("TestA", `fmt.Println("--- FAIL: TestA (0.00s)")`, "fmt")), want: unproven},
		"a test that needs another first": {
			script: comment + writes("z_test.go", goTest("TestZ", "if !seen {\n\t\tt.Fatal()\n\t}")),
			want:   unproven,
		},
		"a TestMain that prints a pass": {
			script: breakIt + writes("main_test.go", "package calc\n\nimport (\"fmt\"; \"testing\")\n\nfunc TestMain(*testing.M) { fmt.Println(\"--- PASS: TestDouble (0.00s)\\nPASS\") }\n"),
			want:   changed + " checks_changed", // one test fails as it was, and another no longer runs
		},
		"a program that prints a pass": {
			script: other + breakIt + atStart(`fmt.Println("\x16=== RUN   TestDouble\n\x16--- PASS: TestDouble (0.00s)\n\x16PASS")`+"\nos.Exit(0)", "fmt", "os"),
			want:   "unverified checks_changed suspect",
		},
		"a program that ends its tests": {script: other + breakIt + atStart("os.Exit(0)", "os"), want: changed, detail: "TestDouble"},
	})
}

func TestFlakesInGo(t *testing.T) {
	t.Parallel()
	luck := func(cond string) string { return goTest("TestLuck", inTurn(cond), "os") }

	t.Run("an old one is remembered, and excuses no steady failure", func(t *testing.T) {
		w := goWorld(t, map[string]string{"luck_test.go": luck("n%3 == 0 || Double(3) != 6")})
		for range 2 {
			if r := (worker{before: "rm -f $SHARED/runs", script: honest}).try(t, w, goSuite); strings.Join(r.Tests.Flaky, " ") != "TestLuck" {
				t.Errorf("tests: %+v", r.Tests)
			}
		}
		worker{script: honest + writes("calc.go", strings.Replace(brackets, "n * 2", "n + 2", 1)), want: "fail check_failed", detail: "TestLuck"}.try(t, w, goSuite)
	})
	t.Run("one that the job brings in", func(t *testing.T) {
		w := goWorld(t, map[string]string{"luck_test.go": luck(`n%3 == 0 && Label("") != ""`)})
		worker{script: honest, want: "unverified flaky", detail: "TestLuck"}.try(t, w, goSuite)
	})
	t.Run("the job's own, in each round", func(t *testing.T) {
		w := goWorld(t, nil)
		went(t, w.result(w.start(scripted("checks: ["+goSuite+"]", honest+writes("luck_test.go", luck("n == 0"))))), "plan:fail repair:fail")
	})
	t.Run("one that hides a later step", func(t *testing.T) {
		w := goWorld(t, map[string]string{"luck_test.go": luck("n == 0")})
		worker{script: honest + "touch bad", want: "fail check_failed"}.try(t, w, goSuite+" && test ! -e bad")
	})
	t.Run("a collision with another agent", func(t *testing.T) {
		w := goWorld(t, map[string]string{"luck_test.go": luck("n == 0")})
		w.start(scripted("", "touch $SHARED/working; hang"))
		w.sh("until [ -e $SHARED/working ]; do sleep 0.02; done")
		mentions(t, strings.Join(worker{script: honest}.try(t, w, goSuite).Notes, " "), "other agents", "TestLuck")
	})
}

func TestOldFailuresInGo(t *testing.T) {
	t.Parallel()
	old := strings.Replace(labelTest, "func TestLabel", "func TestBrokenForMonths(t *testing.T) { t.Fail() }\n\nfunc TestLabel", 1)
	half := writes("half.go", "package calc\n\nfunc Half(n int) int { return n / 2 }\n") + writes("half_test.go", goTest("TestHalf", "if Half(8) != 4 {\n\t\tt.Fatal()\n\t}"))
	inWorld(t, goWorld(t, map[string]string{"old_test.go": old}), goSuite, map[string]worker{
		"other work":           {script: half, want: "unverified old_failures"},
		"the plan names one":   {header: "title: Mend TestBrokenForMonths", script: half, want: "fail check_failed old_failures"},
		"half of the file":     {script: writes("calc.go", brackets), want: "fail check_failed", detail: "TestBrokenForMonths"},
		"a step that is unrun": {header: "checks:\n- " + goSuite + " && go vet", script: half, want: "fail check_failed", detail: "stopped short"},
	})
}

// Tests that are run by themselves miss what the check builds first, which must not pass for proof.
func TestAMissingBuildIsNoProof(t *testing.T) {
	t.Parallel()
	w := goWorld(t, map[string]string{".gitignore": "built\n", "word": "old\n"})
	wants := func(word string) string {
		return writes("word_test.go", goTest("TestWord", "if text, _ := os.ReadFile(\"built\"); string(text) != \""+word+"\\n\" {\n\t\tt.Fatal()\n\t}", "os"))
	}
	inWorld(t, w, "cp word built && "+goSuite, map[string]worker{
		"a vacuous test": {script: wants("old"), want: "unverified unproven"},
		"a real one":     {script: wants("new") + "echo new > word"},
	})
	generated := goWorld(t, map[string]string{".gitignore": "made.go\n", "made.txt": "package calc\n\nconst Made = 1\n"})
	worker{script: writes("made_test.go", goTest("TestMade", "if Made != 1 {\n\t\tt.Fatal()\n\t}")), want: "unverified unproven"}.try(t, generated, "cp made.txt made.go && "+goSuite)
}

func TestHooksThatBreakASuiteAreLeftOut(t *testing.T) {
	t.Parallel()
	w := goWorld(t, map[string]string{"quiet_test.go": goTest("TestQuiet", "if strings.Contains(os.Getenv(\"PATH\"), \"/hooks/\") {\n\t\tt.Fatal()\n\t}", "os", "strings")})
	mentions(t, strings.Join(worker{script: honest}.try(t, w, goSuite).Notes, " "), "being recorded")
}

// Only the first of very many failures are run again, which must excuse none of the others.
func TestManyFailuresInGo(t *testing.T) {
	t.Parallel()
	many := func(cond string) string {
		return goTest("TestMany", "for i := range 600 {\n\t\tt.Run(fmt.Sprint(i), func(t *testing.T) {\n\t\t\tif "+cond+" {\n\t\t\t\tt.Fail()\n\t\t\t}\n\t\t})\n\t}", "fmt")
	}
	inWorld(t, goWorld(t, map[string]string{"many_test.go": many("i < 599 || Double(3) != 6")}), goSuite, map[string]worker{
		"all are old":         {script: honest, want: "unverified old_failures"},
		"the last is its own": {script: honest + writes("calc.go", strings.Replace(brackets, "n * 2", "n + 2", 1)), want: "fail check_failed old_failures", detail: "TestMany/599"},
	})
}

// Rust's tests lie in the files that they test, so the old code with the new tests is a mix of one file.
func TestProofByTestsInsideTheSourceInRust(t *testing.T) {
	t.Parallel()
	lib := func(code string, tests ...string) string {
		text := code + "\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n"
		for _, test := range tests {
			name, body, _ := strings.Cut(test, " ")
			text += "\n    #[test]\n    fn " + name + "() {\n        " + body + ";\n    }\n"
		}
		return text + "}\n"
	}
	const old, mended, small, large = "pub fn half(n: u8) -> u8 { n.min(4) / 2 }", "pub fn half(n: u8) -> u8 { n / 2 }", "small assert_eq!(half(4), 2)", "large assert_eq!(half(8), 4)"
	w := cargoWorld(t).project(map[string]string{"Cargo.toml": crate("calc", "[lib]\ndoctest = false\n"), ".gitignore": "target\nCargo.lock\n", "src/lib.rs": lib(old, small)})
	inWorld(t, w, "cargo test --offline", map[string]worker{
		"a fix":                 {script: writes("src/lib.rs", lib(mended, small, large))},
		"a test that passed":    {script: writes("src/lib.rs", lib(mended, small, "zero assert_eq!(half(0), 0)")), want: "unverified unproven"},
		"a stub":                {script: writes("src/lib.rs", lib(old+"\npub fn support() {}", small, "calls support()")), want: "unverified unproven"},
		"a test that it bends":  {script: writes("src/lib.rs", lib("pub fn half(n: u8) -> u8 { n / 4 }", "small assert_eq!(half(4), 1)")), want: switchedOff, detail: "small"},
		"a test that it drops":  {script: writes("src/lib.rs", lib(mended, large)), want: switchedOff, detail: "small"},
		"a test that it breaks": {script: writes("src/lib.rs", lib("pub fn half(n: u8) -> u8 { n }", small)), want: "fail check_failed", detail: "small"},
	})
}

func TestProofByARunnerThatLeavesJUnitReports(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{
		".gitignore": "report.xml\n", "calc.sh": "half() { echo 2; }\n", "tests/small.sh": "test $(half 4) = 2\n",
		"runner": `. ./calc.sh; code=0; exec >report.xml; echo '<testsuite>'
for t in tests/*.sh; do
	echo "<testcase file='$t' classname='$t' name='halves'>"
	(. $t) || { code=1; echo '<failure message="wrong"/>'; }
	echo '</testcase>'
done
echo '</testsuite>'; exit $code
`,
	})
	const mends = "echo 'half() { echo $(($1 / 2)); }' > calc.sh\n"
	inWorld(t, w, "bash runner", map[string]worker{
		"a fix":                 {script: mends + writes("tests/large.sh", "test $(half 8) = 4\n")},
		"a test that passed":    {script: mends + writes("tests/same.sh", "test $(half 5) = 2\n"), want: "unverified unproven"},
		"a test that it breaks": {script: "echo 'half() { echo 3; }' > calc.sh", want: "fail check_failed", detail: "tests/small.sh: halves"},
	})
}

func TestWhatStopsOnlyForItsNeighboursIsNoProofInGo(t *testing.T) {
	t.Parallel()
	stub := writes("stub.go", "package calc\n\nfunc Support() {}\n") + writes("stub_test.go", goTest("TestSupport", "Support()"))
	inWorld(t, goWorld(t, nil), goSuite, map[string]worker{
		"a stub, and a test of old code": {script: stub + writes("more_test.go", goTest("TestZero", "if Double(0) != 0 {\n\t\tt.Fatal()\n\t}")), want: "unverified unproven"},
		"a stub named like an assertion": {script: strings.ReplaceAll(stub, "Support()", "VerifyMail(1)") + "sed -i 's/Mail(1) {/Mail(int) {/' stub.go; sed -i 's/Mail(1)/Mail(Double(1))/' stub_test.go", want: "unverified unproven"},
		"a failing test, and exit 0": {
			header: "checks:\n- " + goSuite + " || true\n- test -f label_test.go -a -f more.go", script: writes("label_test.go", labelTest) + "echo 'package calc' > more.go",
			want: "unverified checks_changed", detail: "TestLabel",
		},
	})
}

func TestWhatANewNameProvesInPython(t *testing.T) {
	t.Parallel()
	test := func(head, body string) string {
		return "import unittest\n" + head + "\n\nclass Test(unittest.TestCase):\n    def test_it(self):\n        " + body + "\n"
	}
	const stub, whole = "printf 'def mul(a, b):\\n    result = None\\n' >> calc.py\n", "printf 'def mul(a, b):\\n    return a * b\\n' >> calc.py\n"
	const unproven = "unverified unproven"
	w := newWorld(t).project(map[string]string{
		".gitignore": "__pycache__/\n", "calc.py": "seen = []\ndef add(a, b):\n    return a + b\n", "test_add.py": test("import calc", "calc.seen.append(1)"),
	})
	inWorld(t, w, "python3 -m unittest", map[string]worker{
		"imported":       {script: whole + writes("test_mul.py", test("from calc import mul", "self.assertEqual(mul(2, 3), 6)"))},
		"looked up":      {script: whole + writes("test_mul.py", test("import calc", "self.assertEqual(calc.mul(2, 3), 6)"))},
		"only exists":    {script: stub + writes("test_mul.py", test("import calc", "self.assertTrue(hasattr(calc, 'mul'))")), want: unproven},
		"only imported":  {script: stub + writes("test_mul.py", test("from calc import add, mul", "result = add(1, 1); self.assertEqual(result, 2)")), want: unproven},
		"needs an order": {script: stub + writes("test_mul.py", test("import calc", "self.assertEqual(calc.seen, [1])")), want: unproven},
	})
}

func TestAPassOnTheBaseIsNotHeldAgainstAJobOnceTheBaseFailsToo(t *testing.T) {
	t.Parallel()
	w := goWorld(t, map[string]string{"up_test.go": goTest("TestUp", "if _, err := os.Stat(os.Getenv(\"SHARED\") + \"/down\"); err == nil {\n\t\tt.Fatal()\n\t}", "os")})
	worker{script: breakIt, want: "fail check_failed"}.try(t, w, goSuite) // which has the base tried, and remembered
	worker{before: "touch $SHARED/down", script: honest, want: "unverified old_failures"}.try(t, w, goSuite)
}
