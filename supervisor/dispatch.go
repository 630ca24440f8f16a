package supervisor

import (
	"cmp"
	"context"
	"errors"
	"os"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/internal/store"
	"subagy/worktree"
)

// Dispatch makes the jobs, all or none, and starts a supervisor for each. It
// returns their receipts in the order they were asked for.
func (p *Prepared) Dispatch(ctx context.Context) ([]reply.Receipt, error) {
	s := p.service
	if p.missing != nil {
		return nil, p.missing
	}
	if err := s.canStart(); err != nil {
		return nil, err
	}
	if err := p.chooseBase(ctx); err != nil {
		return nil, err
	}

	// A row is never without a living owner: we hold its locks before it
	// exists, and until its supervisor does.
	var starts []*start
	var entries []store.Entry
	defer func() {
		for _, st := range starts {
			st.release()
		}
	}()
	for _, d := range p.ordered {
		st, err := s.newStart(d.job, d.agent, p.request.Foreground)
		if err != nil {
			return nil, s.Home.Unusable(err)
		}
		starts = append(starts, st)
		first := &job.Round{Number: 1, Cause: job.CausePlan, State: job.Queued, QueuedAt: d.job.CreatedAt}
		entries = append(entries, store.Entry{Job: d.job, Spec: d.spec, Round: first})
	}
	if err := s.enqueue(ctx, p.project.Key, func() error { return s.Store.Insert(entries) }); err != nil {
		return nil, err
	}
	if err := p.makePlaces(ctx, starts); err != nil {
		p.undo(ctx)
		return nil, err
	}

	// The warnings come first, since the search for edits would take three times
	// as long beside a supervisor that is filling its tree.
	var receipts []reply.Receipt
	for _, d := range p.drafts {
		receipts = append(receipts, s.receipt(d.job, p.warnings(d)))
	}
	for _, st := range starts {
		if err := s.launch(st); err != nil {
			return nil, err
		}
	}
	return receipts, nil
}

// enqueue runs add, which puts jobs in a project's line. If that is full, it
// may be of the dead, as after a reboot.
func (s *Service) enqueue(ctx context.Context, project string, add func() error) error {
	if err := add(); !errors.Is(err, store.ErrFull) {
		return err
	}
	active, err := s.Store.Active(project)
	if err == nil {
		_, err = s.Settle(ctx, active, nil)
	}
	if err != nil {
		return err
	}
	return add()
}

// canStart says why no supervisor could work here, or nil.
func (s *Service) canStart() error {
	cfg, err := s.Config()
	if err != nil {
		return err
	}
	if cfg.Sandbox && !proc.InHostSandbox() {
		if err := proc.SandboxAvailable(); err != nil {
			return NoSandbox(err)
		}
	}
	return s.Writable()
}

// NoSandbox explains that agents cannot be confined, and how to do without.
func NoSandbox(cause error) *job.Error {
	return job.Errorf(job.ExitFailure, "agents cannot be confined here: %v", cause).
		Hintf(`To run them with all your permissions, put sandbox = "off" in %s.`, config.Path())
}

// chooseBase gives its base to each job that does not wait for others' work.
func (p *Prepared) chooseBase(ctx context.Context) error {
	if p.request.Dirty {
		frozen, err := p.project.Freeze(ctx, "Uncommitted edits that a job started from")
		if err != nil {
			return err
		}
		for _, d := range p.drafts {
			if d.spec.Start, d.spec.Origin = frozen.Commit, frozen.Commit; len(frozen.LeftOut) > 0 {
				d.warn("The job will not see: %s.", job.Few(worktree.Describe(frozen.LeftOut)))
			}
		}
	}
	for _, d := range p.drafts {
		if work := &d.job.Work; d.job.Mode == job.InWorktree && len(work.After) == 0 {
			work.Base = cmp.Or(d.spec.Start, p.project.Head)
			work.Head = work.Base
		}
	}
	return nil
}

// makePlaces makes each job's folder and, if its base is known, its branch and
// empty worktree. Filling that is left to the supervisor.
func (p *Prepared) makePlaces(ctx context.Context, starts []*start) error {
	s := p.service
	for _, st := range starts {
		if err := st.openLogs(s.Home); err != nil {
			return err
		}
		if p.request.Review != nil {
			for i, part := range p.request.Review.Parts {
				if err := os.WriteFile(s.Home.Job(st.job.ID).ReviewPart(i+1), []byte(part), 0o600); err != nil {
					return s.Home.Unusable(err)
				}
			}
		}
		if work := &st.job.Work; work.Base != "" {
			ctx := proc.OnBehalfOf(ctx, st.job.Owner) // should we be killed, recovery ends this git too
			if err := p.project.Add(ctx, work.Worktree, work.Branch, work.Base); err != nil {
				return job.Errorf(job.ExitNoRepository, "cannot make the job's worktree: %v", err).
					Hintf("The repository must be writable, and have no branch named agy.")
			}
		}
	}
	return nil
}

// undo leaves nothing of a dispatch that failed.
func (p *Prepared) undo(ctx context.Context) {
	s, ctx := p.service, context.WithoutCancel(ctx)
	for _, d := range p.drafts {
		if work := &d.job.Work; work.Base != "" {
			// The first error is the one to report.
			_ = errors.Join(p.project.Forget(work.Worktree), os.RemoveAll(work.Worktree), p.project.DeleteRef(ctx, worktree.Heads+work.Branch))
		}
		os.RemoveAll(string(s.Home.Job(d.job.ID)))
		_ = s.Store.Delete(d.job.ID) // if it stays, it shows as interrupted
	}
}

func (s *Service) receipt(j *job.Job, warnings []string) reply.Receipt {
	r := reply.Receipt{
		JobID: j.ID, Title: j.Title, State: job.Queued, Round: j.Round, After: []string{},
		EventsLog: s.Home.Job(j.ID).Events(), Warnings: job.OrEmpty(warnings),
	}
	if position := j.Position - s.config.MaxConcurrent; position > 0 {
		r.Position = &position
	}
	for _, need := range j.Work.After {
		r.After = append(r.After, need.ID)
	}
	if j.Mode == job.InWorktree {
		r.Worktree, r.Branch, r.Base = &j.Work.Worktree, &j.Work.Branch, job.OrNull(j.Work.Base)
	}
	return r
}
