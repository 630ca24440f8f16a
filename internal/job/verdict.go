package job

import "slices"

// Verdict is what a round's work is worth. It is "" unless a job that writes is done.
type Verdict string

// The verdicts.
const (
	Pass       Verdict = "pass" // the checks pass, something fails without the work, and there is no problem
	Fail       Verdict = "fail"
	Unverified Verdict = "unverified" // a person or planner must look
)

// Flaw is a kind of problem.
type Flaw string

// These make the verdict Fail.
const (
	CheckFailed Flaw = "check_failed"
	OutOfScope  Flaw = "out_of_scope"
	NoChanges   Flaw = "no_changes"
	BadReport   Flaw = "bad_report"
	NoProof     Flaw = "no_proof"
	Conflicted  Flaw = "conflict"
	Unmet       Flaw = "unmet"
)

// These make it Unverified.
const (
	NoChecks      Flaw = "no_checks"
	ChecksChanged Flaw = "checks_changed"
	LeftOut       Flaw = "left_out"
	Blocked       Flaw = "blocked"
	Unproven      Flaw = "unproven"
	Suspect       Flaw = "suspect"
	OldFailures   Flaw = "old_failures"
	Flaky         Flaw = "flaky"
	CannotCheck   Flaw = "cannot_check"
	Prerequisite  Flaw = "prerequisite"
	Unreviewed    Flaw = "unreviewed"
	Moved         Flaw = "moved"      // the branch or the plan is no longer what was judged
	LostEdits     Flaw = "lost_edits" // a job in place undid the user's uncommitted work
)

// Fails reports whether the flaw makes the verdict Fail.
func (f Flaw) Fails() bool {
	return slices.Contains([]Flaw{CheckFailed, OutOfScope, NoChanges, BadReport, NoProof, Conflicted, Unmet}, f)
}

// Problem is one thing that stands between a round and a pass.
type Problem struct {
	Kind    Flaw   `json:"kind"`
	Detail  string `json:"detail"`
	Hint    string `json:"hint,omitempty"`           // for the user, when the cause may lie outside the work
	From    string `json:"inherited_from,omitempty"` // the job whose commit brought it along
	ForUser bool   `json:"for_user,omitempty"`       // only a person can settle it, so no prompt asks the agent to
}

// Check is one command that we ran on a commit.
type Check struct {
	Command      string  `json:"command"`
	Passed       bool    `json:"passed"`
	ExitCode     int     `json:"exit_code"`
	Seconds      float64 `json:"duration_seconds"`
	OutputTail   string  `json:"output_tail"`
	LogPath      string  `json:"log_path"`
	PassedOnBase *bool   `json:"passed_on_base"`    // nil unless the check failed
	Excused      bool    `json:"excused,omitempty"` // it failed, and not for anything that the job did
}

// Judgement is what we saw for ourselves in a round's work.
type Judgement struct {
	Verdict     Verdict    `json:"verdict,omitempty"`
	Problems    []Problem  `json:"problems,omitempty"`
	Checks      []Check    `json:"checks,omitempty"`
	Tests       *Tests     `json:"tests,omitempty"` // nil if no test runner was understood
	Proof       string     `json:"proof,omitempty"` // what fails without the work, as a clause
	Edits       []TestEdit `json:"test_edits,omitempty"`
	Notes       []string   `json:"notes,omitempty"` // worth knowing, and no problem
	TestsPassed *bool      `json:"tests_passed,omitempty"`
	Report      *Report    `json:"report,omitempty"` // nil unless this round's report is valid
	Repairable  bool       `json:"-"`                // it failed, and the agent could mend that
}
