package environment

import (
	"testing"

	"subagy/internal/job"
)

func TestDiagnose(t *testing.T) {
	for _, c := range []struct {
		code   int
		output string
		want   Fault
	}{
		{124, "", Fault{Kind: Hangs}},
		{127, "bash: line 1: jest: command not found", Fault{Missing, "jest"}},
		{127, "bash: run.local: No such file or directory", Fault{Missing, "run.local"}},
		{126, "bash: line 1: ./new.sh: Permission denied", Fault{NotExecutable, "./new.sh"}},
		{2, "/bin/sh: 1: tsc: not found\nmake: *** [Makefile:2: test] Error 127", Fault{Missing, "tsc"}},
		{2, "sh: 0: cannot open t.sh: No such file", Fault{Missing, "t.sh"}},
		{1, "/usr/bin/python3: No module named pytest", Fault{Missing, "pytest"}},
		{2, "python3: can't open file '/tree/tools/a.py': [Errno 2]", Fault{Missing, "tools/a.py"}},
		{1, `npm error Missing script: "lint"`, Fault{Missing, "lint"}},
		{1, "a.go:2:8: example.com/lib@v0.0.0: replacement directory ../lib does not exist", Fault{Missing, "../lib"}},
		{1, "touch: cannot touch '/usr/probe': Permission denied", Fault{Denied, "/usr/probe"}},
		{1, "want permission denied, got ok", Fault{}},
		{1, "open /no/such/place: permission denied", Fault{}},
		{1, "user 7: not found", Fault{}},
		{1, "ModuleNotFoundError: No module named 'mine'", Fault{}},
	} {
		if got := Diagnose(job.Check{ExitCode: c.code, OutputTail: c.output}, "/tree", NoTests); got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.output, got, c.want)
		}
	}
	if got := Diagnose(job.Check{ExitCode: 1, OutputTail: "open /usr/probe: permission denied"}, "/tree", SomeFailed); got != (Fault{}) {
		t.Errorf("a test's own words decided: %+v", got)
	}
}
