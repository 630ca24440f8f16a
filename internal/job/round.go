package job

import (
	"encoding/json"
	"time"
)

// Cause is why a round was started.
type Cause string

// The causes of a round. A retry is feedback with no message.
const (
	CausePlan       Cause = "plan"
	CauseRepair     Cause = "repair"
	CauseFeedback   Cause = "feedback"
	CauseSync       Cause = "sync"
	CauseAmend      Cause = "amend"
	CauseVerify     Cause = "verify"
	CauseEscalation Cause = "escalation"
)

// Round is the record of one turn of work, judged once. It may have taken
// several attempts of the agent.
type Round struct {
	Number   int    `json:"number"`
	Cause    Cause  `json:"cause"`
	Message  string `json:"message,omitempty"` // the feedback that started it
	Goal     string `json:"goal,omitempty"`    // in a line, for a round that we started
	State    State  `json:"state"`
	Revision int    `json:"revision,omitempty"` // of the task that it worked on; see Spec.Revision

	QueuedAt   time.Time `json:"queued_at"`
	FinishedAt time.Time `json:"finished_at,omitzero"`

	Worker
	Answer   Answer   `json:"answer"`
	Attempts int      `json:"attempts"`           // stored as each starts
	Answered bool     `json:"answered,omitempty"` // the agent finished its turn
	Failure  *Failure `json:"failure,omitempty"`
	Notes    []string `json:"notes,omitempty"` // things worth knowing that are not problems

	Start    string   `json:"start,omitempty"` // the job's head when the round began, edits by hand included
	Base     string   `json:"base,omitempty"`
	Head     string   `json:"head,omitempty"`
	Files    []string `json:"files,omitempty"`
	DiffStat string   `json:"diff_stat,omitempty"`
	Carries  []Needed `json:"carries,omitempty"` // other jobs' commits that Head has
	ByHand   []Span   `json:"by_hand,omitempty"` // what a person changed while the round was held
	Lost     *Loss    `json:"lost,omitempty"`

	Judgement  Judgement   `json:"judgement"`
	Review     *Review     `json:"review,omitempty"`
	Accepted   *Acceptance `json:"accepted,omitempty"`
	OtherUsage *Usage      `json:"other_usage,omitempty"` // by a reviewer, and by candidates that lost
	Timing     Timing      `json:"timing"`
}

// Usage is all the tokens that the round cost.
func (r *Round) Usage() *Usage { return r.Answer.Usage.Plus(r.OtherUsage) }

// Loss is the uncommitted work of the user's that a job in place has undone.
type Loss struct {
	Paths   []string `json:"paths"`
	Restore string   `json:"restore"` // a shell command that brings it back
}

// Answer is what the agent said in a round. None of it is checked fact.
type Answer struct {
	Status       string          `json:"status,omitempty"` // the agent's own word for how it ended
	Text         string          `json:"text,omitempty"`
	Structured   json.RawMessage `json:"structured,omitempty"` // this round's, valid or not
	Conversation string          `json:"conversation,omitempty"`
	Usage        *Usage          `json:"usage,omitempty"`  // this round's alone
	Models       []string        `json:"models,omitempty"` // more than one means a fallback
	Turns        int             `json:"turns,omitempty"`
	Seconds      float64         `json:"seconds,omitempty"`
	Recovered    bool            `json:"recovered,omitempty"`   // Text came from the transcript
	FalseError   string          `json:"false_error,omitempty"` // an error that was not a failure
}

// Report is the agent's account of its work: schemas/report.json.
type Report struct {
	Summary       string   `json:"summary"`
	FilesChanged  []string `json:"files_changed"`
	TestsPassed   bool     `json:"tests_passed"`
	TestsRan      []string `json:"tests_ran,omitempty"`
	AcceptanceMet []string `json:"acceptance_met,omitempty"`
	Blockers      []string `json:"blockers,omitempty"`
	Followups     []string `json:"followups,omitempty"`
	Decisions     []string `json:"decisions,omitempty"`
	Risks         []string `json:"risks,omitempty"`
}

// Usage counts tokens. Output includes thinking; cache reads are extra.
type Usage struct {
	Input     int64 `json:"input_tokens"`
	Output    int64 `json:"output_tokens"`
	Thinking  int64 `json:"thinking_tokens"`
	CacheRead int64 `json:"cache_read_tokens"`
	Total     int64 `json:"total_tokens"`
}

// Plus adds two counts, either of which may be nil for "not known".
func (u *Usage) Plus(v *Usage) *Usage {
	if u == nil {
		return v
	}
	if v == nil {
		return u
	}
	return &Usage{u.Input + v.Input, u.Output + v.Output, u.Thinking + v.Thinking, u.CacheRead + v.CacheRead, u.Total + v.Total}
}

// Minus takes an earlier count, which may be nil, from a later one.
func (u *Usage) Minus(v *Usage) *Usage {
	if u == nil || v == nil {
		return u
	}
	return u.Plus(&Usage{-v.Input, -v.Output, -v.Thinking, -v.CacheRead, -v.Total})
}

// Reason is why a round ended without a judgement.
type Reason string

// The reasons for a failure.
const (
	NotInstalled Reason = "not_installed"
	Auth         Reason = "auth"
	QuotaSpent   Reason = "quota"
	RateLimit    Reason = "rate_limit"
	Network      Reason = "network"
	BadModel     Reason = "bad_model"
	Denied       Reason = "denied"
	Timeout      Reason = "timeout"
	QueueTimeout Reason = "queue_timeout"
	NoResult     Reason = "no_result"
	SetupFailed  Reason = "setup"
	Dependency   Reason = "dependency"
	Crashed      Reason = "crashed"
	AgentFailed  Reason = "agent"
)

// Failure says why a round ended badly and what the user can do about it.
type Failure struct {
	Reason   Reason     `json:"reason"`
	Message  string     `json:"message"`
	Hint     string     `json:"hint"`
	ResetsAt *time.Time `json:"resets_at"`
	Cause    string     `json:"cause,omitempty"` // of a dependency: the first job up the chain that cannot be built on
}

func (f *Failure) Error() string { return f.Message }

// maxSummary is the most characters of an agent's words that stand in for a summary.
const maxSummary = 500

// Summary is the agent's own summary of the round, or else the start of its words.
func (r *Round) Summary() string {
	switch {
	case r.Judgement.Report != nil:
		return Clip(r.Judgement.Report.Summary, 4*maxSummary)
	case r.Review != nil:
		return Clip(r.Review.Summary, 4*maxSummary)
	}
	return Clip(r.Answer.Text, maxSummary)
}

// Span is the commits before and after some changes.
type Span struct {
	From string `json:"from"`
	To   string `json:"to"`
}
