package supervisor

import (
	"context"
	"errors"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/store"
	"subagy/supervisor/workspace"
	"subagy/worktree"
)

// Project is the checkout that a command was called in.
type Project = worktree.Checkout

// Project finds the project that dir belongs to. If its repository has been
// moved here, its jobs follow.
func (s *Service) Project(ctx context.Context, dir string) (*Project, error) {
	p, err := worktree.Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	if known, err := s.store.Knows(p.Key); err != nil || known || p.Plain {
		return p, err
	}
	moved, err := s.movedJob(ctx, p)
	if moved == nil {
		return p, err
	}
	if s.store.ReadOnly {
		p.Key = moved.Project
		return p, nil
	}
	oldRoot, newRoot := strings.TrimSuffix(moved.Project, "/.git"), strings.TrimSuffix(p.Common, "/.git")
	if err := s.store.Relocate(moved.Project, p.Key, oldRoot, newRoot); err != nil {
		return nil, err
	}
	jobs, err := s.store.Uncleaned(p.Key)
	for _, j := range jobs {
		if tree := workspace.Worktree(s.store.Home, j); tree.Registered() {
			_ = tree.Link() // its next round tries again
		}
	}
	return p, err
}

// projectKey is Project for a caller that needs only the key. In the main
// checkout of a repository that has jobs, that takes no git.
func (s *Service) projectKey(ctx context.Context, dir string) (string, error) {
	nearest := worktree.NearestGit(dir)
	if known, err := s.store.Knows(nearest); err != nil || known {
		return nearest, err
	}
	p, err := s.Project(ctx, dir)
	if err != nil {
		return "", err
	}
	return p.Key, nil
}

// movedJob returns a job whose branch is in p although its repository was elsewhere, or nil.
func (s *Service) movedJob(ctx context.Context, p *Project) (*job.Job, error) {
	branches, err := p.JobBranches(ctx, "")
	for id := range branches {
		j, err := s.store.Job(id)
		if err != nil {
			continue
		}
		registered := func(repo worktree.Repo) bool { return repo.Worktree(j.ID, j.Work.Worktree, "").Registered() }
		if !fsutil.Exists(j.Project) || registered(p.Repo) && !registered(worktree.Repo{Common: j.Project}) {
			return j, nil
		}
	}
	return nil, err
}

// Find returns the job that name stands for: a whole id, a unique ending of one
// in dir's project, or if it is "" that project's latest job.
func (s *Service) Find(ctx context.Context, dir, name string) (*job.Job, error) {
	name = strings.TrimPrefix(name, job.BranchPrefix)
	if j, err := s.store.Job(name); err == nil && fsutil.Exists(j.Project) {
		return s.tracker.Settled(ctx, j)
	}
	project, err := s.projectKey(ctx, dir)
	if err != nil {
		return nil, err
	}
	var found []*job.Job
	switch {
	case name == "":
		if found, err = s.store.Latest(project, 1); err == nil && len(found) == 0 {
			return nil, job.Errorf(job.ExitNoJob, "this project has no jobs").Hintf("Start one: sub-agy run --plan FILE")
		}
	case job.IsID(name):
		var j *job.Job
		if j, err = s.store.Job(name); err == nil {
			found = append(found, j)
		}
	default:
		found, err = s.store.Ending(project, name)
	}
	switch {
	case err != nil && !errors.Is(err, store.ErrNoJob):
		return nil, err
	case len(found) == 0:
		return nil, job.Errorf(job.ExitNoJob, "job %s not found", name).Hintf("See this project's jobs: sub-agy list")
	case len(found) > 1:
		return nil, job.Errorf(job.ExitUsage, "more than one job's id ends in %s: %s", name, job.Few(job.IDs(found))).Hintf("Give more of the id.")
	}
	return s.tracker.Settled(ctx, found[0])
}
