// Package job holds the plain types that every other package shares: a job
// and its rounds, as they are stored. It imports none of them.
package job

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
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
	KindVerify      Kind = "verify" // judges a commit, with no agent
)

// Kinds lists every kind.
var Kinds = []Kind{KindRun, KindAsk, KindReview, KindAdversarial, KindRescue, KindVerify}

// Reviews reports whether the agent answers with findings.
func (k Kind) Reviews() bool { return k == KindReview || k == KindAdversarial }

// Mode says where a job's agent works.
type Mode string

// The places an agent can work.
const (
	InWorktree Mode = "worktree"  // its own worktree and branch
	InPlace    Mode = "in_place"  // the user's folder
	ReadOnly   Mode = "read_only" // it may look but not write
	OfCommit   Mode = "commit"    // there is no agent, and only a commit to judge
)

// Phase is what an active job is doing or waiting for.
type Phase string

// The first three belong to a queued job, the rest to a running one.
const (
	AwaitingSlot   Phase = "slot"
	AwaitingJobs   Phase = "after"
	AwaitingQuota  Phase = "quota"
	Preparing      Phase = "setup"
	Working        Phase = "agent"
	AwaitingChecks Phase = "turn" // behind another job's checks
	Checking       Phase = "checks"
	Reviewing      Phase = "review"
	Competing      Phase = "candidates" // they are at work, each in a slot of its own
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
	Parent  string // the job that this one is a candidate of, or ""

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
	Moved      bool // its branch is no longer at the commit that was judged; worked out on reading
	Landed     bool // another branch has its work; worked out for `list` alone

	Work     Work
	Progress Progress
}

// Work is what a job carries from one round to the next.
type Work struct {
	Worktree  string   `json:"worktree,omitempty"`
	Branch    string   `json:"branch,omitempty"`
	Target    string   `json:"target,omitempty"` // full ref that the job started from
	Base      string   `json:"base,omitempty"`   // the job's changes are Base..Head
	Head      string   `json:"head,omitempty"`
	After     []Needed `json:"after,omitempty"`
	Merging   string   `json:"merging,omitempty"`    // second parent of the next commit
	Conflicts []string `json:"conflicts,omitempty"`  // files that a merge left markers in
	OtherSide []string `json:"other_side,omitempty"` // the messages of the commits that they conflict with
	Conversation
	Thread     string `json:"thread,omitempty"`     // the Codex thread to wake at the end
	Foreground bool   `json:"foreground,omitempty"` // someone waits for the current round, so its end is not announced
	Resumed    bool   `json:"resumed,omitempty"`    // the current round began because a prerequisite went on
	Amendable  bool   `json:"amendable,omitempty"`  // its supervisor heeds amendments, as those of version 0.2 do not

	Candidates []string  `json:"candidates,omitempty"` // the jobs that try the plan for this one; best first, once one has won
	Number     int       `json:"number,omitempty"`     // of a candidate, from 1
	Winner     string    `json:"winner,omitempty"`
	Landings   []Landing `json:"landings,omitempty"`
	Size       int64     `json:"size,omitempty"`       // bytes in its worktree when it last ended
	WasLanded  bool      `json:"was_landed,omitempty"` // when its branch was deleted
}

// Conversation is what is known of the talk with one agent.
type Conversation struct {
	ID      string `json:"conversation,omitempty"`
	Briefed bool   `json:"briefed,omitempty"` // it is known to hold the task as that now stands
	Spent   Usage  `json:"spent,omitzero"`    // tokens used in it so far
	Memo    string `json:"memo,omitempty"`    // the adapter's own note on it
}

// Landing is a commit that `land` made of a job's work.
type Landing struct {
	Head   string `json:"head"` // the job's commit that it stands for
	Commit string `json:"commit"`
	Tip    string `json:"tip"` // the last commit of the same call
}

// Undecided reports whether the job has candidates, none of which has won yet.
func (w *Work) Undecided() bool { return len(w.Candidates) > 0 && w.Winner == "" }

// AwaitsJobs reports whether the job needs others to end before it has anything to start from.
func (w *Work) AwaitsJobs() bool { return w.Undecided() || len(w.After) > 0 && w.Base == "" }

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
	Accepted    bool      `json:"accepted,omitempty"`
	Behind      string    `json:"behind,omitempty"` // the job whose checks this one waits for
	Failure     *Failure  `json:"failure,omitempty"`
}

// Tick is a check of the current round that has finished.
type Tick struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
}

// Outcome is a final job's state in a few words, none of them the agent's.
func (j *Job) Outcome() string {
	switch progress := &j.Progress; {
	case progress.Failure != nil:
		return fmt.Sprintf("%s (%s)", j.State, progress.Failure.Reason)
	case slices.Contains(progress.Problems, Blocked):
		return fmt.Sprintf("%s (%s, %s)", j.State, progress.Verdict, Blocked)
	case progress.Verdict != "":
		return fmt.Sprintf("%s (%s)", j.State, progress.Verdict)
	}
	return string(j.State)
}

// SetVerdict makes the progress tell how the round, the job's last, was judged.
func (p *Progress) SetVerdict(r *Round) {
	p.Verdict, p.Problems, p.Accepted = r.Judgement.Verdict, r.Judgement.Flaws(), r.Accepted != nil
}

// Phase is an active job's phase, which its progress may not have caught up with.
func (j *Job) Phase() Phase {
	phase := j.Progress.Phase
	waits := phase == AwaitingSlot || phase == AwaitingJobs || phase == AwaitingQuota
	switch {
	case j.State == Running && j.Work.Undecided():
		return Competing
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
	if j.Work.Undecided() {
		return j.Work.Candidates
	}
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

// ByDispatch orders jobs as they were asked for.
func ByDispatch(a, b *Job) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.ID, b.ID))
}
