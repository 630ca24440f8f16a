package supervisor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
)

// Forecast trial-merges jobs into the checkout's branch and into each other.
// With no jobs given it takes every good one that is not merged yet. With check
// it also runs their checks on all that merge, together.
func (s *Service) Forecast(ctx context.Context, p *Project, jobs []*job.Job, check bool) (*reply.Forecast, error) {
	if p.Head == "" {
		return nil, job.Errorf(job.ExitNoRepository, "%s has no commit to merge into", p.Root).Hintf("Run this in the checkout that you will merge in.")
	}
	candidates, err := s.candidates(ctx, p, jobs)
	if err != nil {
		return nil, err
	}
	repo := p.Repo
	if !check { // checks need the commits to be in the repository
		var done func()
		if repo, done, err = repo.Trial(); err != nil {
			return nil, err
		}
		defer done()
	}
	f := &reply.Forecast{
		Target: cmp.Or(worktree.Short(p.Branch), "HEAD"), Titles: map[string]string{},
		Order: []string{}, NeedSync: []string{}, Commands: []string{},
	}
	if candidates, err = tryAlone(ctx, repo, p.Head, candidates); err != nil {
		return nil, err
	}
	if f.Conflicts, err = clashes(ctx, repo, candidates); err != nil {
		return nil, err
	}

	combined, merged := p.Head, []*candidate{}
	for _, c := range inOrder(candidates, f.Conflicts) {
		f.Titles[c.ID] = c.Title
		if c.tip != c.Work.Head {
			f.Moved = append(f.Moved, c.ID)
		}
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
			f.NeedSync = append(f.NeedSync, c.ID)
			continue
		}
		if combined, err = repo.NewCommit(ctx, next.Tree, "Trial merge", combined, c.tip); err != nil {
			return nil, err
		}
		merged, f.Order, f.Commands = append(merged, c), append(f.Order, c.ID), append(f.Commands, "git merge "+c.Work.Branch)
	}
	f.Order = append(f.Order, f.NeedSync...)
	if check && len(merged) > 0 {
		f.Combined, err = s.checkTogether(ctx, p, merged, combined)
	}
	return f, err
}

func (s *Service) candidates(ctx context.Context, p *Project, jobs []*job.Job) ([]*candidate, error) {
	tips, err := p.JobBranches(ctx, p.Head)
	if err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		for id, tip := range tips {
			if j, err := s.Store.Job(id); err == nil && j.Project == p.Key && j.Good() && !j.Cleaned && belongs(ctx, p, j, tip) {
				jobs = append(jobs, j)
			}
		}
	}
	var candidates []*candidate
	for _, j := range jobs {
		switch {
		case j.State.Active():
			return nil, stillActive(j, job.ExitNotFinished)
		case j.Mode != job.InWorktree || j.Project != p.Key:
			return nil, job.Errorf(job.ExitUsage, "job %s has no branch in this repository", j.ID).Hintf("Leave it out.")
		case tips[j.ID] != "":
			candidates = append(candidates, &candidate{Job: j, tip: tips[j.ID]})
		}
	}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.ID, b.ID))
	})
	return candidates, nil
}

// belongs reports whether merging a job here would bring only jobs' work, and
// none of another branch that it started from.
func belongs(ctx context.Context, p *Project, j *job.Job, tip string) bool {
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
func inOrder(candidates []*candidate, conflicts []reply.Clash) []*candidate {
	count, byID := map[string]int{}, map[string]*candidate{}
	for _, clash := range conflicts {
		for _, id := range clash.Jobs {
			count[id]++
		}
	}
	for _, c := range candidates {
		byID[c.ID] = c
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(count[a.ID], count[b.ID]) })

	var ordered []*candidate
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
	for _, c := range candidates {
		place(c.ID)
	}
	return ordered
}
