package supervisor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/worktree"
)

// Cleaning says what to remove besides a job's worktree.
type Cleaning struct {
	DeleteBranch bool
	Purge        bool // its record and logs
	Force        bool // even the only copy of something, or an active job
	dryRun       bool
}

// Cleanup removes a job's worktree, and what else c asks for. Unless forced it
// removes all of that or, if any of it is the only copy of something, nothing.
func (s *Service) Cleanup(ctx context.Context, j *job.Job, c Cleaning) (job.Cleaned, error) {
	done := job.Cleaned{JobID: j.ID, Title: j.Title}
	err := s.Writable()
	if err == nil && c.Force {
		_, err = s.Cancel(ctx, j)
	}
	if err != nil {
		return done, err
	}
	guard, err := s.guard(j.ID)
	if err != nil {
		return done, s.Home.Unusable(err)
	}
	defer guard.Release()
	if j, err = s.Store.Job(j.ID); errors.Is(err, store.ErrNoJob) {
		done.Purged = true
		return done, nil
	} else if err != nil {
		return done, err
	}
	if j.State.Active() {
		return done, stillActive(j, job.ExitFailure)
	}
	if j.Mode == job.InWorktree { // these follow from the id, even if the record is damaged
		j.Work.Worktree, j.Work.Branch = s.Home.Worktree(j.ID), job.BranchPrefix+j.ID
	}
	if !c.Force {
		if err := s.onlyCopy(ctx, j, c); err != nil {
			return done, err
		}
	}
	if c.dryRun {
		return done, nil
	}
	return done, s.remove(ctx, j, c, &done)
}

// onlyCopy says what a cleaning would destroy for good, or nil.
func (s *Service) onlyCopy(ctx context.Context, j *job.Job, c Cleaning) error {
	keep := func(hint, format string, args ...any) error {
		return job.Errorf(job.ExitFailure, "kept job "+j.ID+": "+format, args...).Hintf("%s, or pass --force to lose it.", hint)
	}
	if j.Mode == job.ReadOnly && c.Purge && !j.Harvested {
		return keep("Read it with `sub-agy result "+j.ID+"`", "nobody has read its answer")
	}
	if j.Mode != job.InWorktree {
		return nil
	}
	repo, dir := s.repo(j), j.Work.Worktree
	if !exists(j.Project) && exists(dir) {
		return keep("Run this from where the repository is now", "its repository is no longer at %s, so its worktree may be all that is left", j.Root)
	} else if !exists(j.Project) {
		return nil
	}
	if repo.Locked(dir) {
		return keep("Run `git worktree unlock "+dir+"`", "its worktree is locked")
	}
	if lost, err := s.unsavedIn(ctx, j); err != nil {
		return keep("Look at "+dir, "cannot tell whether its worktree holds unsaved work: %v", err)
	} else if len(lost) > 0 {
		return keep("Commit or copy what you need from "+dir, "its worktree holds what is in no commit: %s", job.Few(lost))
	}

	tip, err := repo.Commit(ctx, worktree.Heads+j.Work.Branch)
	if err != nil {
		return err
	}
	if tip == "" && exists(dir) { // with the branch gone, the worktree is what is left of it
		tip = j.Work.Head
	} else if !c.DeleteBranch || tip == "" {
		return nil
	}
	if landed, err := s.landed(ctx, j, tip); err != nil || landed {
		return err
	}
	return keep("Merge it (git merge "+j.Work.Branch+"), leave out --delete-branch", "%s has commits that are on no other branch", j.Work.Branch)
}

// landed reports whether all that the job's branch holds at tip is safe elsewhere.
func (s *Service) landed(ctx context.Context, j *job.Job, tip string) (bool, error) {
	if tip == j.Work.Base && len(j.Work.After) > 0 {
		return true, nil // it has only what its prerequisites' branches have
	}
	return s.repo(j).Landed(ctx, tip, cmp.Or(j.Work.Target, "HEAD"), "HEAD")
}

func (s *Service) unsavedIn(ctx context.Context, j *job.Job) ([]string, error) {
	if !exists(j.Work.Worktree) {
		return nil, nil
	}
	spec, err := s.Store.Spec(j.ID)
	if err != nil {
		return nil, err
	}
	owner, release, err := s.borrowScratch()
	if err != nil {
		return nil, err
	}
	defer release()
	space, err := s.workspace(ctx, j, spec, owner)
	if err != nil {
		return nil, err
	}
	if !space.Tree.Filled() { // no agent has been there
		return nil, nil
	}
	return space.Tree.Unsaved(ctx, j.Work.Base, j.Work.Head, j.FinishedAt)
}

// borrowScratch names a scratch folder for this process, as a supervisor has.
func (s *Service) borrowScratch() (owner string, release func(), err error) {
	owner = proc.NewToken()
	alive, err := proc.Acquire(s.Home.Alive(owner))
	if err != nil {
		return "", nil, s.Home.Unusable(err)
	}
	return owner, func() {
		_ = worktree.RemoveAll(s.Home.Scratch(owner)) // SweepScratch gets what stays
		alive.Release()
	}, nil
}

// SweepScratch removes the scratch folders of processes that were killed.
func (s *Service) SweepScratch() {
	entries, _ := os.ReadDir(s.Home.Scratch(""))
	for _, entry := range entries {
		if !proc.Held(s.Home.Alive(entry.Name())) {
			_ = worktree.RemoveAll(s.Home.Scratch(entry.Name())) // the next sweep tries again
		}
	}
}

func (s *Service) remove(ctx context.Context, j *job.Job, c Cleaning, done *job.Cleaned) error {
	repo, folder, reachable := s.repo(j), s.Home.Job(j.ID), exists(j.Project)
	if j.Mode == job.InWorktree {
		// Our index goes first: without it, what a crash leaves counts as never filled.
		done.WorktreeRemoved = exists(j.Work.Worktree)
		for _, dir := range []string{folder.Git(), j.Work.Worktree, folder.Env()} {
			if err := worktree.RemoveAll(dir); err != nil {
				return err
			}
		}
		err := s.withRepoLock(repo, func() error {
			if err := repo.Forget(j.Work.Worktree); err != nil || !c.DeleteBranch || !reachable {
				return err
			}
			done.BranchDeleted = true
			return repo.DeleteRef(ctx, worktree.Heads+j.Work.Branch)
		})
		if err != nil {
			return err
		}
	}
	if done.Purged = c.Purge; !c.Purge {
		return s.Store.MarkCleaned(j)
	}
	if j.Mode == job.InPlace && reachable && filepath.Dir(repo.Common) != string(folder) && j.Work.Head != "" {
		if err := repo.DeleteRef(ctx, keepRef(j.ID)); err != nil {
			return err
		}
	}
	if err := worktree.RemoveAll(string(folder)); err != nil {
		return err
	}
	return s.Store.Delete(j.ID)
}

// Merged returns a project's finished jobs whose work has reached another
// branch, among those with a worktree or, if branches is set, a branch.
func (s *Service) Merged(ctx context.Context, p *Project, branches bool) ([]*job.Job, error) {
	if p.Plain {
		return nil, nil
	}
	tips, err := p.JobBranches(ctx, "")
	if err != nil {
		return nil, err
	}
	jobs, err := s.Store.Uncleaned(p.Key)
	if err != nil {
		return nil, err
	}
	if branches {
		for id := range tips {
			if j, err := s.Store.Job(id); err == nil && j.Cleaned && j.Project == p.Key {
				jobs = append(jobs, j)
			}
		}
	}
	var failed error
	jobs, err = s.Settle(ctx, jobs, func(j *job.Job) bool {
		tip := cmp.Or(tips[j.ID], j.Work.Head)
		if j.State.Active() || tip == j.Work.Base { // a job that did nothing has not been merged
			return false
		}
		landed, err := s.landed(ctx, j, tip)
		failed = cmp.Or(failed, err)
		return landed
	})
	slices.SortFunc(jobs, func(a, b *job.Job) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return jobs, cmp.Or(err, failed)
}

// Purge removes every trace of a project's jobs that ended before a time, but
// for those that are unharvested or unmerged.
func (s *Service) Purge(ctx context.Context, p *Project, before time.Time, dryRun bool) (*job.Purge, error) {
	jobs, err := s.Store.FinishedBefore(p.Key, before)
	if err != nil {
		return nil, err
	}
	report := &job.Purge{DryRun: dryRun, Purged: []job.Cleaned{}, Spared: []job.Cleaned{}}
	for _, j := range jobs {
		if !j.Harvested {
			report.Spared = append(report.Spared, job.Cleaned{JobID: j.ID, Title: j.Title, Kept: "nobody has read its result"})
			continue
		}
		done, err := s.Cleanup(ctx, j, Cleaning{DeleteBranch: true, Purge: true, dryRun: dryRun})
		if err != nil {
			done.Kept = err.Error()
			report.Spared = append(report.Spared, done)
		} else {
			report.Purged = append(report.Purged, done)
		}
	}
	return report, ctx.Err()
}
