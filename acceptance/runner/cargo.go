package runner

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/job"
)

func readCargo(r *results, folder string) bool {
	workspace := readWorkspace(r, filepath.Join(folder, "metadata"))
	output := filepath.Join(folder, "output")
	var target cargoTarget
	finished, understood := parseCargo(lines(output), func(heading string) { target = workspace.target(heading) }, func(test Test) {
		r.add(target.locate(test))
	})
	r.notUnderstood = !understood
	if len(r.record.Tests) == 0 && r.record.Exit != 0 {
		for _, test := range parseCargoBuild(lines(output), workspace) {
			r.add(test)
		}
		return false // no target runs if one does not build
	}
	return finished
}

// cargoRun is the output of one test program, from "running 3 tests" on.
type cargoRun struct {
	planned  int
	tests    []Test
	messages map[string]*excerpt
	current  *excerpt
	summing  bool // the lines of results are over, and the rest is what failed tests printed
	last     string
}

// parseCargo reads the text of libtest. It calls begin with each line that
// announces a test program, and add for that program's tests. The text is not
// understood if results and counts disagree, as when a test prints a result.
func parseCargo(output iter.Seq[string], begin func(heading string), add func(Test)) (finished, understood bool) {
	var run *cargoRun
	announced, expected := false, false
	finished, understood = true, true
	end := func() {
		if run != nil {
			whole, agrees := run.end(add)
			finished, understood = finished && whole, understood && agrees
		}
		run = nil
	}
	for line := range output {
		line = job.Uncolored(line)
		var planned int
		switch {
		case strings.HasPrefix(line, "     Running ") && !strings.Contains(line, "`") || strings.HasPrefix(line, "   Doc-tests "):
			end()
			// A program with a harness of its own reports nothing, and may fail unseen.
			announced, expected = true, true
			begin(strings.TrimSpace(line))
		case strings.HasPrefix(line, "error: test failed") && expected:
			finished = false
		case strings.HasPrefix(line, "running ") && (run == nil || run.agrees()) && scans(line, "running %d test", &planned):
			end()
			run, expected = &cargoRun{planned: planned, messages: map[string]*excerpt{}}, false
			understood = understood && announced
		case run != nil:
			run.read(line)
		}
	}
	end()
	return finished, understood
}

func scans(line, format string, values ...any) bool {
	_, err := fmt.Sscanf(line, format, values...)
	return err == nil
}

func (c *cargoRun) read(line string) {
	name, result, isResult := strings.Cut(line, " ... ")
	name, isTest := strings.CutPrefix(name, "test ")
	switch {
	case strings.HasPrefix(line, "test result: "):
		c.last = line // unless a test printed it, and the real one follows
	case line == "failures:" || line == "successes:":
		c.summing, c.current = true, nil
	case !c.summing && isTest && isResult && len(c.tests) <= mostTests:
		result, _, _ = strings.Cut(result, ",")
		status := map[string]Status{"ok": Passed, "FAILED": Failed, "ignored": Skipped}[result]
		c.tests = append(c.tests, Test{Key: Key{Name: strings.TrimSuffix(name, " - should panic")}, Status: status})
	case c.summing && strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----") && len(c.messages) < 2000:
		c.current = &excerpt{}
		c.messages[strings.TrimSuffix(line[len("---- "):], " stdout ----")] = c.current
	case c.current != nil && !strings.HasPrefix(line, "note: run with `RUST_BACKTRACE"):
		c.current.add(line)
	}
}

// agrees reports whether the program's last line counts the results that were seen.
func (c *cargoRun) agrees() bool {
	counts := map[Status]int{}
	for _, test := range c.tests {
		counts[test.Status]++
	}
	return len(c.tests) == c.planned &&
		strings.Contains(c.last, fmt.Sprintf(". %d passed; %d failed; %d ignored;", counts[Passed], counts[Failed], counts[Skipped])) && counts[""] == 0
}

func (c *cargoRun) end(add func(Test)) (finished, understood bool) {
	if c.last != "" && !c.agrees() || len(c.tests) > c.planned {
		return false, false
	}
	// The order of the output varies, and a doctest's occurrence must not.
	slices.SortStableFunc(c.tests, func(a, b Test) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), strings.Compare(a.Name, b.Name))
	})
	for _, test := range c.tests {
		if message := c.messages[cmp.Or(strings.TrimSuffix(test.Name, " - compile fail"), test.Name)]; message != nil {
			test.Message = message.String()
		}
		if test.Status == "" {
			test.Status, test.Message = Failed, neverEnded
		}
		add(test)
	}
	return c.last != "", true
}

// rustMissingName lists rustc's errors for a name that does not exist.
var rustMissingName = oneOf("E0405 E0407 E0412 E0422 E0425 E0432 E0433 E0531 E0559 E0560 E0583 E0599 E0609")

// parseCargoBuild finds the targets that did not compile.
func parseCargoBuild(output iter.Seq[string], workspace cargoWorkspace) (failed []Test) {
	var message excerpt
	var inError, missing, other bool
	for line := range output {
		line = job.Uncolored(line)
		if rest, ok := strings.CutPrefix(line, "error: could not compile "); ok {
			if suite := workspace.root(rest); suite != "" && len(failed) < 1000 && !slices.ContainsFunc(failed, func(t Test) bool { return t.Suite == suite }) {
				failed = append(failed, Test{Key: Key{Suite: suite}, Status: LoadError, File: suite})
			}
			inError = false
			continue
		}
		if strings.HasPrefix(line, "error") {
			code, _, _ := strings.Cut(strings.TrimPrefix(line, "error["), "]")
			isMissing := rustMissingName(code) || strings.HasPrefix(line, "error: cannot find ")
			inError, missing, other = true, missing || isMissing, other || !isMissing
		}
		if inError = inError && line != ""; inError {
			message.add(line)
		}
	}
	for i := range failed {
		failed[i].Message, failed[i].MissingName = message.String(), missing && !other
	}
	return failed
}

var cargoValueFlags = oneOf(`p package exclude bin example test bench F features j jobs profile target target-dir manifest-path color config Z`)

// narrowCargo keeps the choice of packages, since another would change the features and build everything again.
func narrowCargo(r Record, tests []Key) []string {
	at := slices.Index(r.Argv, "test") + 1
	if wantsSuite(tests) || slices.ContainsFunc(tests, func(test Key) bool { return strings.HasSuffix(test.Name, docSuffix) }) {
		return r.Argv
	}
	args, forProgram := r.Argv[at:], []string{}
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		args, forProgram = args[:dashes], args[dashes+1:]
	}
	options := parseOptions(args, cargoValueFlags)
	flags := dropOptions(options, "")
	if len(dropOptions(options, "", "lib", "bin", "bins", "example", "examples", "test", "tests", "bench", "benches", "all-targets", "doc")) == len(flags) {
		flags = append(flags, "--tests") // which spares building the doctests
	}
	return slices.Concat(r.Argv[:at], flags, []string{"--", "--exact"},
		dropOptions(parseOptions(forProgram, oneOf("test-threads skip color logfile Z")), "", "exact"), distinct(tests, func(test Key) string { return test.Name }))
}
