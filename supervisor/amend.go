package supervisor

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/reply"
)

// Amendment is a change to a job's plan. What it leaves unset stays as it is.
type Amendment struct {
	Plan          *job.Plan
	Scope, Checks []string
	ChangesTests  []string
	Proof         Proof
	Caller
}

// Amend changes what a job is asked, and reads the repository's settings again.
// An active job goes on under the new plan. A finished one is judged again, and
// its agent is called only if the task itself has changed.
func (s *Service) Amend(ctx context.Context, j *job.Job, a Amendment) (reply.Receipt, error) {
	if err := errors.Join(byPerson("amend"), s.canStart()); err != nil {
		return reply.Receipt{}, err
	}
	receipt, err := s.amend(ctx, j.ID, a)
	if err == nil && receipt.State.Active() {
		receipt.Resumed = s.resumeDependents(ctx, j.ID, a.Caller, &receipt.Warnings)
	}
	return receipt, err
}

func (s *Service) amend(ctx context.Context, id string, a Amendment) (receipt reply.Receipt, err error) {
	if err := s.tracker.RecoverIfDead(ctx, id); err != nil {
		return receipt, err
	}
	err = s.tracker.Guarded(id, func(j *job.Job) error {
		spec, err := s.amended(j, a)
		if err != nil {
			return err
		}
		if j.Work.Undecided() {
			for _, candidate := range j.Work.Candidates {
				if _, err := s.amend(ctx, candidate, a); err != nil {
					return err
				}
			}
		}
		change := spec.Amendments[len(spec.Amendments)-1]
		j.Title = spec.Plan.Title
		if j.State.Active() || j.State != job.Done && j.Work.Head == j.Work.Base { // it has no work to judge
			if receipt = s.receipt(j, nil); !j.State.Active() {
				receipt.Warnings = append(receipt.Warnings, howToStart(j))
			}
			receipt.State, err = j.State, s.store.Amend(j, spec)
		} else {
			j.Work.Briefed = false // whenever the agent is next called, it gets the whole plan
			receipt, err = s.reopen(ctx, j, Followup{Cause: job.CauseAmend, Caller: a.Caller, spec: spec})
		}
		receipt.Amended = change.Changed
		return err
	})
	return receipt, err
}

// howToStart tells what becomes of an amended job that had stopped before it did anything.
func howToStart(j *job.Job) string {
	if f := j.Progress.Failure; f != nil && f.Cause != "" {
		return "The job has stopped for job " + f.Cause + ", and starts on the new plan once that one goes on."
	}
	return "The job has stopped with no work to judge. To start it on the new plan: sub-agy retry " + j.ID
}

// amended returns the job's spec with the amendment made and noted.
func (s *Service) amended(j *job.Job, a Amendment) (*job.Spec, error) {
	if j.Mode == job.ReadOnly {
		return nil, job.Errorf(job.ExitUsage, "job %s only reads, so it has no plan to amend", j.ID).Hintf("Follow it up: sub-agy feedback %s MESSAGE", j.ID)
	}
	if j.State.Active() && !j.Work.Amendable {
		return nil, job.Errorf(job.ExitFailure, "job %s runs under an earlier version, which cannot take a new plan", j.ID).Hintf("Amend it once it has ended: sub-agy watch %s", j.ID)
	}
	spec, err := s.store.Spec(j.ID)
	if err != nil {
		return nil, err
	}
	next := *spec
	if a.Plan != nil {
		if next.Plan, err = replacePlan(spec.Plan, *a.Plan); err != nil {
			return nil, err
		}
	}
	for field, list := range map[*[]string][]string{&next.Plan.Scope: a.Scope, &next.Plan.Checks: a.Checks, &next.Plan.ChangesTests: a.ChangesTests} {
		if len(list) > 0 {
			*field = list
		}
	}
	a.Proof.apply(&next.Plan)
	if err := checkPatterns(j, next.Plan); err != nil {
		return nil, err
	}
	if j.Root != j.Project || spec.Plain { // a bare repository has no such file
		repo, err := config.LoadRepo(j.Root)
		if err != nil {
			return nil, err
		}
		next.RepoChecks = repo.Checks
		repo.Apply(&next)
	}
	if next.Plan.Reviewer != spec.Plan.Reviewer {
		if next.Reviewer = (job.Worker{}); !isNone(next.Plan.Reviewer) {
			next.Reviewer = job.ParseWorker(next.Plan.Reviewer)
			if _, err := agent.Find(next.Reviewer.Agent, s.tracker.Settings()); err != nil {
				return nil, err
			}
		}
	}
	change := compareSpecs(spec, &next)
	change.At, change.NewTask = time.Now().UTC(), change.NewTask && j.Kind != job.KindVerify
	next.Amendments = append(slices.Clip(next.Amendments), change)
	return &next, nil
}

// replacePlan returns the new plan, unless it changes what was settled at the job's dispatch.
func replacePlan(old, next job.Plan) (job.Plan, error) {
	for key, values := range map[string][2]string{
		"agent": {old.Agent, next.Agent}, "model": {old.Model, next.Model}, "effort": {old.Effort, next.Effort}, "timeout": {old.Timeout, next.Timeout},
		"best_of": {strconv.Itoa(old.BestOf), strconv.Itoa(next.BestOf)}, "escalate": {strings.Join(old.Escalate, ","), strings.Join(next.Escalate, ",")},
	} {
		if values[0] != values[1] && values[1] != "" && values[1] != "0" {
			return old, job.Errorf(job.ExitUsage, "amend cannot change a job's %s", key).
				Hintf("Leave that key as it was. `retry` and `feedback` take --model, --effort and --timeout.")
		}
	}
	if slices.ContainsFunc(slices.Concat(next.After, next.DependsOn), func(name string) bool { return !slices.Contains(slices.Concat(old.After, old.DependsOn), name) }) {
		return old, job.Errorf(job.ExitUsage, "amend cannot change what a job builds on").Hintf("Leave `after` as it was, or start a new job.")
	}
	next.After, next.DependsOn = old.After, old.DependsOn
	next.Agent, next.Model, next.Effort, next.Timeout, next.BestOf, next.Escalate = old.Agent, old.Model, old.Effort, old.Timeout, old.BestOf, old.Escalate
	return next, nil
}

// compareSpecs names what differs, and tells whether the agent has to act on any of it.
func compareSpecs(old, next *job.Spec) job.Amendment {
	change := job.Amendment{Changed: []string{}}
	words := strings.Fields // a task that was only wrapped or indented anew is the same task
	a, b := &old.Plan, &next.Plan
	for _, part := range []struct {
		name       string
		same, task bool
	}{
		{"task", slices.Equal(words(a.Body), words(b.Body)), true},
		{"acceptance", slices.Equal(a.Acceptance, b.Acceptance), true},
		{"constraints", slices.Equal(a.Constraints, b.Constraints), true},
		{"context", a.Context == b.Context, false},
		{"title", a.Title == b.Title, false},
		{"scope", slices.Equal(a.Scope, b.Scope), false},
		{"checks", slices.Equal(a.Checks, b.Checks), false},
		{"proof", slices.Equal(a.Proof, b.Proof) && a.ProofWaived == b.ProofWaived, false},
		{"changes_tests", slices.Equal(a.ChangesTests, b.ChangesTests), false},
		{"reviewer", old.Reviewer == next.Reviewer, false},
		{config.RepoFile, slices.Equal(old.RepoChecks, next.RepoChecks) && slices.Equal(old.Setup, next.Setup), false},
	} {
		if !part.same {
			change.Changed, change.NewTask = append(change.Changed, part.name), change.NewTask || part.task
		}
	}
	return change
}
