package supervisor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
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
	for _, j := range jobs {
		tips[j.ID] = cmp.Or(tips[j.ID], j.Work.Head)
	}
	// A job that did nothing has not been merged.
	jobs, err = s.Settle(ctx, jobs, func(j *job.Job) bool { return !j.State.Active() && tips[j.ID] != j.Work.Base })
	if err != nil {
		return nil, err
	}
	slices.SortFunc(jobs, func(a, b *job.Job) int { return a.CreatedAt.Compare(b.CreatedAt) })

	mayHaveLanded, err := s.landingSieve(ctx, p, jobs, tips)
	if err != nil {
		return nil, err
	}
	group, landed := trials(), make([]*job.Job, len(jobs))
	for i, j := range jobs {
		group.Go(func() error {
			if !mayHaveLanded(j) {
				return nil
			}
			yes, err := s.landed(ctx, j, tips[j.ID])
			if yes {
				landed[i] = j
			}
			return err
		})
	}
	err = group.Wait()
	return slices.DeleteFunc(landed, func(j *job.Job) bool { return j == nil }), err
}

// landingSieve returns a test that is false for most jobs that have not been
// merged, at the cost of a few git calls for them all: no other branch holds
// the job's tip, and no commit since its base has touched its files.
func (s *Service) landingSieve(ctx context.Context, p *Project, jobs []*job.Job, tips map[string]string) (func(*job.Job) bool, error) {
	var commits []string
	touchedSince := map[string]func() (worktree.PathSet, error){}
	for _, j := range jobs {
		commits = append(commits, tips[j.ID])
		touchedSince[j.Work.Base] = sync.OnceValues(func() (worktree.PathSet, error) { return p.TouchedSince(ctx, j.Work.Base) })
	}
	unheld, err := p.OnlyOnJobBranches(ctx, commits)
	return func(j *job.Job) bool {
		if !unheld[tips[j.ID]] || tips[j.ID] != j.Work.Head || strings.HasPrefix(j.Work.Target, worktree.Heads+job.BranchPrefix) {
			return true
		}
		rounds, err := s.Store.Rounds(j.ID)
		if err != nil || rounds[len(rounds)-1].Head != j.Work.Head {
			return true
		}
		touched, err := touchedSince[j.Work.Base]()
		files := rounds[len(rounds)-1].Files
		return err != nil || len(files) == 0 || slices.ContainsFunc(files, touched.Covers)
	}, err
}

// Purge removes every trace of a project's jobs that ended before a time, but
// for those that are unharvested or unmerged.
func (s *Service) Purge(ctx context.Context, p *Project, before time.Time, dryRun bool) (*reply.Purge, error) {
	jobs, err := s.Store.FinishedBefore(p.Key, before)
	if err != nil {
		return nil, err
	}
	report := &reply.Purge{DryRun: dryRun, Purged: []reply.Cleaned{}, Spared: []reply.Cleaned{}}
	for _, j := range jobs {
		if !j.Harvested {
			report.Spared = append(report.Spared, reply.Cleaned{JobID: j.ID, Title: j.Title, Kept: "nobody has read its result"})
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
