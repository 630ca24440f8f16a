package supervisor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/internal/store"
	"subagy/worktree"
)

// Followup asks for another round of a finished job.
type Followup struct {
	Cause   job.Cause // feedback or sync
	Message string    // "" retries
	Caller

	// These replace the job's own from now on, when set.
	Model, Effort string
	Timeout       *time.Duration
}

// Continue queues the round and starts its supervisor.
func (s *Service) Continue(ctx context.Context, j *job.Job, f Followup) (reply.Receipt, error) {
	if err := s.canStart(); err != nil {
		return reply.Receipt{}, err
	}
	if err := s.recoverIfDead(ctx, j.ID); err != nil {
		return reply.Receipt{}, err
	}
	guard, err := s.guard(j.ID)
	if err != nil {
		return reply.Receipt{}, s.Home.Unusable(err)
	}
	defer guard.Release()
	id := j.ID
	if j, err = s.Store.Job(id); errors.Is(err, store.ErrNoJob) {
		return reply.Receipt{}, job.Errorf(job.ExitNoJob, "job %s not found", id).Hintf("It has just been purged.")
	} else if err != nil {
		return reply.Receipt{}, err
	}
	if err := s.canContinue(ctx, j, f.Cause); err != nil {
		return reply.Receipt{}, err
	}
	spec, err := s.Store.Spec(id)
	if err != nil {
		return reply.Receipt{}, err
	}
	spec.Model, spec.Effort, spec.Timeout = cmp.Or(f.Model, spec.Model), cmp.Or(f.Effort, spec.Effort), *cmp.Or(f.Timeout, &spec.Timeout)
	// A setup that the user has mended applies at once. The checks stay those that the job was given.
	if j.Mode == job.InWorktree && exists(filepath.Join(j.Root, config.RepoFile)) {
		repo, err := config.LoadRepo(j.Root)
		if err != nil {
			return reply.Receipt{}, err
		}
		spec.Setup = repo.Setup
	}
	worker, err := agent.Find(j.Agent, s.config)
	if err == nil {
		err = worker.Validate(spec.Model, spec.Effort)
	}
	if err != nil {
		return reply.Receipt{}, err
	}

	j.Session, j.Work.Thread, j.Quota = cmp.Or(f.Session, j.Session), f.Thread, worker.Quota(spec.Model)
	st, err := s.newStart(j, worker, f.Foreground)
	if err != nil {
		return reply.Receipt{}, s.Home.Unusable(err)
	}
	defer st.release()
	if err := st.openLogs(s.Home); err != nil {
		return reply.Receipt{}, err
	}
	next := &job.Round{Number: j.Round + 1, Cause: f.Cause, Message: f.Message, State: job.Queued, QueuedAt: time.Now().UTC()}
	reopen := func() error { return s.Store.Reopen(store.Entry{Job: j, Spec: spec, Round: next}) }
	if err := s.enqueue(ctx, j.Project, reopen); err != nil {
		return reply.Receipt{}, err
	}
	os.Remove(s.Home.Job(id).Result()) // it would pass for this round's
	return s.receipt(j, nil), s.launch(st)
}

func (s *Service) canContinue(ctx context.Context, j *job.Job, cause job.Cause) error {
	if j.State.Active() {
		return stillActive(j, job.ExitFailure)
	}
	if _, err := s.Store.Rounds(j.ID); err != nil {
		return err
	}
	if j.Mode == job.InWorktree && (j.Work.Worktree == "" || j.Work.Base == "" && len(j.Work.After) == 0) {
		return store.Damaged(j.ID, errors.New("it no longer says where its work is"))
	}
	if !exists(j.Project) {
		return job.Errorf(job.ExitNoRepository, "the project of job %s is no longer at %s", j.ID, j.Root).
			Hintf("Run this from where the repository is now.")
	}
	repo := s.repo(j)
	if j.Cleaned && j.Work.Head != "" {
		if head, err := repo.ResolveCommit(ctx, j.Work.Head); err != nil || head == "" {
			return job.Errorf(job.ExitFailure, "the commits of job %s are no longer in the repository", j.ID).Hintf("Start a new job.")
		}
	}
	if cause != job.CauseSync {
		return nil
	}
	switch {
	case j.Mode != job.InWorktree:
		return job.Errorf(job.ExitFailure, "job %s has no branch to bring up to date", j.ID).Hintf("Only a job with a worktree can be synced.")
	case j.Work.Base == "":
		return job.Errorf(job.ExitFailure, "job %s has not started", j.ID).Hintf("Start it: sub-agy retry %s", j.ID)
	case j.Work.Target == "":
		return job.Errorf(job.ExitFailure, "job %s did not start from a branch, so there is none to follow", j.ID).
			Hintf("Merge by hand in its worktree, then: sub-agy retry %s", j.ID)
	}
	tip, err := repo.ResolveCommit(ctx, j.Work.Target)
	if err == nil && tip == "" {
		err = job.Errorf(job.ExitFailure, "the branch %s, which job %s started from, is gone", worktree.Short(j.Work.Target), j.ID).
			Hintf("Make a branch of that name where the job should catch up to.")
	}
	return err
}

func stillActive(j *job.Job, code int) *job.Error {
	err := job.Errorf(code, "job %s is still %s", j.ID, j.State).Hintf("Wait for it (sub-agy watch %s), or stop it (sub-agy cancel %[1]s).", j.ID)
	err.State = j.State
	return err
}
