package supervisor

import (
	"context"

	"subagy/acceptance"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/supervisor/merge"
)

// Forecast trial-merges jobs into the checkout's branch and into each other.
// With a progress, which hears how that goes, it also runs their checks together.
func (s *Service) Forecast(ctx context.Context, p *Project, jobs []*job.Job, progress acceptance.Progress) (*reply.Forecast, error) {
	var check *merge.Checking
	if progress != nil {
		var release func()
		var err error
		if check, release, err = s.checking(progress); err != nil {
			return nil, err
		}
		defer release()
	}
	return merge.Merger{Store: s.store}.Forecast(ctx, p, jobs, check)
}

// Landing says where jobs are to land.
type Landing = merge.LandOptions

// Land makes a commit of each job, checks them together, and moves the branch.
func (s *Service) Land(ctx context.Context, p *Project, jobs []*job.Job, o Landing, progress acceptance.Progress) (*reply.Landing, error) {
	if err := byPerson("land"); err != nil {
		return nil, err
	}
	check, release, err := s.checking(progress)
	if err != nil {
		return nil, err
	}
	defer release()
	return merge.Merger{Store: s.store}.Land(ctx, p, jobs, o, check)
}

// checking readies this process to run checks itself.
func (s *Service) checking(progress acceptance.Progress) (check *merge.Checking, release func(), err error) {
	if err := s.canStart(); err != nil {
		return nil, nil, err
	}
	owner, release, err := s.tracker.BorrowScratch()
	if err == nil {
		proc.Supervise(owner)
	}
	return &merge.Checking{Config: s.tracker.Settings(), Owner: owner, Progress: progress}, release, err
}
