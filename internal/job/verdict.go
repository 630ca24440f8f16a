package job

// Verdict is what a round's work is worth. It is "" unless a job that writes is done.
type Verdict string

// The verdicts.
const (
	Pass       Verdict = "pass" // at least one check ran, and there is no problem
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
)

// These make it Unverified.
const (
	NoChecks      Flaw = "no_checks"
	ChecksChanged Flaw = "checks_changed"
	LeftOut       Flaw = "left_out"
	Blocked       Flaw = "blocked"
)

// Fails reports whether the flaw makes the verdict Fail.
func (f Flaw) Fails() bool {
	return f != NoChecks && f != ChecksChanged && f != LeftOut && f != Blocked
}

// Problem is one thing that stands between a round and a pass.
type Problem struct {
	Kind   Flaw   `json:"kind"`
	Detail string `json:"detail"`
	Hint   string `json:"hint,omitempty"` // for the user, when the cause may lie outside the work
}

// Check is one command that we ran on a commit.
type Check struct {
	Command      string  `json:"command"`
	Passed       bool    `json:"passed"`
	ExitCode     int     `json:"exit_code"`
	Seconds      float64 `json:"duration_seconds"`
	OutputTail   string  `json:"output_tail"`
	LogPath      string  `json:"log_path"`
	PassedOnBase *bool   `json:"passed_on_base"` // nil unless the check failed
}

// Judgement is what we saw for ourselves in a round's work.
type Judgement struct {
	Verdict     Verdict   `json:"verdict,omitempty"`
	Problems    []Problem `json:"problems,omitempty"`
	Checks      []Check   `json:"checks,omitempty"`
	TestsPassed *bool     `json:"tests_passed,omitempty"`
	Report      *Report   `json:"report,omitempty"` // nil unless this round's report is valid
	Repairable  bool      `json:"-"`                // it failed, and the agent could mend that
}
