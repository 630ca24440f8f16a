package supervisor

import (
	"cmp"
	"context"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"subagy/acceptance"
	"subagy/internal/agent"
	"subagy/internal/job"
	"subagy/worktree"
	"subagy/worktree/site"
)

// candidate is a job's branch on trial.
type candidate struct {
	*job.Job
	tip     string
	merged  string           // the target with this branch merged in; "" if they conflict
	touches worktree.PathSet // what that changes in the target
}

// Forecast trial-merges jobs into the checkout's branch and into each other.
// With no jobs given it takes every good one that is not merged yet. With check
// it also runs their checks on all that merge, together.
func (s *Service) Forecast(ctx context.Context, p *Project, jobs []*job.Job, check bool) (*job.Forecast, error) {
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
	f := &job.Forecast{
		Target: cmp.Or(worktree.Short(p.Branch), "HEAD"), Titles: map[string]string{},
		Order: []string{}, NeedSync: []string{}, Commands: []string{},
	}
	if f.Conflicts, err = clashes(ctx, repo, p.Head, candidates); err != nil {
		return nil, err
	}

	combined, merged := p.Head, []*candidate{}
	for _, c := range inOrder(candidates, f.Conflicts) {
		f.Titles[c.ID] = c.Title
		next := worktree.Merged{}
		if c.merged != "" && !slices.ContainsFunc(c.Work.After, func(n job.Needed) bool { return slices.Contains(f.NeedSync, n.ID) }) {
			if next, err = repo.Merge(ctx, combined, c.tip); err != nil {
				return nil, err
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
	asked := len(jobs) > 0
	if !asked {
		for id := range maps.Keys(tips) {
			if j, err := s.Store.Job(id); err == nil && j.Good() && !j.Cleaned {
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

// clashes merges each candidate into the target, and then each pair that
// touches the same paths, since no other pair can conflict.
func clashes(ctx context.Context, repo worktree.Repo, target string, candidates []*candidate) ([]job.Clash, error) {
	n := len(candidates)
	found := make([]job.Clash, n*n) // [i*n+k]; a job against the target is on the diagonal
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU() + 1)
	for i, c := range candidates {
		group.Go(func() error {
			trial, err := repo.Merge(ctx, target, c.tip)
			if err != nil {
				return err
			}
			changes, err := repo.Changes(ctx, target, trial.Tree)
			if c.touches = worktree.NewPathSet(worktree.Paths(changes)); err != nil || !trial.Clean {
				found[i*n+i] = job.Clash{Jobs: []string{c.ID}, Files: trial.Conflicts}
				return err
			}
			c.merged, err = repo.NewCommit(ctx, trial.Tree, "Trial merge", target, c.tip)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, a := range candidates {
		for k := i + 1; k < n; k++ {
			if b := candidates[k]; a.touches.Meets(b.touches) {
				group.Go(func() error {
					ours, theirs := a.merged, b.merged
					if ours == "" || theirs == "" { // its conflict with the target is not the pair's
						ours, theirs = a.tip, b.tip
					}
					trial, err := repo.Merge(ctx, ours, theirs)
					if !trial.Clean {
						found[i*n+k] = job.Clash{Jobs: []string{a.ID, b.ID}, Files: trial.Conflicts}
					}
					return err
				})
			}
		}
	}
	err := group.Wait()
	return slices.DeleteFunc(found, func(c job.Clash) bool { return c.Jobs == nil }), err
}

// inOrder puts each job after those it builds on, and otherwise those with
// fewer conflicts first, so that as many as possible merge without a sync.
func inOrder(candidates []*candidate, conflicts []job.Clash) []*candidate {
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

// checkTogether runs every job's checks on the commit that holds them all.
func (s *Service) checkTogether(ctx context.Context, p *Project, jobs []*candidate, commit string) (*job.Combined, error) {
	if err := s.canStart(); err != nil {
		return nil, err
	}
	combined := &job.Combined{Verdict: job.Unverified, Checks: []job.Check{}}
	trial := acceptance.Trial{Commit: commit, Logs: s.Home.Job(jobs[0].ID).Forecast()}
	var spec *job.Spec
	for _, c := range jobs {
		var err error
		if spec, err = s.Store.Spec(c.ID); err != nil {
			return nil, err
		}
		combined.Jobs, trial.Changed = append(combined.Jobs, c.ID), slices.AppendSeq(trial.Changed, maps.Keys(c.touches))
		fresh := slices.DeleteFunc(acceptance.Commands(spec, c.Prefix()), func(c site.Command) bool { return slices.Contains(trial.Commands, c) })
		trial.Commands = append(trial.Commands, fresh...)
	}
	if len(trial.Commands) == 0 {
		return combined, nil
	}

	owner, release, err := s.borrowScratch()
	if err != nil {
		return nil, err
	}
	defer release()
	here := *jobs[0].Job
	here.Root, here.Dir, spec.Origin = p.Root, p.Root, p.Head
	space, err := s.workspace(ctx, &here, spec, owner)
	if err != nil {
		return nil, err
	}
	os.RemoveAll(trial.Logs)
	lab, err := space.openLab(ctx, s.Home.Scratch(owner), p.Head, true, trial.Logs, agent.Needs{})
	if err != nil {
		return nil, err
	}
	trial.Logs += "/check"
	if combined.Checks, err = lab.Check(ctx, trial); err != nil {
		return nil, err
	}
	combined.Verdict = job.Pass
	if slices.ContainsFunc(combined.Checks, func(c job.Check) bool { return !c.Passed }) {
		combined.Verdict = job.Fail
	}
	return combined, nil
}
