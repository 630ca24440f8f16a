package checktree

import (
	"os/exec"
	"runtime"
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

	"true && true\n! false\ntrue":                                    0,
	"! [[ -z a ]]; true":                                             0,
	"false && true || true\ntrue":                                    0,
	"false && exit 3\ntrue":                                          0,
	"false && { echo bad; exit 3; }\ntrue":                           0,
	"false && . ./env\nfalse && export A=1\ntrue":                    0,
	"false && A=1\ntrue":                                             0,
	"for x in 1; do false && continue; true; done":                   0,
	"false && true\n[ $? = 1 ]":                                      0,
	"set +e\nfalse && true\ntrue":                                    0,
	"if false && true; then exit 3; fi\ntrue":                        0,
	"f() { false && true; true; }\nf":                                0,
	"false && true &\ntrue":                                          0,
	"n=$LINENO && true\n[ $LINENO = $((n + 1)) ] && echo 'a && b;c'": 0,
}

// oldBashCases are those in which bash 3.2 goes on past a failure, or must.
var oldBashCases = map[string]int{
	"[[ a == b ]]\ntrue":                                    1,
	"(( 1 > 2 )); true":                                     1,
	"false || [[ -z a ]]\ntrue":                             1,
	"f() { true && [[ -z a ]]; true; }; f":                  1,
	"case a in a) [[ -z a ]];; esac; true":                  1,
	"for x in a b; do [[ $x == b ]] 2>/dev/null; done":      1,
	"x=; while read -r l; do :; done < /no/such/file\ntrue": 1,
	"x=; { echo a; } > /no/such/file 2>&1; true":            1,
	"x=; if true; then :; fi <<EOF >/no/file\na\nEOF\ntrue": 1,

	"[[ a == a ]]\n(( 2 > 1 ))\n[[ ab =~ (b) ]]; [ ${BASH_REMATCH[1]} = b ]": 0,
	"if [[ -z a ]]; then false; fi; while (( 0 )); do false; done":           0,
	"[[ -z a ]] || true; f() [[ -z a ]]; if f; then false; fi":               0,
	"while read -r l; do [ $l = b ] && break; done <<EOF\na\nEOF\ntrue":      0,
	"while read -r l; do n=$l; done < <(echo 2)\n[ $n = 2 ]":                 0,
}

// likeOldBash stands in for -e as 3.2 has it. A failed redirection leaves BASH_COMMAND at the assignment before it.
const likeOldBash = `set +e -E; trap 'case $BASH_COMMAND in "[["* | "(("* | *=) ;; *) exit 1;; esac' ERR; `

func exitOf(bash, script string) int {
	cmd := exec.Command(bash, "-e", "-o", "pipefail", "-c", script)
	_ = cmd.Run() // the code says it all
	return cmd.ProcessState.ExitCode()
}

func TestEveryLineOfACheckCounts(t *testing.T) {
	shells := []string{"bash"}
	if runtime.GOOS == "darwin" {
		shells = append(shells, "/bin/bash") // Apple's 3.2, whatever comes first on PATH
	}
	for _, bash := range shells {
		for _, cases := range []map[string]int{strictCases, oldBashCases} {
			for script, want := range cases {
				if got := exitOf(bash, strict(script)); got != want {
					t.Errorf("in %s, %q exited %d, want %d", bash, strict(script), got, want)
				}
			}
		}
	}
}

func TestStrictnessDoesNotRestOnANewBash(t *testing.T) {
	for script, want := range oldBashCases {
		if exitOf("bash", likeOldBash+script) != 0 {
			t.Errorf("%q fails with no help, so it shows nothing", script)
		}
		if got := exitOf("bash", likeOldBash+strict(script)); got != want {
			t.Errorf("%q exited %d, want %d", strict(script), got, want)
		}
	}
}

func FuzzStrictOnlyAdds(f *testing.F) {
	for script := range strictCases {
		f.Add(script)
	}
	for script := range oldBashCases {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		got := strict(script)
		rest := script
		for i := range len(got) {
			rest = strings.TrimPrefix(rest, got[i:i+1])
		}
		if rest != "" {
			t.Errorf("%q became %q, which lacks %q", script, got, rest)
		}
		if _, err := syntax.NewParser().Parse(strings.NewReader(got), ""); err != nil && got != script {
			t.Errorf("%q became %q: %v", script, got, err)
		}
	})
}
