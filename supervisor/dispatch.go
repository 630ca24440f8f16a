package supervisor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/internal/store"
	"subagy/supervisor/run"
	"subagy/supervisor/workspace"
	"subagy/worktree"
)

// Dispatch makes the jobs, all or none, and then starts a supervisor for each. It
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
	var launches []*run.Launch
	var entries []store.Entry
	defer func() {
		for _, l := range launches {
			l.Release()
		}
	}()
	for _, d := range p.ordered {
		l, err := run.Reserve(s.store.Home, d.job, true)
		if err != nil {
			return nil, err
		}
		launches = append(launches, l)
		first := &job.Round{Number: 1, Cause: job.CausePlan, State: job.Queued, QueuedAt: d.job.CreatedAt}
		entries = append(entries, store.Entry{Job: d.job, Spec: d.spec, Round: first})
	}
	if err := s.enqueue(ctx, p.project.Key, func() error { return s.store.Insert(entries) }); err != nil {
		return nil, err
	}
	if err := p.makeFolders(ctx, launches); err != nil {
		p.undo(ctx)
		return nil, err
	}

	// The warnings come first, since the search for edits would take three times
	// as long beside a supervisor that is filling its tree.
	var receipts []reply.Receipt
	for _, d := range p.drafts {
		receipts = append(receipts, s.receipt(d.job, p.warnings(d)))
	}
	for _, l := range launches {
		if err := l.Start(s.tracker.Settings(), p.programs); err != nil {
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
	active, err := s.store.Active(project)
	if err == nil {
		_, err = s.tracker.Settle(ctx, active, nil)
	}
	if err != nil {
		return err
	}
	return add()
}

// chooseBase gives its base to each job that does not wait for others' work.
func (p *Prepared) chooseBase(ctx context.Context) error {
	if p.request.Dirty {
		frozen, err := p.project.Freeze(ctx, "Uncommitted edits that a job started from")
		if err != nil {
			return err
		}
		for _, d := range p.ordered {
			if d.spec.Start, d.spec.Origin = frozen.Commit, frozen.Commit; len(frozen.LeftOut) > 0 {
				d.warn("The job will not see: %s.", job.Few(worktree.Describe(frozen.LeftOut)))
			}
		}
	}
	for _, d := range p.ordered {
		if work := &d.job.Work; d.job.Mode == job.InWorktree && !work.AwaitsJobs() {
			work.Base = cmp.Or(d.spec.Start, p.project.Head)
			work.Head = work.Base
		}
	}
	return nil
}

// makeFolders makes each job's folder and, if its base is known, its branch and
// empty worktree. Filling that is left to the supervisor.
func (p *Prepared) makeFolders(ctx context.Context, launches []*run.Launch) error {
	s := p.service
	for i, l := range launches {
		if err := l.OpenLogs(); err != nil {
			return err
		}
		if i == 0 {
			_ = l.Spawn() // Start tries again, and reports
		}
		if p.request.Review != nil {
			if err := p.storeReview(ctx, p.ordered[i]); err != nil {
				return err
			}
		}
		if work := &l.Job.Work; work.Branch != "" && work.Base != "" {
			ctx := proc.OnBehalfOf(ctx, l.Job.Owner) // should we be killed, recovery ends this git too
			if err := workspace.Worktree(s.store.Home, l.Job).Add(ctx, work.Branch, work.Base); err != nil {
				return job.Errorf(job.ExitNoRepository, "cannot make the job's worktree: %v", err).
					Hintf("The repository must be writable and have no branch named agy. %s must be writable too; tree_root in your config moves it.", filepath.Dir(workspace.Folder(l.Job)))
			}
		}
	}
	return nil
}

// storeReview keeps the frozen diff for the supervisor, without the secrets that are in it.
func (p *Prepared) storeReview(ctx context.Context, d *draft) error {
	home := p.service.store.Home
	options := workspace.Options{Home: home, Config: p.service.tracker.Settings(), Job: d.job, Spec: d.spec, Owner: d.job.Owner}
	project, err := workspace.Project(ctx, options, p.project.Repo)
	if err != nil {
		return err
	}
	for i, part := range p.request.Review.Parts {
		if err := os.WriteFile(home.Job(d.job.ID).ReviewPart(i+1), project.Secrets().Redact([]byte(part)), 0o600); err != nil {
			return home.Unusable(err)
		}
	}
	return nil
}

// undo leaves nothing of a dispatch that failed.
func (p *Prepared) undo(ctx context.Context) {
	s, ctx := p.service, context.WithoutCancel(ctx)
	for _, d := range p.ordered {
		if work := &d.job.Work; work.Branch != "" && work.Base != "" {
			// The first error is the one to report.
			_ = errors.Join(workspace.Worktree(s.store.Home, d.job).Forget(), os.RemoveAll(workspace.Folder(d.job)), p.project.DeleteRef(ctx, worktree.Heads+work.Branch))
		}
		os.RemoveAll(string(s.store.Home.Job(d.job.ID)))
		os.RemoveAll(s.store.Home.Scratch(d.job.Owner))
		_ = s.store.Delete(d.job.ID) // if it stays, it shows as interrupted
	}
}

func (s *Service) receipt(j *job.Job, warnings []string) reply.Receipt {
	r := reply.Receipt{
		JobID: j.ID, Title: j.Title, State: job.Queued, Round: j.Round, After: []string{},
		EventsLog: s.store.Home.Job(j.ID).Events(), Warnings: job.OrEmpty(warnings),
	}
	if position := j.Position - s.tracker.Settings().MaxConcurrent; position > 0 {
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
