package merge

import (
	"cmp"
	"context"
	"slices"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
)

// Forecast trial-merges jobs into the checkout's branch and into each other.
// With no jobs given it takes every one that succeeded and that is not merged yet. With check
// it also runs their checks on all that merge, together.
func (m Merger) Forecast(ctx context.Context, p *worktree.Checkout, jobs []*job.Job, check *Checking) (*reply.Forecast, error) {
	if p.Head == "" {
		return nil, job.Errorf(job.ExitNoRepository, "%s has no commit to merge into", p.Root).Hintf("Run this in the checkout that you will merge in.")
	}
	trials, moved, err := m.trials(ctx, p, jobs)
	if err != nil {
		return nil, err
	}
	repo := p.Repo
	if check == nil { // checks need the commits to be in the repository
		var done func()
		if repo, done, err = repo.Trial(); err != nil {
			return nil, err
		}
		defer done()
	}
	f := &reply.Forecast{
		Target: cmp.Or(worktree.Short(p.Branch), "HEAD"), Titles: map[string]string{},
		Order: []string{}, NeedSync: []string{}, SyncCommands: []string{}, Commands: []string{}, Moved: moved,
	}
	if trials, err = tryAlone(ctx, repo, p.Head, trials); err != nil {
		return nil, err
	}
	if f.Conflicts, err = clashes(ctx, repo, trials); err != nil {
		return nil, err
	}

	combined, merged := p.Head, []*trial{}
	for _, c := range inOrder(trials, f.Conflicts) {
		f.Titles[c.ID] = c.Title
		next := worktree.Merged{}
		if c.merged != "" && !slices.ContainsFunc(c.Work.After, func(n job.Needed) bool { return slices.Contains(f.NeedSync, n.ID) }) {
			if next, err = repo.Merge(ctx, combined, c.tip); err != nil {
				return nil, err
			}
			if !next.Clean {
				if f.Conflicts, err = explain(ctx, repo, f.Conflicts, merged, c, next.Conflicts); err != nil {
					return nil, err
				}
			}
		}
		if !next.Clean {
			f.NeedSync, f.SyncCommands = append(f.NeedSync, c.ID), append(f.SyncCommands, syncCommand(p, c.Job))
			continue
		}
		if combined, err = repo.NewCommit(ctx, next.Tree, "Trial merge", combined, c.tip); err != nil {
			return nil, err
		}
		merged, f.Order, f.Commands = append(merged, c), append(f.Order, c.ID), append(f.Commands, "git merge "+c.Work.Branch)
		if c.Trust() == job.MayLand {
			f.MayLand = append(f.MayLand, c.ID)
		}
	}
	f.Order = append(f.Order, f.NeedSync...)
	if check != nil && len(merged) > 0 {
		f.Combined, err = m.checkTogether(ctx, p, check, jobsOf(merged), combined)
	}
	return f, err
}

// syncCommand brings a job up to date with the branch that is checked out.
func syncCommand(p *worktree.Checkout, j *job.Job) string {
	if p.Branch == "" || p.Branch == j.Work.Target {
		return "sub-agy sync " + j.ID
	}
	return "sub-agy sync " + j.ID + " --onto " + job.ShellWord(worktree.Short(p.Branch))
}

func jobsOf(trials []*trial) (jobs []*job.Job) {
	for _, t := range trials {
		jobs = append(jobs, t.Job)
	}
	return jobs
}

// trials returns the branches to try, and the ids of the jobs whose verdicts are about other commits.
func (m Merger) trials(ctx context.Context, p *worktree.Checkout, named []*job.Job) (trials []*trial, moved []string, err error) {
	tips, err := p.JobBranches(ctx, p.Head)
	if err != nil {
		return nil, nil, err
	}
	jobs := named
	if len(named) == 0 {
		jobs = slices.DeleteFunc(m.waiting(ctx, p, tips), func(j *job.Job) bool { return j.State != job.Done || j.Cleaned })
	}
	for _, j := range slices.SortedFunc(slices.Values(jobs), job.ByDispatch) {
		switch {
		case j.State.Active():
			return nil, nil, job.StillActive(j, job.ExitNotFinished)
		case j.Mode != job.InWorktree || j.Project != p.Key:
			return nil, nil, job.Errorf(job.ExitUsage, "job %s has no branch in this repository", j.ID).Hintf("Leave it out.")
		case tips[j.ID] != "" && (len(named) > 0 || j.Trust() >= job.Succeeded):
			trials = append(trials, &trial{Job: j, tip: tips[j.ID]})
		}
		if j.Moved {
			moved = append(moved, j.ID)
		}
	}
	return trials, moved, nil
}

// waiting returns the jobs that have the branches in tips and are meant for this checkout.
func (m Merger) waiting(ctx context.Context, p *worktree.Checkout, tips map[string]string) (jobs []*job.Job) {
	for id, tip := range tips {
		if j, err := m.Store.Job(id); err == nil && j.Project == p.Key && j.Parent == "" && belongs(ctx, p, j, tip) {
			j.SeeBranch(tip)
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// belongs reports whether merging a job here would bring only jobs' work, and
// none of another branch that it started from.
func belongs(ctx context.Context, p *worktree.Checkout, j *job.Job, tip string) bool {
	if j.Work.Target == p.Branch || j.Work.Target == "" {
		return true
	}
	fork, _ := p.MergeBase(ctx, j.Work.Target, tip) // a branch that is gone has no claim on it
	if fork == "" {
		return true
	}
	has, _ := p.Contains(ctx, p.Head, fork)
	return has
}

// inOrder puts each job after those it builds on, and otherwise those with
// fewer conflicts first, so that as many as possible merge without a sync.
func inOrder(trials []*trial, conflicts []reply.Clash) []*trial {
	count, byID := map[string]int{}, map[string]*trial{}
	for _, clash := range conflicts {
		for _, id := range clash.Jobs {
			count[id]++
		}
	}
	for _, c := range trials {
		byID[c.ID] = c
	}
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(count[a.ID], count[b.ID]) })

	var ordered []*trial
	var place func(id string)
	place = func(id string) {
		if c := byID[id]; c != nil {
			delete(byID, id)
			for _, need := range c.Work.After {
				place(need.ID)
			}
			ordered = append(ordered, c)
		}
	}
	for _, c := range trials {
		place(c.ID)
	}
	return ordered
}
