package reply

import (
	"strings"
	"time"

	"subagy/internal/job"
)

// gist is what status, list, watch, pending and cancel all say of a job.
type gist struct {
	JobID    string       `json:"job_id"`
	Title    string       `json:"title"`
	Kind     job.Kind     `json:"kind"`
	State    job.State    `json:"state"`
	Round    int          `json:"round"`
	Verdict  *job.Verdict `json:"verdict"`
	Failure  *job.Failure `json:"failure"`
	Accepted bool         `json:"accepted"`
}

// news is what an active job is doing. All of it is null once the job is final.
type news struct {
	Position *int       `json:"queue_position"`
	Phase    *job.Phase `json:"phase"`
	Waiting  *waiting   `json:"waiting"`
	Activity *string    `json:"activity"`
}

type waiting struct {
	Reason job.Phase  `json:"reason"` // slot, after, quota, turn or candidates
	Until  *time.Time `json:"until"`
	Jobs   []string   `json:"jobs"`
}

// listed is what `list` and `status` share.
type listed struct {
	ID string `json:"id"`
	gist
	Elapsed   *float64 `json:"elapsed"`
	Harvested bool     `json:"harvested"`
	Cleaned   bool     `json:"cleaned"`
}

// ListEntry is a job as `list` prints it.
type ListEntry struct {
	listed
	Landed bool `json:"landed"` // another branch has its work
}

// NewListEntry describes the job.
func NewListEntry(j *job.Job, now time.Time) ListEntry { return ListEntry{newListed(j, now), j.Landed} }

// Status is a job as `status` prints it among others.
type Status struct {
	listed
	news
	LastEventAt *time.Time `json:"last_event_at"`
	Tokens      *Tokens    `json:"tokens"`
	Summary     *string    `json:"summary"`
	Worktree    *string    `json:"worktree"`
}

// OneStatus is what `status ID` prints.
type OneStatus struct {
	Status
	AgentStatus *string `json:"agy_status"`
}

// Cancelled is a job as `cancel` prints it.
type Cancelled struct {
	gist
}

// Pending is a job as `pending` prints it.
type Pending struct {
	gist
	FinishedAt *time.Time `json:"finished_at"`
	Summary    string     `json:"summary"`
	Project    string     `json:"project,omitempty"`
}

// Watch is a job as `watch` prints it.
type Watch struct {
	gist
	news
	Problems    []job.Problem `json:"problems"`
	AgentStatus *string       `json:"agy_status"`
	Summary     string        `json:"summary"`
	ContractOK  bool          `json:"contract_ok"`
	TestsPassed *bool         `json:"tests_passed"`
	Elapsed     *float64      `json:"elapsed_seconds"`
	Tokens      *Tokens       `json:"tokens"`
	DiffStat    string        `json:"diff_stat"`
	ResultPath  string        `json:"result_path"`
	EventsPath  string        `json:"events_path"`
	Worktree    *string       `json:"worktree"`
	Branch      *string       `json:"branch"`
}

const maxStatusSummary, maxPendingSummary = 200, 120

// gistOf leaves out what an earlier round left in an active job's progress.
func gistOf(j *job.Job) gist {
	g := gist{JobID: j.ID, Title: j.Title, Kind: j.Kind, State: j.State, Round: j.Round}
	if j.State == job.Done && j.Progress.Verdict != "" {
		g.Verdict, g.Accepted = &j.Progress.Verdict, j.Progress.Accepted
	}
	if !j.State.Active() {
		g.Failure = FailureOf(j.Progress.Failure)
	}
	return g
}

func newsOf(j *job.Job) news {
	if !j.State.Active() {
		return news{}
	}
	n := news{Phase: job.OrNull(j.Phase())}
	if j.State == job.Running {
		if n.Activity = job.OrNull(j.Progress.Activity); j.Phase() == job.AwaitingChecks {
			n.Waiting = &waiting{Reason: job.AwaitingChecks, Jobs: job.OrEmpty(strings.Fields(j.Progress.Behind))}
		} else if j.Phase() == job.Competing {
			n.Waiting = &waiting{Reason: job.Competing, Jobs: j.Awaited()}
		}
		return n
	}
	n.Position, n.Waiting = job.OrNull(j.Position), &waiting{Reason: j.Phase(), Jobs: []string{}}
	switch n.Waiting.Reason {
	case job.AwaitingQuota:
		n.Waiting.Until = utc(j.HeldUntil)
	case job.AwaitingJobs:
		n.Waiting.Jobs = j.Awaited()
	}
	return n
}

func newListed(j *job.Job, now time.Time) listed {
	return listed{j.ID, gistOf(j), seconds(j, now), j.Harvested, j.Cleaned}
}

// NewStatus describes the job.
func NewStatus(j *job.Job, now time.Time) Status {
	return Status{
		newListed(j, now), newsOf(j), utc(j.Progress.LastEventAt), tokensOf(j.Progress.Usage),
		job.OrNull(job.Clip(j.Progress.Summary, maxStatusSummary)), job.OrNull(j.Work.Worktree),
	}
}

// NewPending describes the job.
func NewPending(j *job.Job, withProject bool) Pending {
	s := Pending{gistOf(j), utc(j.FinishedAt), job.Clip(j.Progress.Summary, maxPendingSummary), ""}
	if withProject {
		s.Project = j.Root
	}
	return s
}

// NewWatch describes the job.
func NewWatch(w Watched, now time.Time) Watch {
	j := w.Job
	s := Watch{
		gist: gistOf(j), news: newsOf(j), Problems: []job.Problem{},
		Elapsed: seconds(j, now), Tokens: tokensOf(j.Progress.Usage),
		ResultPath: w.ResultPath, EventsPath: w.EventsPath,
	}
	if j.Mode == job.InWorktree {
		s.Worktree, s.Branch = job.OrNull(j.Work.Worktree), job.OrNull(j.Work.Branch)
	}
	if r := w.Round; r != nil {
		s.Problems, s.TestsPassed = job.OrEmpty(r.Judgement.Problems), r.Judgement.TestsPassed
		s.AgentStatus, s.Summary, s.DiffStat = job.OrNull(r.Answer.Status), r.Summary(), r.DiffStat
		s.ContractOK = r.Judgement.Report != nil || r.Review != nil
	}
	return s
}

func seconds(j *job.Job, now time.Time) *float64 {
	d, started := j.Elapsed(now)
	if !started {
		return nil
	}
	return new(float64(max(d.Milliseconds(), 0)) / 1000)
}

// FailureOf gives a failure its time in UTC.
func FailureOf(f *job.Failure) *job.Failure {
	if f == nil || f.ResetsAt == nil {
		return f
	}
	shape := *f
	shape.ResetsAt = utc(*f.ResetsAt)
	return &shape
}

func utc(t time.Time) *time.Time { return job.OrNull(t.UTC()) }

// Watched is a job as `watch` leaves it.
type Watched struct {
	Job                    *job.Job
	Round                  *job.Round // nil until the current round is final
	ResultPath, EventsPath string
}

// NewOneStatus describes the job.
func NewOneStatus(j *job.Job, now time.Time) OneStatus {
	return OneStatus{NewStatus(j, now), job.OrNull(j.Progress.AgentStatus)}
}

// NewCancelled describes the job.
func NewCancelled(j *job.Job) Cancelled { return Cancelled{gistOf(j)} }
