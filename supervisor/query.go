package supervisor

import (
	"context"
	"errors"
	"slices"

	"subagy/acceptance/checktree"
	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/internal/store"
	"subagy/supervisor/merge"
)

// Query picks some of a project's jobs. The zero Query picks all.
type Query struct {
	State  job.State // only those in this state
	Unread bool      // only those that are active, or whose result nobody has read
	Active bool
}

// Jobs returns, oldest first and as they really stand, the jobs that q picks in dir's project.
func (s *Service) Jobs(ctx context.Context, dir string, q Query) ([]*job.Job, error) {
	project, err := s.projectKey(ctx, dir)
	if err != nil {
		return nil, err
	}
	var jobs []*job.Job
	switch {
	case q.State != "":
		jobs, err = s.store.InState(project, q.State)
	case q.Unread:
		jobs, err = s.store.Unharvested(project)
	case q.Active:
		jobs, err = s.store.Active(project)
	default:
		jobs, err = s.store.All(project)
	}
	if err != nil {
		return nil, err
	}
	return s.tracker.Settle(ctx, jobs, func(j *job.Job) bool { return q.State == "" || j.State == q.State })
}

// UnreadUnder is Jobs, with Unread, for every job dispatched in or below dir.
func (s *Service) UnreadUnder(ctx context.Context, dir string) ([]*job.Job, error) {
	jobs, err := s.store.UnharvestedUnder(dir)
	if err != nil {
		return nil, err
	}
	return s.tracker.Settle(ctx, jobs, nil)
}

// Latest returns the n newest jobs of dir's project as they are stored, newest first.
func (s *Service) Latest(ctx context.Context, dir string, n int) ([]*job.Job, error) {
	project, err := s.projectKey(ctx, dir)
	if err != nil {
		return nil, err
	}
	return s.store.Latest(project, n)
}

// LastRescue returns the newest rescue that a host session asked for in the project.
func (s *Service) LastRescue(ctx context.Context, p *Project, session string) (*job.Job, error) {
	last, err := s.store.LatestOf(p.Key, session, job.KindRescue)
	if errors.Is(err, store.ErrNoJob) {
		return nil, job.Errorf(job.ExitNoJob, "this session has no earlier rescue in this project").Hintf("Name a job with --resume, or leave the flag out.")
	} else if err != nil {
		return nil, err
	}
	return s.tracker.Settled(ctx, last)
}

// MarkLanded sets Landed on those of one project's jobs whose work another branch has.
func (s *Service) MarkLanded(ctx context.Context, jobs []*job.Job) {
	var open []*job.Job
	for _, j := range jobs {
		if j.Landed = j.Work.WasLanded; j.State == job.Done && j.Work.Branch != "" && !j.Landed && !j.Moved {
			open = append(open, j)
		}
	}
	if len(open) == 0 {
		return
	}
	// Where git cannot tell, none shows as landed.
	repo := s.tracker.Repo(open[0])
	tips, _ := repo.JobBranches(ctx, "")
	open = slices.DeleteFunc(open, func(j *job.Job) bool { return tips[j.ID] == "" })
	landed, _ := merge.Merger{Store: s.store}.LandedAmong(ctx, repo, open, tips)
	for _, j := range landed {
		j.Landed = true
	}
}

// Space tells how much of the disk is held. What cannot be read counts as nothing.
func (s *Service) Space() (space reply.Space) {
	space.FinishedJobs, space.FinishedBytes, _ = s.store.HeldSpace()
	if root, err := s.tracker.Settings().TreesRoot(); err == nil {
		space.KeptBytes = checktree.Size(root)
	}
	return space
}

// RoundFilter picks finished rounds of a project.
type RoundFilter = store.RoundFilter

// EachRound calls each with the rounds that h picks, newest job first. They hold only what `timing` needs.
func (s *Service) EachRound(h RoundFilter, each func(id string, kind job.Kind, r *job.Round)) error {
	return s.store.EachTimed(h, each)
}
