package supervisor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"subagy/internal/job"
)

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
