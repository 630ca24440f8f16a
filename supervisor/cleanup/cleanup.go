// Package cleanup removes what finished jobs leave behind, but never the only copy of anything.
package cleanup

import (
	"context"
	"errors"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/internal/store"
	"subagy/supervisor/track"
	"subagy/supervisor/workspace"
)

// Options say what to remove besides a job's worktree.
type Options struct {
	DeleteBranch bool
	Purge        bool // its record and logs
	Force        bool // even the only copy of something, or an active job
	dryRun       bool
}

// Cleaner cleans up the jobs of one store.
type Cleaner struct{ *track.Tracker }

// Clean removes a job's worktree and what else o asks for, and the same of its
// candidates. Unless forced it removes all of that or, if any of it is the only
// copy of something, nothing.
func (c Cleaner) Clean(ctx context.Context, j *job.Job, o Options) (reply.Cleaned, error) {
	done := reply.Cleaned{JobID: j.ID, Title: j.Title}
	if o.Force {
		if err := c.stop(ctx, j); err != nil {
			return done, err
		}
	}
	if err := c.Writable(); err != nil {
		return done, err
	}
	err := c.Guarded(j.ID, func(j *job.Job) error {
		family := c.withCandidates(j)
		for _, member := range family {
			workspace.Locate(c.Home, c.Settings(), member)
			if member.State.Active() {
				return job.StillActive(member, job.ExitFailure)
			}
			if !o.Force {
				if err := c.onlyCopy(ctx, member, member.Parent != "" && j.Work.Winner != "", o); err != nil {
					return err
				}
			}
		}
		for _, member := range family {
			if o.dryRun {
				break
			}
			if err := c.remove(ctx, member, o, &done); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, store.ErrNoJob) {
		done.Purged, err = true, nil
	}
	return done, err
}

// withCandidates returns what is left of a job's candidates, and then the job.
func (c Cleaner) withCandidates(j *job.Job) (family []*job.Job) {
	for _, id := range j.Work.Candidates {
		if candidate, err := c.Store.Job(id); err == nil {
			family = append(family, candidate)
		}
	}
	return append(family, j)
}

// stop ends a job that is to be removed by force. Its tree goes at once, since
// on a full disk nothing can be recorded until there is room.
func (c Cleaner) stop(ctx context.Context, j *job.Job) error {
	if _, err := c.Cancel(ctx, j); err != nil {
		return err
	}
	stored, err := c.Store.Job(j.ID)
	if err != nil || !stored.State.Active() && !c.Store.ReadOnly || proc.Held(c.Home.Alive(stored.Owner)) || proc.InHostSandbox() {
		return nil //nolint:nilerr // Clean reads it again
	}
	proc.EndLeftovers(stored.Owner)
	workspace.Locate(c.Home, c.Settings(), stored)
	if _, err := c.workspace(stored, new(job.Spec), "").Remove(); err != nil {
		return err
	}
	_ = fsutil.RemoveAll(c.Home.Scratch(stored.Owner)) // Sweep tries again
	if err := c.Writable(); err != nil {
		return err
	}
	return c.RecoverIfDead(ctx, j.ID)
}

func (c Cleaner) workspace(j *job.Job, spec *job.Spec, owner string) workspace.Workspace {
	return workspace.Open(workspace.Options{Home: c.Home, Config: c.Settings(), Job: j, Spec: spec, Owner: owner})
}

func (c Cleaner) remove(ctx context.Context, j *job.Job, o Options, done *reply.Cleaned) (err error) {
	space, repo := c.workspace(j, new(job.Spec), ""), c.Repo(j)
	if done.WorktreeRemoved, err = space.Remove(); err != nil {
		return err
	}
	hasBranch := j.Work.Branch != ""
	inUsersRepo := repo.Common == j.Project && fsutil.Exists(j.Project) && space.Ref() != "" && (hasBranch || j.Work.Head != "")
	if inUsersRepo && (hasBranch && o.DeleteBranch || !hasBranch && o.Purge) {
		if err := repo.DeleteRef(ctx, space.Ref()); err != nil {
			return err
		}
		done.BranchDeleted, j.Work.WasLanded = hasBranch, j.Work.WasLanded || j.Landed
	}
	if done.Purged = o.Purge; !o.Purge {
		return c.Store.MarkCleaned(j)
	}
	if err := fsutil.RemoveAll(string(c.Home.Job(j.ID))); err != nil {
		return err
	}
	return c.Store.Delete(j.ID)
}
