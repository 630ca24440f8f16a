package job

import (
	"fmt"
	"strings"
)

// Tests is what the checks showed of single tests. Its lists hold only the first names.
type Tests struct {
	Passed       int `json:"passed_count"`
	FailedCount  int `json:"failed_count"` // old failures included
	Skipped      int `json:"skipped_count"`
	ProvingCount int `json:"proving_count"`

	Failed      []string `json:"failed"`       // that are the job's to mend
	Proving     []string `json:"proving"`      // that pass, and fail without the work
	OldFailures []string `json:"old_failures"` // that fail on the base too
	Flaky       []string `json:"flaky"`        // that both failed and passed on the commit
	Changed     []string `json:"changed"`      // that were rewritten
	Lost        []string `json:"lost"`         // that ran on the base, and are now skipped or gone

	Failures []TestFailure `json:"failures"` // the first few of Failed
}

// TestFailure is a test that the job is to mend, and what it said.
type TestFailure struct {
	Name    string `json:"name"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// EditKind says what became of an existing test.
type EditKind string

// What can become of one.
const (
	TestChanged EditKind = "changed"
	TestSkipped EditKind = "skipped"
	TestLost    EditKind = "lost"
)

// TestEdit is a change to an existing test, or to a file that decides how tests run.
type TestEdit struct {
	Name     string   `json:"name"` // of the test, or else of the file
	File     string   `json:"file,omitempty"`
	Kind     EditKind `json:"kind"`
	Declared bool     `json:"declared"`  // the plan's changes_tests covers it
	Old      []string `json:"old_lines"` // the first few that it lost
	New      []string `json:"new_lines"` // and that it gained
}

// Evidence words what the checks showed in one line, such as "412 tests pass;
// these 2 fail without the change: TestA, TestB". It is "" if none ran.
func (j *Judgement) Evidence() string {
	var clauses []string
	say := func(n int, one, many string) {
		if n == 1 {
			clauses = append(clauses, "1 "+one)
		} else if n > 1 {
			clauses = append(clauses, fmt.Sprintf("%d %s", n, many))
		}
	}
	failed := 0
	for _, check := range j.Checks {
		if !check.Passed {
			failed++
		}
	}
	if j.Tests != nil {
		say(j.Tests.Passed, "test passes", "tests pass")
		say(j.Tests.FailedCount, "test fails", "tests fail")
	}
	if len(clauses) == 0 {
		say(len(j.Checks)-failed, "check passes", "checks pass")
	}
	if j.Tests == nil || j.Tests.FailedCount == 0 {
		say(failed, "check fails", "checks fail")
	}
	line := strings.Join(clauses, ", ")
	if j.Proof != "" {
		line += "; " + j.Proof
	}
	return line
}
