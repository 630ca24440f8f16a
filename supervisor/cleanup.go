package supervisor

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/reply"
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
func (s *Service) Cleanup(ctx context.Context, j *job.Job, c Cleaning) (reply.Cleaned, error) {
	done := reply.Cleaned{JobID: j.ID, Title: j.Title}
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
	if j.Mode != job.InWorktree && c.Purge && !j.Harvested { // its answer, or the folder as it was before
		return keep("Read it with `sub-agy result "+j.ID+"`", "it has no branch, and nobody has read its result")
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

	tip, err := repo.ResolveCommit(ctx, worktree.Heads+j.Work.Branch)
	if err != nil {
		return err
	}
	branchless := tip == "" && exists(dir) && j.Work.Head != ""
	if branchless { // with the branch gone, the worktree is what is left of it
		tip = j.Work.Head
	} else if !c.DeleteBranch || tip == "" {
		return nil
	}
	if landed, err := s.landed(ctx, j, tip); err != nil || landed {
		return err
	}
	if branchless {
		return keep("Put its branch back (git branch "+j.Work.Branch+" "+tip+")", "its branch is gone, and its commits are on no other")
	}
	return keep("Merge it (git merge "+j.Work.Branch+"), leave out --delete-branch", "%s has commits that are on no other branch", j.Work.Branch)
}

// landed reports whether all that the job's branch holds at tip is safe elsewhere.
func (s *Service) landed(ctx context.Context, j *job.Job, tip string) (bool, error) {
	if tip == j.Work.Base && len(j.Work.After) > 0 {
		return true, nil // it has only what its prerequisites' branches have
	}
	// A checkout that is detached, or on a job's branch, is only trying the work out.
	repo := s.repo(j)
	current := repo.CurrentBranch(ctx)
	if strings.HasPrefix(current, worktree.Heads+job.BranchPrefix) {
		current = ""
	}
	return repo.Landed(ctx, tip, j.Work.Target, current)
}

func (s *Service) unsavedIn(ctx context.Context, j *job.Job) ([]string, error) {
	if dir := j.Work.Worktree; !exists(dir) && !s.repo(j).Registered(dir) {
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
	if err := space.reattach(ctx, j); err != nil {
		return nil, err
	}
	return space.Tree.Unsaved(ctx, j.Work.Base, j.Work.Head)
}

func (s *Service) remove(ctx context.Context, j *job.Job, c Cleaning, done *reply.Cleaned) error {
	repo, folder, reachable := s.repo(j), s.Home.Job(j.ID), exists(j.Project)
	if j.Mode == job.InWorktree {
		// Our index goes first: without it, what a crash leaves counts as never filled.
		done.WorktreeRemoved = exists(j.Work.Worktree)
		for _, dir := range []string{folder.Git(), j.Work.Worktree, folder.Env()} {
			if err := fsutil.RemoveAll(dir); err != nil {
				return err
			}
		}
		if err := repo.Forget(j.Work.Worktree); err != nil {
			return err
		}
		if c.DeleteBranch && reachable {
			if err := repo.DeleteRef(ctx, worktree.Heads+j.Work.Branch); err != nil {
				return err
			}
			done.BranchDeleted = true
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
	if err := fsutil.RemoveAll(string(folder)); err != nil {
		return err
	}
	return s.Store.Delete(j.ID)
}
