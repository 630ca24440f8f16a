package checktree

import (
	"os/exec"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

var strictCases = map[string]int{
	"false && true\ntrue":                           1,
	"(exit 7) && true; true":                        7,
	"! true # why\ntrue":                            1,
	"! grep -q a <<EOF\na\nEOF\ntrue":               1,
	"for x in 1 2; do [ $x = 2 ] && true; done":     1,
	"if true; then false && true; else :; fi; true": 1,
	"if false; then :; else ! true; fi; true":       1,
	"{ false && true; }; true":                      1,
	"(false && true; true)":                         1,
	"true && { false; true; }; true":                1,

	"true && true\n! false\ntrue":                      0,
	"false && true || true\ntrue":                      0,
	"false && exit 3\ntrue":                            0,
	"false && { echo bad; exit 3; }\ntrue":             0,
	"false && . ./env\nfalse && export A=1\ntrue":      0,
	"false && A=1\ntrue":                               0,
	"for x in 1; do false && continue; true; done":     0,
	"false && true\n[ $? = 1 ]":                        0,
	"set +e\nfalse && true\ntrue":                      0,
	"if false && true; then exit 3; fi\ntrue":          0,
	"f() { false && true; true; }\nf":                  0,
	"false && true &\ntrue":                            0,
	"true && true\n[ $LINENO = 2 ] && echo 'a && b;c'": 0,
}

func TestEveryLineOfACheckCounts(t *testing.T) {
	for script, want := range strictCases {
		cmd := exec.Command("bash", "-e", "-o", "pipefail", "-c", strict(script))
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
			t.Errorf("%q exited %d, want %d: %s", strict(script), cmd.ProcessState.ExitCode(), want, out)
		}
	}
}

func FuzzStrictOnlyAddsItsOwnCommand(f *testing.F) {
	for script := range strictCases {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		const added = "(exit $?); "
		got := strict(script)
		if strings.ReplaceAll(got, added, "") != strings.ReplaceAll(script, added, "") {
			t.Errorf("%q became %q", script, got)
		}
		if _, err := syntax.NewParser().Parse(strings.NewReader(got), ""); err != nil && got != script {
			t.Errorf("%q became %q: %v", script, got, err)
		}
	})
}
