package cleanup

import (
	"context"
	"os"
	"slices"
	"time"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/supervisor/merge"
	"subagy/worktree"
)

// Merged returns a project's finished jobs whose work has reached another
// branch, among those with a worktree or, if branches is set, a branch.
func (c Cleaner) Merged(ctx context.Context, p *worktree.Checkout, branches bool) ([]*job.Job, error) {
	if p.Plain {
		return nil, nil
	}
	tips, err := p.JobBranches(ctx, "")
	if err != nil {
		return nil, err
	}
	jobs, err := c.Store.Uncleaned(p.Key)
	if err != nil {
		return nil, err
	}
	if branches {
		for id := range tips {
			if j, err := c.Store.Job(id); err == nil && j.Cleaned && j.Parent == "" && j.Project == p.Key {
				jobs = append(jobs, j)
			}
		}
	}
	if jobs, err = c.Settle(ctx, jobs, nil); err != nil {
		return nil, err
	}
	slices.SortFunc(jobs, func(a, b *job.Job) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return merge.Merger{Store: c.Store}.LandedAmong(ctx, p.Repo, jobs, tips)
}

// Purge removes every trace of a project's jobs that ended before a time, but
// for those that are unharvested or unmerged.
func (c Cleaner) Purge(ctx context.Context, p *worktree.Checkout, before time.Time, dryRun bool) (*reply.Purge, error) {
	jobs, err := c.Store.FinishedBefore(p.Key, before)
	if err != nil {
		return nil, err
	}
	report := &reply.Purge{DryRun: dryRun, Purged: []reply.Cleaned{}, Spared: []reply.Cleaned{}}
	for _, j := range jobs {
		if !j.Harvested {
			report.Spared = append(report.Spared, reply.Cleaned{JobID: j.ID, Title: j.Title, Kept: "nobody has read its result"})
			continue
		}
		done, err := c.Clean(ctx, j, Options{DeleteBranch: true, Purge: true, dryRun: dryRun})
		if err != nil {
			done.Kept = err.Error()
			report.Spared = append(report.Spared, done)
		} else {
			report.Purged = append(report.Purged, done)
		}
	}
	return report, ctx.Err()
}

// Sweep removes the scratch folders of processes that were killed. If records
// have been purged, it also rids the database's files of their traces.
func (c Cleaner) Sweep(purged bool) error {
	entries, _ := os.ReadDir(c.Home.Scratch(""))
	for _, entry := range entries {
		if !proc.Held(c.Home.Alive(entry.Name())) {
			_ = fsutil.RemoveAll(c.Home.Scratch(entry.Name())) // the next sweep tries again
		}
	}
	c.Home.ForgetOldSessions()
	if !purged {
		return nil
	}
	return c.Store.Scrub()
}
