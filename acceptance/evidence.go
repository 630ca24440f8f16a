package acceptance

import (
	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/internal/environment"
	"subagy/internal/job"
)

// evidence is all that was seen of a piece of work. [decide] turns it into a verdict.
type evidence struct {
	report    *job.Report
	badReport string // why there is none, if one was asked for

	empty    bool     // nothing differs from the base
	unheeded bool     // feedback has led to no change
	outside  []string // paths out of scope that the agent changed
	theirs   []string // and that a person may have
	leftOut  []string
	links    []string // that lead out of the repository
	marked   []string // files with conflict markers
	borrowed []string // temporary files that the checks need

	setup     *job.Check // the command that kept the checks from starting
	setupHint string     // if the cause of that seems to lie outside the work
	checks    []checkEvidence
	counts    *testCounts // nil if no runner was understood

	proof     proof
	edits     []job.TestEdit
	tampering []job.Problem // other changes to how the work is tested
	suspects  []source.Finding
	mimics    []source.Line // added source that prints a test runner's words, and exits
	notes     []string
}

// proven reports whether the work has proof. Where it failed before any was
// sought, the lack is not held against its old failures.
func (e evidence) proven() bool { return e.proof.found() || !e.proof.sought && !e.empty }

type testCounts struct{ passed, skipped int }

// checkEvidence is how one check went on the work.
type checkEvidence struct {
	job.Check
	ofRepo bool // it is the repository's, and not the plan's

	failures []*failure // if it failed by its tests
	hint     string     // what the user can do, should the cause lie outside the work
	whole    bool       // it ran to its end despite them

	// The rest is for a check that failed, but for no test that we know of.
	retry      retry
	fault      environment.Fault
	owed       bool // what is missing is the job's to provide
	baseFault  environment.Fault
	sameOnBase bool // it fails there, and here says nothing new
}

// retry is what came of running a failure again.
type retry int

const (
	failedAgain retry = iota
	passedAgain
	// collided means that other agents were at work, and that once it had passed it failed no more.
	collided
)

// failure is a test that failed on the work at least once.
type failure struct {
	*runner.Test
	retry       retry
	inSuiteOnly bool // it passes alone, and failed each time that the whole check ran

	failsOnBase  bool // each time that it was tried there
	flakesOnBase bool

	own   bool // the job wrote or edited it
	asked bool // the plan names it or its file, or the job mended another test in that file
}

// proofKind is what a plan wants to see fail.
type proofKind int

const (
	anyProof    proofKind = iota
	namedProof            // by the tests in the files that it names
	waivedProof           // only that the checks reach the changed program
)

// proof is what failed without the work, or with its program files broken.
type proof struct {
	kind     proofKind
	patterns []string // for namedProof
	sought   bool     // it is not, once the work has failed anyway

	files  []string       // the job's tests that were applied to the base; for waivedProof, the files that were broken
	tests  []*runner.Test // that failed
	check  string         // or else the command that did
	hollow []*runner.Test // that failed only for a missing name, and assert nothing

	// For waivedProof.
	removes  bool     // a program file is gone
	dangling []string // what still imports one
}

func (p proof) found() bool {
	return len(p.dangling) == 0 && (len(p.tests) > 0 || p.check != "" || p.sought && p.kind == waivedProof && len(p.files) == 0)
}
