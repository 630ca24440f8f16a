package runner

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// pytestSwitches are flags with no value. Any other is taken to have one if a
// word follows it, which at worst leaves a path in and runs more tests.
var pytestSwitches = oneOf(`verbose quiet exitfirst strict strict-markers strict-config showlocals disable-warnings no-header
	no-summary no-cov doctest-modules pyargs lf ff last-failed failed-first cache-clear runxfail continue-on-collection-errors
	benchmark-disable benchmark-skip cov-branch cov-append`)

// narrowPytest picks functions with -k. A node id that does not exist, or whose
// file does not import, would stop the whole run.
func narrowPytest(r Record, tests []Key) []string {
	at := slices.IndexFunc(r.Argv, func(word string) bool { return oneOf("pytest py.test")(filepath.Base(word)) })
	if at < 0 || slices.Contains(r.Argv, "--") {
		return nil
	}
	options := parseOptions(r.Argv[at+1:], func(name string) bool {
		isShort := len(name) > 1 && len(name) < 5 && strings.Contains("rn", name[:1]) || strings.Trim(name, "qvxsl") == ""
		return !isShort && !pytestSwitches(name)
	})
	functions := distinct(tests, func(test Key) string {
		name, _, _ := strings.Cut(test.Name, "[")
		return name[strings.LastIndex(name, ":")+1:]
	})
	suites := suitesOf(r, tests)
	if slices.ContainsFunc(suites, func(suite string) bool { return filepath.Base(suite) == "conftest.py" }) {
		return r.Argv
	}
	argv := slices.Concat(r.Argv[:at+1], suites, dropOptions(options, "", "n", "numprocesses", "dist", "pyargs"),
		[]string{"--maxfail=0", "--continue-on-collection-errors"})
	if !slices.ContainsFunc(functions, func(name string) bool { return !isDotted(name) }) && !wantsSuite(tests) {
		expression := strings.Join(functions, " or ")
		for _, option := range options {
			if option.name == "k" && len(option.words) == 2 && option.words[1] != "" {
				expression = "(" + option.words[1] + ") and (" + strings.Join(functions, " or ") + ")"
			}
		}
		argv = append(argv, "-k", expression)
	}
	return argv
}

// isDotted reports whether a name is made of Python identifiers and dots.
func isDotted(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.'
	})
}

// narrowUnittest adds -k, which unlike a dotted id needs no knowledge of how
// discovery set up the path, and which Django's runner has too.
func narrowUnittest(r Record, tests []Key) []string {
	patterns := distinct(tests, func(test Key) string {
		if isDotted(test.Name) {
			return "-k=*." + test.Name
		}
		return "-k=*" + strings.TrimSuffix(filepath.Base(test.Suite), ".py") + ".*"
	})
	return append(slices.DeleteFunc(slices.Clone(r.Argv), oneOf("-f --failfast")), patterns...)
}
