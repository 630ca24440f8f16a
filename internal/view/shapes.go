package view

import (
	"slices"
	"time"

	"subagy/internal/job"
)

// This file is the JSON of status, list, watch, pending and cancel. Scripts
// rely on its names, down to which commands say "id" and which "job_id".

// gist is what every one of those commands says of a job.
type gist struct {
	Title   string       `json:"title"`
	Kind    job.Kind     `json:"kind"`
	State   job.State    `json:"state"`
	Round   int          `json:"round"`
	Verdict *job.Verdict `json:"verdict"`
	Failure *job.Failure `json:"failure"`
}

// news is what an active job is doing. All of it is null once the job is final.
type news struct {
	Position *int       `json:"queue_position"`
	Phase    *job.Phase `json:"phase"`
	Waiting  *waiting   `json:"waiting"`
	Activity *string    `json:"activity"`
}

type waiting struct {
	Reason job.Phase  `json:"reason"` // slot, after or quota
	Until  *time.Time `json:"until"`
	Jobs   []string   `json:"jobs"`
}

type listShape struct {
	ID string `json:"id"`
	gist
	Elapsed   *float64 `json:"elapsed"`
	Harvested bool     `json:"harvested"`
	Cleaned   bool     `json:"cleaned"`
}

type statusesShape struct {
	listShape
	news
	LastEventAt *time.Time  `json:"last_event_at"`
	Tokens      *job.Tokens `json:"tokens"`
	Summary     *string     `json:"summary"`
}

type statusShape struct {
	statusesShape
	AgentStatus *string `json:"agy_status"`
}

type cancelShape struct {
	JobID string `json:"job_id"`
	gist
}

type pendingShape struct {
	JobID string `json:"job_id"`
	gist
	FinishedAt *time.Time `json:"finished_at"`
	Summary    string     `json:"summary"`
	Project    string     `json:"project,omitempty"`
}

type watchShape struct {
	JobID string `json:"job_id"`
	gist
	news
	Problems    []job.Problem `json:"problems"`
	AgentStatus *string       `json:"agy_status"`
	Summary     string        `json:"summary"`
	ContractOK  bool          `json:"contract_ok"`
	TestsPassed *bool         `json:"tests_passed"`
	Elapsed     *float64      `json:"elapsed_seconds"`
	Tokens      *job.Tokens   `json:"tokens"`
	DiffStat    string        `json:"diff_stat"`
	ResultPath  string        `json:"result_path"`
	EventsPath  string        `json:"events_path"`
	Worktree    *string       `json:"worktree"`
	Branch      *string       `json:"branch"`
}

const maxStatusSummary, maxPendingSummary = 200, 120

// gistOf leaves out what an earlier round left in an active job's progress.
func gistOf(j *job.Job) gist {
	g := gist{Title: j.Title, Kind: j.Kind, State: j.State, Round: j.Round}
	if j.State == job.Done && j.Progress.Verdict != "" {
		g.Verdict = &j.Progress.Verdict
	}
	if !j.State.Active() {
		g.Failure = failureOf(j.Progress.Failure)
	}
	return g
}

func newsOf(j *job.Job) news {
	if !j.State.Active() {
		return news{}
	}
	n := news{Phase: job.OrNull(phaseOf(j))}
	if j.State == job.Running {
		n.Activity = job.OrNull(j.Progress.Activity)
		return n
	}
	n.Position, n.Waiting = job.OrNull(j.Position), &waiting{Reason: phaseOf(j), Jobs: []string{}}
	switch n.Waiting.Reason {
	case job.AwaitingQuota:
		n.Waiting.Until = utc(j.HeldUntil)
	case job.AwaitingJobs:
		n.Waiting.Jobs = awaited(j)
	}
	return n
}

func listOf(j *job.Job, now time.Time) listShape {
	return listShape{j.ID, gistOf(j), seconds(j, now), j.Harvested, j.Cleaned}
}

func statusesOf(j *job.Job, now time.Time) statusesShape {
	return statusesShape{
		listOf(j, now), newsOf(j), utc(j.Progress.LastEventAt), j.Progress.Usage.Tokens(),
		job.OrNull(job.Clip(j.Progress.Summary, maxStatusSummary)),
	}
}

func pendingOf(j *job.Job, withProject bool) pendingShape {
	s := pendingShape{j.ID, gistOf(j), utc(j.FinishedAt), job.Clip(j.Progress.Summary, maxPendingSummary), ""}
	if withProject {
		s.Project = j.Root
	}
	return s
}

func watchOf(w Watched, now time.Time) watchShape {
	j := w.Job
	s := watchShape{
		JobID: j.ID, gist: gistOf(j), news: newsOf(j), Problems: []job.Problem{},
		Elapsed: seconds(j, now), Tokens: j.Progress.Usage.Tokens(),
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

// The shapes that package job defines are printed as they are, with their times in UTC.

func failureOf(f *job.Failure) *job.Failure {
	if f == nil {
		return nil
	}
	shape := *f
	shape.ResetsAt = utc(orZero(f.ResetsAt))
	return &shape
}

func resultOf(r *job.Result) *job.Result {
	shape := *r
	shape.FinishedAt, shape.Failure = utc(orZero(r.FinishedAt)), failureOf(r.Failure)
	return &shape
}

func timingsOf(rounds []job.RoundTiming) []job.RoundTiming {
	shape := []job.RoundTiming{}
	for _, r := range rounds {
		r.FinishedAt, r.Models = r.FinishedAt.UTC(), job.OrEmpty(r.Models)
		shape = append(shape, r)
	}
	return shape
}

func quotaOf(q *job.Quota) job.Quota {
	shape := *q
	shape.Groups = []job.QuotaGroup{}
	for _, group := range q.Groups {
		group.Buckets = job.OrEmpty(slices.Clone(group.Buckets))
		for i, b := range group.Buckets {
			group.Buckets[i].ResetTime = utc(orZero(b.ResetTime))
		}
		shape.Groups = append(shape.Groups, group)
	}
	return shape
}

func utc(t time.Time) *time.Time { return job.OrNull(t.UTC()) }
