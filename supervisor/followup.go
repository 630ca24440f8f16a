package supervisor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/internal/store"
	"subagy/supervisor/run"
)

// Followup asks for another round of a finished job.
type Followup struct {
	Cause   job.Cause // feedback, sync, amend or verify
	Message string    // for feedback; "" retries
	Onto    string    // for a sync: the full name of the branch to follow from now on
	Caller

	// These replace the job's own from now on, when set.
	Model, Effort string
	Timeout       *time.Duration

	spec    *job.Spec // for an amend
	resumed bool      // it is for a prerequisite's sake
}

// alreadyMet reports whether this is a retry of a job that has gone back in line by itself.
func (f Followup) alreadyMet(j *job.Job) bool {
	return j.State.Active() && j.Work.Resumed && f.Cause == job.CauseFeedback && f.Message == ""
}

// Continue queues another round of each job, prerequisites first, and then of
// the jobs that had stopped for them. It returns a receipt for each of jobs. If
// one of them cannot go on, none does.
func (s *Service) Continue(ctx context.Context, jobs []*job.Job, f Followup) ([]reply.Receipt, error) {
	if err := s.canStart(); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		if err := s.canContinue(ctx, j, f); err != nil && !f.alreadyMet(j) {
			return nil, err
		}
	}
	receipts := make([]reply.Receipt, len(jobs))
	for _, j := range slices.SortedFunc(slices.Values(jobs), job.ByDispatch) {
		receipt, err := s.follow(ctx, j.ID, f)
		if err != nil {
			return nil, err
		}
		receipts[slices.Index(jobs, j)] = receipt
	}
	for i, j := range jobs {
		receipts[i].Resumed = s.resumeDependents(ctx, j.ID, f.Caller, &receipts[i].Warnings)
	}
	return receipts, nil
}

// follow reopens the job with this id, under its guard.
func (s *Service) follow(ctx context.Context, id string, f Followup) (receipt reply.Receipt, err error) {
	if err := s.tracker.RecoverIfDead(ctx, id); err != nil {
		return receipt, err
	}
	err = s.tracker.Guarded(id, func(j *job.Job) (err error) {
		receipt, err = s.reopen(ctx, j, f)
		return err
	})
	if errors.Is(err, store.ErrNoJob) {
		err = job.Errorf(job.ExitNoJob, "job %s not found", id).Hintf("It has just been purged.")
	}
	return receipt, err
}

// reopen queues the round and starts its supervisor. The caller holds the job's guard.
func (s *Service) reopen(ctx context.Context, j *job.Job, f Followup) (reply.Receipt, error) {
	if f.alreadyMet(j) {
		return s.receipt(j, nil), nil
	}
	if err := s.canContinue(ctx, j, f); err != nil {
		return reply.Receipt{}, err
	}
	spec, err := s.nextSpec(j, f)
	if err != nil {
		return reply.Receipt{}, err
	}
	rounds, err := s.store.Rounds(j.ID)
	if err != nil {
		return reply.Receipt{}, err
	}
	next := &job.Round{Number: j.Round + 1, Cause: f.Cause, Message: f.Message, Revision: spec.Revision(), State: job.Queued, QueuedAt: time.Now().UTC()}
	needsAgent := run.History(append(rounds, *next)).NeedsAgent(j.Kind) || f.Cause == job.CauseSync
	programs, err := s.findPrograms(j, spec, needsAgent)
	if err == nil && j.Work.Undecided() {
		err = s.followCandidates(ctx, j, f)
	}
	if err != nil {
		return reply.Receipt{}, err
	}

	j.Session, j.Work.Thread, j.Work.Foreground = cmp.Or(f.Session, j.Session), f.Thread, f.Foreground
	j.Work.Target, j.Work.WasLanded, j.Work.Resumed = cmp.Or(f.Onto, j.Work.Target), false, f.resumed
	launch, err := run.Reserve(s.store.Home, j, needsAgent)
	if err != nil {
		return reply.Receipt{}, err
	}
	defer launch.Release()
	if err := launch.OpenLogs(); err != nil {
		return reply.Receipt{}, err
	}
	if err := s.enqueue(ctx, j.Project, func() error { return s.store.Reopen(store.Entry{Job: j, Spec: spec, Round: next}) }); err != nil {
		return reply.Receipt{}, err
	}
	os.Remove(s.Logs(j.ID).Result) // it would pass for this round's
	return s.receipt(j, nil), launch.Start(s.tracker.Settings(), programs)
}

// nextSpec is what the job is asked from now on.
func (s *Service) nextSpec(j *job.Job, f Followup) (spec *job.Spec, err error) {
	if spec = f.spec; spec == nil {
		if spec, err = s.store.Spec(j.ID); err != nil {
			return nil, err
		}
	}
	spec.Model, spec.Effort, spec.Timeout = cmp.Or(f.Model, spec.Model), cmp.Or(f.Effort, spec.Effort), *cmp.Or(f.Timeout, &spec.Timeout)
	if f.Onto != "" && f.Onto != j.Work.Target { // the new target may lack what the job started from, which must then come along
		spec.Start = cmp.Or(spec.Start, spec.Origin)
	}
	// A setup that the user has mended applies at once. The checks change only by an amend.
	if j.Mode != job.ReadOnly && fsutil.Exists(filepath.Join(j.Root, config.RepoFile)) {
		repo, err := config.LoadRepo(j.Root)
		if err != nil {
			return nil, err
		}
		repo.Apply(spec)
	}
	return spec, nil
}

// findPrograms finds the job's agents. Only a worker that is needed has to be there.
func (s *Service) findPrograms(j *job.Job, spec *job.Spec, needsAgent bool) (map[string]string, error) {
	programs := map[string]string{}
	for i, worker := range spec.Workers(j.Agent) {
		found, err := agent.Find(worker.Agent, s.tracker.Settings())
		if err == nil {
			programs[worker.Agent] = found.Path
		}
		if err == nil && i == 0 {
			j.Quota, err = found.Quota(spec.Model), found.Validate(spec.Model, spec.Effort)
		}
		if err != nil && i == 0 && needsAgent {
			return nil, err
		}
	}
	return programs, nil
}
