package reply

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"subagy/internal/job"
)

// Limits that keep a Result small enough for a planner's context.
const (
	maxResponse = 8000
	maxReport   = 32 << 10
	maxFiles    = 500
)

// Result is what `result` prints: schemas/result.json.
type Result struct {
	JobID string    `json:"job_id"`
	Kind  job.Kind  `json:"kind"`
	Title string    `json:"title"`
	Agent string    `json:"agent"`
	State job.State `json:"state"`
	Round int       `json:"round"`

	Verdict     *job.Verdict    `json:"verdict"`
	Evidence    string          `json:"evidence"`
	Problems    []job.Problem   `json:"problems"`
	Failure     *job.Failure    `json:"failure"`
	Checks      []job.Check     `json:"checks"`
	Tests       *job.Tests      `json:"tests"`
	Edits       []job.TestEdit  `json:"test_edits"`
	TestsPassed *bool           `json:"tests_passed"`
	Files       []string        `json:"files_changed_git"`
	FileCount   int             `json:"files_changed_count"` // Files holds the first 500
	DiffStat    string          `json:"diff_stat"`
	Merge       *Merge          `json:"merge"`
	Notes       []string        `json:"notes"`
	Accepted    *job.Acceptance `json:"accepted"`
	Amendments  []job.Amendment `json:"amendments"`
	Criteria    []job.Criterion `json:"criteria"`
	Candidates  []Candidate     `json:"candidates"`
	Lost        *job.Loss       `json:"lost,omitempty"`

	Scope       []string `json:"scope"`
	Acceptance  []string `json:"acceptance"`
	Constraints []string `json:"constraints"`

	AgentStatus  string          `json:"agy_status"`
	Summary      string          `json:"summary"`
	Structured   json.RawMessage `json:"structured_output"`
	ContractOK   bool            `json:"contract_ok"`
	Response     string          `json:"response_text"`
	Review       *job.Review     `json:"review,omitempty"`
	Usage        *job.Usage      `json:"usage"`
	Conversation *string         `json:"conversation_id"`
	Seconds      float64         `json:"duration_seconds"`
	Turns        int             `json:"num_turns"`
	Attempts     int             `json:"attempts"`
	Recovered    bool            `json:"recovered_from_transcript"`
	FalseError   string          `json:"false_error,omitempty"`

	Worktree   *string     `json:"worktree"`
	Branch     *string     `json:"branch"`
	Base       *string     `json:"base_sha"`
	Head       *string     `json:"head_sha"`
	Rounds     []RoundGist `json:"rounds"`
	FinishedAt *time.Time  `json:"finished_at"`
	EventsPath string      `json:"events_path,omitempty"`

	Mode    job.Mode    `json:"-"`
	Trust   job.Trust   `json:"-"` // of the job, if this is its last round
	Moved   bool        `json:"-"` // the branch's tip is no longer Head
	Cleaned bool        `json:"-"`
	Earlier bool        `json:"-"` // the job has had a round since this one
	Report  *job.Report `json:"-"` // Structured, if it is valid
}

// Merge tells how a job's branch stands against the branch it started from.
type Merge struct {
	Clean     bool     `json:"clean"`
	Conflicts []string `json:"conflicts"`
	Behind    int      `json:"behind"`
	Target    string   `json:"target"`
	Merged    bool     `json:"merged"`
}

// RoundGist is a round's line in a Result.
type RoundGist struct {
	Number  int          `json:"number"`
	Cause   job.Cause    `json:"cause"`
	Agent   *string      `json:"agent"` // null if none was called
	State   job.State    `json:"state"`
	Verdict *job.Verdict `json:"verdict"`
	Tokens  *Tokens      `json:"tokens"`
}

// Tokens is Usage in short.
type Tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
	Total  int64 `json:"total"`
}

// tokensOf returns nil when the usage is not known.
func tokensOf(u *job.Usage) *Tokens {
	if u == nil {
		return nil
	}
	return &Tokens{u.Input, u.Output, u.Total}
}

// NewResult describes the last of rounds. Merge is left for the caller.
func NewResult(j *job.Job, spec *job.Spec, rounds []job.Round) *Result {
	last := &rounds[len(rounds)-1]
	answer, judged := &last.Answer, &last.Judgement
	r := &Result{
		JobID: j.ID, Kind: j.Kind, Title: j.Title, Agent: j.Agent, Mode: j.Mode, Trust: j.Trust(), Moved: j.Moved, Cleaned: j.Cleaned, Earlier: last.Number < j.Round,
		Accepted: last.Accepted, Amendments: job.OrEmpty(spec.Amendments), Criteria: []job.Criterion{}, Candidates: []Candidate{},
		State: last.State, Round: last.Number, FinishedAt: job.OrNull(last.FinishedAt),
		Verdict: job.OrNull(judged.Verdict), Problems: job.OrEmpty(judged.Problems), Failure: last.Failure,
		Checks: job.OrEmpty(judged.Checks), Tests: judged.Tests, Edits: job.OrEmpty(judged.Edits), Evidence: judged.Evidence(), TestsPassed: judged.TestsPassed,
		Files: job.OrEmpty(last.Files[:min(len(last.Files), maxFiles)]), FileCount: len(last.Files),
		DiffStat: last.DiffStat, Notes: job.OrEmpty(slices.Concat(judged.Notes, last.Notes)),
		Scope: job.OrEmpty(spec.Plan.Scope), Acceptance: job.OrEmpty(spec.Plan.Acceptance), Constraints: job.OrEmpty(spec.Plan.Constraints),
		AgentStatus: cmp.Or(answer.Status, "UNKNOWN"), Summary: last.Summary(),
		Report: judged.Report, ContractOK: judged.Report != nil || j.Kind.Reviews() && last.Review != nil,
		Response: answer.Text, Review: last.Review, Conversation: job.OrNull(answer.Conversation),
		Seconds: answer.Seconds, Turns: answer.Turns, Attempts: last.Attempts,
		Recovered: answer.Recovered, FalseError: answer.FalseError, Lost: last.Lost,
	}
	if j.Mode != job.ReadOnly { // there the words are the work
		r.Response = job.Clip(r.Response, maxResponse)
	}
	if n := len(answer.Structured); n > 0 && n <= maxReport && answer.Structured[0] == '{' {
		r.Structured = answer.Structured
	}
	if last.Review != nil {
		r.Criteria = job.OrEmpty(last.Review.Criteria)
	}
	if j.Mode == job.InWorktree || j.Mode == job.OfCommit {
		r.Worktree, r.Branch = job.OrNull(j.Work.Worktree), job.OrNull(j.Work.Branch)
		r.Base, r.Head = job.OrNull(cmp.Or(last.Base, j.Work.Base)), job.OrNull(cmp.Or(last.Head, j.Work.Head))
	}
	for i := range rounds {
		round := &rounds[i]
		var agent *string
		if round.Attempts > 0 {
			agent = new(cmp.Or(round.Agent, j.Agent))
		}
		r.Usage = r.Usage.Plus(round.Usage())
		r.Rounds = append(r.Rounds, RoundGist{
			round.Number, round.Cause, agent, round.State, job.OrNull(round.Judgement.Verdict), tokensOf(round.Usage()),
		})
	}
	return r
}
