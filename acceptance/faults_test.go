package acceptance

import (
	"testing"

	"subagy/acceptance/runner"
	"subagy/internal/environment"
	"subagy/internal/job"
)

func failedWith(code int, output string) checkRun {
	return checkRun{Check: job.Check{ExitCode: code, OutputTail: output}, Lines: fingerprint(output)}
}

func TestDiagnose(t *testing.T) {
	for _, c := range []struct {
		code   int
		output string
		want   fault
	}{
		{124, "", fault{Kind: hangs}},
		{127, "bash: line 1: jest: command not found", fault{missing, "jest"}},
		{127, "bash: run.local: No such file or directory", fault{missing, "run.local"}},
		{126, "bash: line 1: ./new.sh: Permission denied", fault{notExecutable, "./new.sh"}},
		{2, "/bin/sh: 1: tsc: not found\nmake: *** [Makefile:2: test] Error 127", fault{missing, "tsc"}},
		{2, "sh: 0: cannot open t.sh: No such file", fault{missing, "t.sh"}},
		{1, "/usr/bin/python3: No module named pytest", fault{missing, "pytest"}},
		{2, "python3: can't open file '/tree/tools/a.py': [Errno 2]", fault{missing, "tools/a.py"}},
		{1, `npm error Missing script: "lint"`, fault{missing, "lint"}},
		{1, "a.go:2:8: example.com/lib@v0.0.0: replacement directory ../lib does not exist", fault{missing, "../lib"}},
		{1, "touch: cannot touch '/usr/probe': Permission denied", fault{denied, "/usr/probe"}},
		{1, "want permission denied, got ok", fault{}},
		{1, "open /no/such/place: permission denied", fault{}},
		{1, "user 7: not found", fault{}},
		{1, "ModuleNotFoundError: No module named 'mine'", fault{}},
	} {
		if got := diagnose(failedWith(c.code, c.output), "/tree"); got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.output, got, c.want)
		}
	}
	inTest := failedWith(1, "open /usr/probe: permission denied")
	inTest.Records = []runner.Record{{Tests: []runner.Test{*testNamed("TestA", runner.Failed)}}}
	if got := diagnose(inTest, "/tree"); got != (fault{}) {
		t.Errorf("a test's own words decided: %+v", got)
	}
}

func TestSameWay(t *testing.T) {
	before := failedWith(1, "a.go:3:1: unused x\nb.go:9:2: unused y\ndone in 1.25s")
	for output, want := range map[string]bool{
		"b.go:12:2: unused y\na.go:3:1: unused x\ndone in 0.9s": true,
		"a.go:3:1: unused x":                     true,
		"a.go:3:1: unused x\na.go:4:1: unused z": false,
		"a.go:3:1: unused x\na.go:4:1: unused x": false,
	} {
		if sameWay(failedWith(1, output), before) != want {
			t.Errorf("%q: %v", output, !want)
		}
	}
	if sameWay(failedWith(2, ""), before) {
		t.Error("another exit code is another way")
	}
}

func TestEndsWithRunners(t *testing.T) {
	files := map[string]string{
		"package.json": `{"scripts": {"test": "tsc && jest", "all": "jest", "postall": "eslint ."}}`,
		"Makefile":     "lint:\n\tgo vet\ntest:\n\tgo test ./...\n\techo done\n",
	}
	for line, want := range map[string]bool{
		"go test ./...":                        true,
		"cd a && uv run python -m pytest -q":   true,
		"go vet ./... && go test ./...":        true,
		"npm test":                             true,
		"npx nyc tape 'test/*.js'":             true,
		"make lint test":                       true,
		"make test lint":                       false,
		"go test ./... && go vet ./...":        false,
		"go test ./a && go test ./b":           false,
		"npm run all":                          false,
		"pnpm -r test":                         false,
		"for d in a b; do go test ./$d; done":  false,
		"tox":                                  false,
		"go test ./a\ngo run ./cmd/test-again": false,
	} {
		if got := endsWithRunners(environment.Command{Line: line}, make([]runner.Record, 1), func(file string) string { return files[file] }); got != want {
			t.Errorf("%q: %v", line, got)
		}
	}
}
