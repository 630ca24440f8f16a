// Package supervisor dispatches jobs and lives each one's life: wait, prepare,
// run, judge, repair, record. It also holds what commands do to jobs afterwards.
//
// To follow a job, read dispatch.go, supervise.go and life.go.
package supervisor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"sync"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/worktree"
)

// Service is one process's access to the user's jobs.
type Service struct {
	Home  store.Home
	Store *store.Store

	config *config.Config
	// errands holds a supervisor's announcements, which it waits for before it
	// exits. A command must not, so there it is nil.
	errands *sync.WaitGroup
}

// Open opens the user's store for reading, and for writing where it may.
func Open() (*Service, error) {
	dir, err := config.StateDir()
	if err != nil {
		return nil, err
	}
	s := &Service{Home: store.Home(proc.RealPath(dir))}
	s.Store, err = store.Open(s.Home)
	return s, err
}

// Close is for a command that is about to exit.
func (s *Service) Close() { s.Store.Leave() }

// Config returns the user's settings, which commands that only read never need.
func (s *Service) Config() (*config.Config, error) {
	var err error
	if s.config == nil {
		s.config, err = config.Load()
	}
	return s.config, err
}

// Writable readies the store for a change, or says why none can be made.
func (s *Service) Writable() error {
	if proc.InHostSandbox() {
		return job.Errorf(job.ExitFailure, "this command cannot work inside Codex's sandbox, which ends background processes and forbids writing .git").
			Hintf("In a terminal run `sub-agy plugin install codex` and accept its allow rule. Then call sub-agy with plain arguments: " +
				"a variable, a redirect or a heredoc puts the command back in the sandbox.")
	}
	if !s.Store.ReadOnly {
		return nil
	}
	s.Store.Close() // first, since connections in one process share SQLite's locks and index
	opened, err := store.Create(s.Home)
	if err != nil {
		opened, _ = store.Open(s.Home) // the first error is the one to report
	}
	s.Store = cmp.Or(opened, s.Store)
	return err
}

// Project is a checkout, and the name that its jobs are stored under.
type Project struct {
	*worktree.Checkout
	Key string
}

// Project finds the project that dir belongs to. If its repository has been
// moved here, its jobs follow.
func (s *Service) Project(ctx context.Context, dir string) (*Project, error) {
	checkout, err := worktree.Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	p := &Project{checkout, checkout.Project()}
	if known, err := s.Store.Knows(p.Key); err != nil || known || p.Plain {
		return p, err
	}
	moved, err := s.movedJob(ctx, p)
	if moved == nil {
		return p, err
	}
	if s.Store.ReadOnly {
		p.Key = moved.Project
		return p, nil
	}
	oldRoot, newRoot := strings.TrimSuffix(moved.Project, "/.git"), strings.TrimSuffix(p.Common, "/.git")
	if err := s.Store.Relocate(moved.Project, p.Key, oldRoot, newRoot); err != nil {
		return nil, err
	}
	jobs, err := s.Store.Uncleaned(p.Key)
	for _, j := range jobs {
		if p.Registered(j.Work.Worktree) {
			_ = p.Link(j.Work.Worktree) // its next round tries again
		}
	}
	return p, err
}

// ProjectKey is Project for a caller that needs only the key. In the main
// checkout of a repository that has jobs, that takes no git.
func (s *Service) ProjectKey(ctx context.Context, dir string) (string, error) {
	nearest := worktree.NearestGit(dir)
	if known, err := s.Store.Knows(nearest); err != nil || known {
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
		j, err := s.Store.Job(id)
		if err != nil {
			continue
		}
		was := worktree.Repo{Common: j.Project}
		if !exists(j.Project) || p.Registered(j.Work.Worktree) && !was.Registered(j.Work.Worktree) {
			return j, nil
		}
	}
	return nil, err
}

// Find returns the job that name stands for: a whole id, a unique ending of one
// in dir's project, or if it is "" that project's latest job.
func (s *Service) Find(ctx context.Context, dir, name string) (*job.Job, error) {
	name = strings.TrimPrefix(name, job.BranchPrefix)
	if j, err := s.Store.Job(name); err == nil && exists(j.Project) {
		return s.settled(ctx, j)
	}
	project, err := s.ProjectKey(ctx, dir)
	if err != nil {
		return nil, err
	}
	var found []*job.Job
	switch {
	case name == "":
		if found, err = s.Store.Latest(project, 1); err == nil && len(found) == 0 {
			return nil, job.Errorf(job.ExitNoJob, "this project has no jobs").Hintf("Start one: sub-agy run --plan FILE")
		}
	case job.IsID(name):
		var j *job.Job
		if j, err = s.Store.Job(name); err == nil {
			found = append(found, j)
		}
	default:
		found, err = s.Store.Ending(project, name)
	}
	switch {
	case err != nil && !errors.Is(err, store.ErrNoJob):
		return nil, err
	case len(found) == 0:
		return nil, job.Errorf(job.ExitNoJob, "job %s not found", name).Hintf("See this project's jobs: sub-agy list")
	case len(found) > 1:
		return nil, job.Errorf(job.ExitUsage, "more than one job's id ends in %s: %s", name, job.Few(IDs(found))).Hintf("Give more of the id.")
	}
	return s.settled(ctx, found[0])
}

// IDs lists the jobs' ids.
func IDs(jobs []*job.Job) []string {
	ids := make([]string, len(jobs))
	for i, j := range jobs {
		ids[i] = j.ID
	}
	return ids
}

// guard keeps recovery, feedback and cleanup of one job from overlapping.
func (s *Service) guard(id string) (*proc.Lock, error) { return proc.Acquire(s.Home.Lock(id, "guard")) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
