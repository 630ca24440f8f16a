package runner

import (
	"slices"
	"strings"
)

// script splits a Node command line after the runner's script, whose path must hold one of names.
func script(r Record, names ...string) (program, args []string) {
	at := slices.IndexFunc(r.Argv, func(word string) bool { return !strings.HasPrefix(word, "-") && containsAny(word, names) })
	return r.Argv[:at+1], r.Argv[at+1:]
}

// allBut says that every flag but those listed takes a value. A mistake then
// leaves a path in the command, which only runs more tests.
func allBut(switches string) func(string) bool {
	return func(name string) bool { return !oneOf(switches)(name) && !strings.HasPrefix(name, "no-") }
}

// titleFilter returns a flag that picks the tests by their full titles, whose
// parts one runner joins with a space and another with " > ".
func titleFilter(flag string, tests []Key) []string {
	pattern := namePattern(tests, strings.TrimSpace)
	if pattern == "" {
		return nil
	}
	return []string{flag + "=(^| )" + strings.ReplaceAll(pattern[1:], " > ", " +(> )?")}
}

// narrowed joins a program, files, the options that remain and a filter, which
// replaces the options in filters. It returns nil if there is no program.
func narrowed(program, files []string, options []option, dropped, filters string, filter []string) []string {
	if len(program) == 0 {
		return nil
	}
	if filter != nil {
		dropped += " " + filters
	}
	return slices.Concat(program, files, dropOptions(options, append(strings.Fields(dropped), "")...), filter)
}

func narrowJest(r Record, tests []Key) []string {
	program, args := script(r, "/bin/jest", "/.bin/jest", "/react-scripts/")
	options := parseOptions(args, allBut("ci i runInBand verbose silent coverage forceExit detectOpenHandles passWithNoTests colors b bail runTestsByPath"))
	files := append([]string{"--runTestsByPath"}, suitesOf(r, tests)...)
	return narrowed(program, append(files, "--coverage=false", "--bail=0"), options,
		"b bail coverage collectCoverage runTestsByPath shard testPathPattern testPathPatterns o onlyChanged changedSince",
		"t testNamePattern", titleFilter("--testNamePattern", tests))
}

func narrowVitest(r Record, tests []Key) []string {
	program, args := script(r, "/vitest.mjs", "/.bin/vitest")
	options := parseOptions(args, allBut("run coverage globals silent passWithNoTests typecheck dom"))
	files := slices.Concat([]string{"run"}, suitesOf(r, tests), []string{"--coverage.enabled=false", "--bail=0"})
	return narrowed(program, files, options, "run bail coverage coverage.enabled shard changed",
		"t testNamePattern", titleFilter("--testNamePattern", tests))
}

// narrowMocha still loads the files that Mocha's settings name, since the command line only adds to those.
func narrowMocha(r Record, tests []Key) []string {
	program, args := script(r, "/mocha/bin/", "/mocha/lib/cli/", "/.bin/mocha", "/.bin/_mocha")
	options := parseOptions(args, allBut("b bail exit recursive check-leaks p parallel c colors forbid-only full-trace i invert"))
	// Every file is still loaded, since one may set up hooks or globals for the others.
	filter := titleFilter("--grep", tests)
	if len(program) == 0 || filter == nil {
		return narrowed(program, append(suitesOf(r, tests), "--no-bail"), options, "b bail", "", nil)
	}
	return slices.Concat(program, dropOptions(options, "b", "bail", "g", "grep", "f", "fgrep", "i", "invert"), []string{"--no-bail"}, filter)
}

// narrowTape runs whole files, since tape has no filter for names.
func narrowTape(r Record, tests []Key) []string {
	program, args := script(r, "/tape/bin/", "/.bin/tape")
	if len(program) == 0 {
		return r.Argv // a test file that was run by itself
	}
	return narrowed(program, suitesOf(r, tests), parseOptions(args, allBut("only strict")), "", "", nil)
}

var nodeValueFlags = oneOf(`r require import loader experimental-loader C conditions env-file test-reporter test-reporter-destination
	test-name-pattern test-skip-pattern test-concurrency test-timeout test-shard test-isolation test-global-setup
	test-coverage-include test-coverage-exclude test-coverage-lines test-coverage-branches test-coverage-functions`)

// narrowNode runs whole top-level tests, the one choice that every version's filter can make.
func narrowNode(r Record, tests []Key) []string {
	dropped, filter := []string{"", "--", "test-shard"}, []string{}
	if pattern := namePattern(tests, func(name string) string { top, _, _ := strings.Cut(name, " > "); return top }); pattern != "" {
		// A name may itself hold " > ".
		dropped, filter = append(dropped, "test-name-pattern"), []string{"--test-name-pattern=" + strings.TrimSuffix(pattern, "$") + "($| > )"}
	}
	return slices.Concat(r.Argv[:1], dropOptions(parseOptions(r.Argv[1:], nodeValueFlags), dropped...), filter, suitesOf(r, tests))
}

func narrowBun(r Record, tests []Key) []string {
	at := min(2, len(r.Argv))
	return narrowed(r.Argv[:at], suitesOf(r, tests), parseOptions(r.Argv[at:], allBut("coverage only todo bail concurrent randomize")),
		"bail coverage", "t test-name-pattern", titleFilter("--test-name-pattern", tests))
}
