// Package job holds the plain types that every other package shares: a job
// and its rounds, as they are stored. It imports none of them.
package job

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// State tells how far a job's run has come. Verdict tells what its work is worth.
type State string

// A job is active while queued or running. Feedback takes it from any final
// state back to queued.
const (
	Queued      State = "queued"
	Running     State = "running"
	Done        State = "done"
	Errored     State = "error"
	Cancelled   State = "cancelled"
	Interrupted State = "interrupted" // its supervisor died
	Missing     State = "missing"     // purged while being watched; never stored
)

// States lists every state that can be stored.
var States = []State{Queued, Running, Done, Errored, Cancelled, Interrupted}

// Active reports whether a supervisor should be working on the job.
func (s State) Active() bool { return s == Queued || s == Running }

// Kind is the command that made a job.
type Kind string

// The kinds of job. All of them travel the same path.
const (
	KindRun         Kind = "run"
	KindAsk         Kind = "ask"
	KindReview      Kind = "review"
	KindAdversarial Kind = "adversarial-review"
	KindRescue      Kind = "rescue"
)

// Kinds lists every kind.
var Kinds = []Kind{KindRun, KindAsk, KindReview, KindAdversarial, KindRescue}

// Reviews reports whether the agent answers with findings.
func (k Kind) Reviews() bool { return k == KindReview || k == KindAdversarial }

// Mode says where a job's agent works.
type Mode string

// The places an agent can work.
const (
	InWorktree Mode = "worktree"  // its own worktree and branch
	InPlace    Mode = "in_place"  // the user's folder
	ReadOnly   Mode = "read_only" // it may look but not write
)

// Phase is what an active job is doing or waiting for.
type Phase string

// The first three belong to a queued job, the rest to a running one.
const (
	AwaitingSlot  Phase = "slot"
	AwaitingJobs  Phase = "after"
	AwaitingQuota Phase = "quota"
	Preparing     Phase = "setup"
	Working       Phase = "agent"
	Checking      Phase = "checks"
)

// Job is one row of the store: where a job stands now. What it was asked is
// its Spec, and what came of it is in its Rounds.
type Job struct {
	ID    string
	Kind  Kind
	Mode  Mode
	Title string
	Agent string
	State State
	Round int

	Project string // the repository's common git folder, or a plain folder
	Root    string // top of the checkout that the job was dispatched from
	Dir     string // folder that it was dispatched from, at or under Root
	Session string // host session that owns it, or ""

	Owner           string    // names the lock and process mark of its supervisor
	Place           string    // names its locks in the queue
	Ticket          int64     // order in the line; 0 if it has not joined
	Quota           string    // jobs with the same value draw on the same quota
	HeldUntil       time.Time // when that quota resets, while the job is held
	CancelRequested bool
	Position        int // from 1 while it waits in line; worked out on reading

	CreatedAt  time.Time
	StartedAt  time.Time
	FinishedAt time.Time
	Harvested  bool
	Cleaned    bool

	Work     Work
	Progress Progress
}

// Work is what a job carries from one round to the next.
type Work struct {
	Worktree     string   `json:"worktree,omitempty"`
	Branch       string   `json:"branch,omitempty"`
	Target       string   `json:"target,omitempty"` // full ref that the job started from
	Base         string   `json:"base,omitempty"`   // the job's changes are Base..Head
	Head         string   `json:"head,omitempty"`
	After        []Needed `json:"after,omitempty"`
	Merging      string   `json:"merging,omitempty"`   // second parent of the next commit
	Conflicts    []string `json:"conflicts,omitempty"` // files that a merge left markers in
	Conversation string   `json:"conversation,omitempty"`
	Briefed      bool     `json:"briefed,omitempty"` // Conversation is known to hold the task
	Thread       string   `json:"thread,omitempty"`  // the Codex thread to wake at the end
	Spent        Usage    `json:"spent,omitzero"`    // tokens used in Conversation so far
	Memo         string   `json:"memo,omitempty"`    // the adapter's own note on Conversation
}

// Needed is a job that another builds on.
type Needed struct {
	ID   string `json:"id"`
	Head string `json:"head,omitempty"` // the commit taken from it; "" until it is taken
}

// Progress is the latest news of a job: live while it is active, and the gist
// of its last round once it is final.
type Progress struct {
	Phase       Phase     `json:"phase,omitempty"`
	Activity    string    `json:"activity,omitempty"` // the tool or check now running
	LastEventAt time.Time `json:"last_event_at,omitzero"`
	Summary     string    `json:"summary,omitempty"` // the agent's latest words, cut short
	AgentStatus string    `json:"agent_status,omitempty"`
	Usage       *Usage    `json:"usage,omitempty"` // over all rounds
	Checks      []Tick    `json:"checks,omitempty"`
	Verdict     Verdict   `json:"verdict,omitempty"`
	Problems    []Flaw    `json:"problems,omitempty"`
	Failure     *Failure  `json:"failure,omitempty"`
}

// Tick is a check of the current round that has finished.
type Tick struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
}

// Good reports whether the job is done, did not fail, and is not blocked.
func (j *Job) Good() bool {
	for _, flaw := range j.Progress.Problems {
		if flaw == Blocked {
			return false
		}
	}
	return j.State == Done && j.Progress.Verdict != Fail
}

// Phase is an active job's phase, which its progress may not have caught up with.
func (j *Job) Phase() Phase {
	phase := j.Progress.Phase
	waits := phase == AwaitingSlot || phase == AwaitingJobs || phase == AwaitingQuota
	switch {
	case j.State == Queued && !waits:
		return AwaitingSlot
	case j.State == Running && (waits || phase == ""):
		return Preparing
	}
	return phase
}

// Awaited lists the jobs whose work j has yet to take.
func (j *Job) Awaited() []string {
	ids := []string{}
	for _, needed := range j.Work.After {
		if needed.Head == "" {
			ids = append(ids, needed.ID)
		}
	}
	return ids
}

// Elapsed is the time since the job last got going, and false if it has not.
func (j *Job) Elapsed(now time.Time) (time.Duration, bool) {
	if j.StartedAt.IsZero() {
		return 0, false
	}
	if !j.FinishedAt.IsZero() {
		now = j.FinishedAt
	}
	return now.Sub(j.StartedAt), true
}

// Prefix is Dir relative to Root: "" at the top, else like "svc/api".
func (j *Job) Prefix() string {
	return strings.Trim(filepath.ToSlash(strings.TrimPrefix(j.Dir, j.Root)), "/")
}

var idsMade atomic.Uint64

// NewID returns an id of the form j-YYYYMMDD-HHMMSS-xxxx. Random endings would
// collide in a burst of dispatches. These differ within a second for nearby
// process ids and for the 257 that a process may need, and are then shuffled.
func NewID(now time.Time) string {
	const endings, perProcess, shuffle = 36 * 36 * 36 * 36, 257, 1_038_061 // the last shares no factor with the first
	n := (uint64(now.Unix())*104_729 + uint64(os.Getpid())*perProcess + idsMade.Add(1)) % endings
	return now.UTC().Format("j-20060102-150405-") + strconv.FormatUint(endings+n*shuffle%endings, 36)[1:]
}

var idPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^j-\d{8}-\d{6}-[a-z0-9]{4}$`) })

// IsID reports whether s is a whole id.
func IsID(s string) bool { return idPattern().MatchString(s) }

// BranchPrefix starts the name of every job's branch.
const BranchPrefix = "agy/"
