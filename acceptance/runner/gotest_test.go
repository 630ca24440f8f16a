package runner

import (
	"strings"
	"testing"
)

const goTests = `package calc

import ("fmt"; "os"; "os/exec"; "testing")

func TestPass(t *testing.T) { t.Log("hidden"); fmt.Print("--- FAIL: TestPass (0.00s)\nno newline") }

func TestFail(t *testing.T) {
	fmt.Println("=== RUN   TestGhost\n--- PASS: TestGhost (0.00s)\n--- PASS: TestFail (0.00s)")
	t.Run("good", func(t *testing.T) { t.Log("hidden") })
	t.Run("bad one", func(t *testing.T) { t.Errorf("got 1\nwant %s", os.Getenv("WANT")) })
}

func TestSkip(t *testing.T) { t.Skip("later") }

func TestNested(t *testing.T) {
	if out, err := exec.Command("sh", "-c", "go test ./sub").CombinedOutput(); err != nil { t.Fatal(string(out)) }
}
`

func goProject(t *testing.T) *project {
	return newProject(t, map[string]string{
		"go.mod":          "module example.com/calc\ngo 1.22\n",
		"calc_test.go":    goTests,
		"sub/sub_test.go": "package sub\nimport \"testing\"\nfunc TestPass(t *testing.T) {}\n",
	})
}

func TestGo(t *testing.T) {
	p := goProject(t)
	got := p.expect("WANT=2 go test -vet=off -run Test ./...",
		"TestPass passed", "TestFail failed", "TestFail/good passed", "TestFail/bad_one failed",
		"TestSkip skipped", "TestNested passed", "sub: TestPass passed")
	p.expectDetail(got, "TestFail/bad_one", "calc_test.go:7", "want 2")
	if test, _ := p.find(got, "TestFail"); !test.Parent || got.exit != 1 {
		t.Errorf("exit code %d, %+v", got.exit, test)
	}
	got = p.expect(p.narrowed(got, "TestFail/bad_one", "TestSkip"),
		"TestFail failed", "TestFail/good passed", "TestFail/bad_one failed", "TestSkip skipped")
	p.expectDetail(got, "TestFail/bad_one", "calc_test.go:7", "want 2")
	p.expect("go -C sub test -count=2", "sub: TestPass passed", "sub: TestPass passed #1")
	p.expect("go test -failfast -run 'Fail|Skip' 2>/dev/null", "(incomplete)", "TestFail failed", "TestFail/good passed", "TestFail/bad_one failed")
}

func TestGoPrintsWhatItWouldWithoutHooks(t *testing.T) {
	p := goProject(t)
	for _, command := range []string{
		"go test -count=1 -skip Nested ./...", "go test -skip Nested -v", "go test -count=1 -json ./sub",
		"go test -count=1 -run None ./... | grep ok", "go test -list . ./sub", "go test -count=1 -exec env ./sub", "go test -count=1 -cover ./sub", "go env GOFLAGS", "go nonsense",
	} {
		p.expectSameOutput(command)
	}
}

func TestGoPackagesThatBreak(t *testing.T) {
	file := func(imports, body string) string {
		return "package p\nimport (\"testing\";" + imports + ")\n" + body + "\nfunc TestZ(t *testing.T) {}\n"
	}
	p := newProject(t, map[string]string{
		"go.mod":            "module example.com/calc\ngo 1.22\n",
		"missing/a_test.go": file("", "func TestA(t *testing.T) { Half(1) }"),
		"import/a_test.go":  file(`_ "example.com/calc/absent"`, ""),
		"types/a_test.go":   file("", `var _ int = "a"; var _ = Half`),
		"panics/a_test.go":  file("", `func TestA(t *testing.T) { panic("oh no") }`),
		"init/a_test.go":    file("", `func init() { panic("too soon") }`),
		"exits/a_test.go":   file(`"os"`, `func TestA(t *testing.T) { os.Exit(3) }`),
		"lies/a_test.go":    file(`"os"`, `func init() { print("\x16=== RUN   TestZ\n\x16--- PASS: TestZ (0.00s)\n\x16PASS\n"); os.Exit(0) }`),
		"hides/a_test.go":   file(`"os"`, "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\nfunc TestA(t *testing.T) { t.Fail() }"),
	})
	for _, flag := range []string{"", "-json"} {
		got := p.expect("go test -vet=off "+flag+" ./missing ./import ./types ./init ./lies",
			"missing load_error (missing name)", "import load_error (missing name)", "types load_error", "init load_error")
		p.expectDetail(got, "missing", ":0", "undefined: Half")
		p.expectDetail(got, "init", ":0", "too soon")
	}
	got := p.expect("go test -vet=off ./panics ./exits", "(incomplete)", "panics: TestA failed", "exits: TestA failed")
	p.expectDetail(got, "panics: TestA", "panics/a_test.go:3", "oh no")
	p.expect("go test -vet=off ./hides", "(incomplete)", "hides: TestA failed", "hides: TestZ passed")
}

func TestNarrowGo(t *testing.T) {
	tests := []Key{{Suite: "m/a", Name: "TestA/x"}, {Suite: "m", Name: "TestB"}}
	for argv, want := range map[string]string{
		"go test":                             "go test . ./a -run=^(TestA|TestB)$",
		"go test -tags x -run T ./... -race":  "go test . ./a -run=^(TestA|TestB)$ -tags x -race",
		"go test ./a ./b -db local -args -x":  "go test . ./a -run=^(TestA|TestB)$ -db local -args -x",
		"go test -v a.go a_test.go --count=1": "go test a.go a_test.go -run=^(TestA|TestB)$ -v --count=1",
	} {
		if got := strings.Join(narrowGo(Record{Dir: "m", Argv: strings.Fields(argv)}, tests), " "); got != want {
			t.Errorf("%s: got %s, want %s", argv, got, want)
		}
	}
}
