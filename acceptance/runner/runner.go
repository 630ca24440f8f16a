// Package runner learns which tests a shell command ran, without changing what
// the command does.
//
// [Install] writes hooks that test runners load through the environment. Under
// a [Recorder], each runner process leaves a [Record] of its own, however deep
// below npm or make it was started. [Hooks.Narrow] turns a record into the
// command that runs some of its tests again. A runner that is not understood
// leaves no record.
package runner

import "cmp"

// Status is how a test ended. A test that did not run is absent from its record.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"  // which includes a test that started and never ended
	Skipped Status = "skipped" // which includes a to-do and an expected failure
	// LoadError stands for all the tests of a file or package that could not be
	// built, imported or set up. Its Name is empty.
	LoadError Status = "load_error"
)

// Bad reports whether the status is Failed or LoadError.
func (s Status) Bad() bool { return s == Failed || s == LoadError }

// Key identifies a test in any commit and any copy of the tree. It is unique in
// a record. A command that runs a test in two processes has it in two records.
type Key struct {
	// Dir is the runner's working folder, relative to the tree: "." at the top.
	Dir string `json:"dir"`
	// Suite is the test's file relative to the tree. For Go it is the package's
	// folder, for Cargo the target's root file, and for JUnit XML the class.
	Suite string `json:"suite"`
	// Name includes the enclosing groups, in the runner's own notation:
	// "TestA/b", "TestA::test_b[1]", "TestA.test_b", "tests::b", "a > b".
	Name string `json:"name"`
	// Occurrence counts the earlier tests of the same Suite and Name.
	Occurrence int `json:"occurrence,omitempty"`
}

// Compare orders keys.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Dir, other.Dir), cmp.Compare(k.Suite, other.Suite), cmp.Compare(k.Name, other.Name), k.Occurrence-other.Occurrence)
}

// String names the test for a person.
func (k Key) String() string {
	switch {
	case k.Name == "":
		return k.Suite
	case k.Suite == "" || k.Suite == ".":
		return k.Name
	}
	return k.Suite + ": " + k.Name
}

// Test is one result.
type Test struct {
	Key
	Status Status `json:"status"`
	// File, relative to the tree, and Line are where the test is declared, or
	// zero where that is unknown. A subtest may have its parent's.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Message is the start of a failure's text. It is not safe for a terminal.
	Message string `json:"message,omitempty"`
	// MissingName is set if the only cause of a failure is that a module,
	// function, field or the like does not exist, at build, import or call.
	MissingName bool `json:"missing_name,omitempty"`
	// Parent is set if the test has subtests, which are listed too. It may have
	// failed only because one of them did.
	Parent bool `json:"parent,omitempty"`
}

// Record is what one runner process did. It can be stored as JSON.
type Record struct {
	// Runner is go, cargo, pytest, unittest, node, vitest, jest, mocha, tape, bun or junit.
	Runner string `json:"runner"`
	// Argv is the runner's command line, and Env what its environment had beyond
	// the shell command's. The paths of the tree and of the hooks are written
	// ${SUB_AGY_TREE} and ${SUB_AGY_HOOKS}.
	Argv []string `json:"argv"`
	Env  []string `json:"env,omitempty"`
	// Dir is the working folder, relative to the tree.
	Dir string `json:"dir"`
	// Exit is the runner's exit code, or -1 if it was killed or is unknown.
	Exit int `json:"exit"`
	// Complete is set if the runner went through all its tests, but for those
	// behind a LoadError, and its exit code agrees with the results. Otherwise
	// it crashed, stopped at a failure, or failed for a reason that is no test.
	// It says nothing of the steps that the shell command had after the runner.
	Complete bool   `json:"complete"`
	Tests    []Test `json:"tests"`
}

// adapter is what is particular to one runner.
type adapter struct {
	// read adds the results that the hook left in a folder, and reports
	// whether the runner went through all its tests.
	read func(r *results, folder string) (finished bool)
	// narrow returns the command line that runs at least the given tests, or
	// nil if it cannot tell. A test with no name stands for its whole suite.
	narrow func(r Record, tests []Key) []string
}

var adapters = map[string]adapter{
	"go":       {readGo, narrowGo},
	"cargo":    {readCargo, narrowCargo},
	"pytest":   {readEvents, narrowPytest},
	"unittest": {readEvents, narrowUnittest},
	"node":     {readEvents, narrowNode},
	"vitest":   {readEvents, narrowVitest},
	"jest":     {readEvents, narrowJest},
	"mocha":    {readEvents, narrowMocha},
	"tape":     {readEvents, narrowTape},
	"bun":      {readBun, narrowBun},
}
