package supervisor

import (
	"context"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor/cleanup"
)

// Cleaning says what to remove besides a job's worktree.
type Cleaning = cleanup.Options

// Cleaner removes what finished jobs leave behind.
type Cleaner interface {
	Clean(context.Context, *job.Job, Cleaning) (reply.Cleaned, error)
	Merged(ctx context.Context, p *Project, branches bool) ([]*job.Job, error)
	Purge(ctx context.Context, p *Project, before time.Time, dryRun bool) (*reply.Purge, error)
	Sweep(purged bool) error
}

// Cleaner returns the one for the user's jobs.
func (s *Service) Cleaner() Cleaner { return cleanup.Cleaner{Tracker: s.tracker} }
