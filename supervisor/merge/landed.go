// Package merge takes jobs' work towards the user's branch: it forecasts
// conflicts, brings a job up to date, lands jobs, and knows what has landed.
package merge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/internal/store"
	"subagy/worktree"
)

// Merger holds what the package needs to know of the user's jobs.
type Merger struct {
	Store *store.Store
}

// Took reports whether the commit target has a job's work up to its commit
// head: by a merge, a squash or a rebase, or through `land`.
func Took(ctx context.Context, repo worktree.Repo, j *job.Job, head, target string) (bool, error) {
	for _, commit := range landedAs(j, head) {
		if took, _ := repo.Took(ctx, target, commit); took { // git may have pruned it
			return true, nil
		}
	}
	if hasUndone(ctx, repo, j, head, target) {
		return false, nil
	}
	return repo.Took(ctx, target, head)
}

// hasUndone reports whether the job has taken back, by its commit head, a part of what
// it landed on target. A merge would then add nothing, and yet there is work to land.
func hasUndone(ctx context.Context, repo worktree.Repo, j *job.Job, head, target string) bool {
	if len(j.Work.Landings) == 0 || target == "" {
		return false
	}
	last := j.Work.Landings[len(j.Work.Landings)-1]
	if last.Head == head {
		return false
	}
	// Where git cannot tell, it has pruned a commit that no branch held.
	later, _ := repo.Contains(ctx, head, last.Head)
	merged, _ := repo.Contains(ctx, target, head)
	if took, _ := repo.Took(ctx, target, last.Commit); !later || merged || !took {
		return false
	}
	picked, err := repo.Pick(ctx, target, last.Head, head)
	if err != nil || !picked.Clean {
		return false
	}
	changes, _ := repo.Changes(ctx, target, picked.Tree)
	return len(changes) > 0
}

// takenEarlier returns the latest commit of a job's earlier rounds that target has
// taken, or "". What the job has to add is then only what it has done since.
func takenEarlier(ctx context.Context, repo worktree.Repo, j *job.Job, rounds []job.Round, target string) string {
	seen := j.Work.Head
	for _, round := range slices.Backward(rounds) {
		if round.Head == "" || round.Head == seen || round.Head == round.Base || round.Base != j.Work.Base {
			continue
		}
		seen = round.Head
		if took, _ := Took(ctx, repo, j, round.Head, target); took { // a rebase by hand may have let git prune it
			return round.Head
		}
	}
	return ""
}

// landedAs lists the commits of `land` that hold the job's commit head, newest first.
func landedAs(j *job.Job, head string) (commits []string) {
	for _, landing := range slices.Backward(j.Work.Landings) {
		if landing.Head == head {
			commits = append(commits, landing.Commit, landing.Tip) // a squash may be of all that landed together
		}
	}
	return slices.Compact(commits)
}

// Landed reports whether all that the job's branch holds at tip is safe elsewhere.
func Landed(ctx context.Context, repo worktree.Repo, j *job.Job, tip string) (bool, error) {
	if tip == j.Work.Base && len(j.Work.After) > 0 {
		return true, nil // it has only what its prerequisites' branches have
	}
	// A checkout that is detached, or on a job's branch, is only trying the work out.
	current := repo.CurrentBranch(ctx)
	if strings.HasPrefix(current, worktree.Heads+job.BranchPrefix) {
		current = ""
	}
	for _, commit := range landedAs(j, tip) {
		if exists, _ := repo.ResolveCommit(ctx, commit); exists == "" { // git has pruned it
			continue
		}
		if landed, err := repo.Landed(ctx, commit, j.Work.Target, current); landed || err != nil {
			return landed, err
		}
		// A pull request is squashed into any branch, and first into one of the remote's.
		others, err := repo.BranchesLike(ctx, commit)
		if err != nil {
			return false, err
		}
		if landed, err := repo.Landed(ctx, commit, others...); landed || err != nil {
			return landed, err
		}
	}
	targets := slices.DeleteFunc([]string{j.Work.Target, current}, func(target string) bool { return hasUndone(ctx, repo, j, tip, target) })
	return repo.Landed(ctx, tip, targets...)
}

// LandedAmong returns those of a project's jobs whose work has reached another
// branch. tips has the commit at each job's branch, by id.
func (m Merger) LandedAmong(ctx context.Context, repo worktree.Repo, jobs []*job.Job, tips map[string]string) ([]*job.Job, error) {
	tipOfJob := func(j *job.Job) string { return cmp.Or(tips[j.ID], j.Work.Head) }
	// A job that did nothing has not been merged.
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job.Job) bool { return j.State.Active() || tipOfJob(j) == j.Work.Base })
	if len(jobs) == 0 {
		return nil, nil
	}
	mayHaveLanded, err := m.landedFilter(ctx, repo, jobs, tipOfJob)
	if err != nil {
		return nil, err
	}
	group, landed := parallel(), make([]*job.Job, len(jobs))
	for i, j := range jobs {
		group.Go(func() error {
			if !mayHaveLanded(j) {
				return nil
			}
			yes, err := Landed(ctx, repo, j, tipOfJob(j))
			if yes {
				landed[i] = j
			}
			return err
		})
	}
	err = group.Wait()
	return slices.DeleteFunc(landed, func(j *job.Job) bool { return j == nil }), err
}

// landedFilter returns a test that is false for most jobs that have not been
// merged, at the cost of a few git calls for them all: no other branch holds
// the job's tip, and no commit since its base has touched its files.
func (m Merger) landedFilter(ctx context.Context, repo worktree.Repo, jobs []*job.Job, tipOfJob func(*job.Job) string) (func(*job.Job) bool, error) {
	var commits []string
	touchedSince := map[string]func() (worktree.PathSet, error){}
	for _, j := range jobs {
		commits = append(commits, tipOfJob(j))
		touchedSince[j.Work.Base] = sync.OnceValues(func() (worktree.PathSet, error) { return repo.TouchedSince(ctx, j.Work.Base) })
	}
	unheld, err := repo.OnlyOnJobBranches(ctx, commits)
	return func(j *job.Job) bool {
		if !unheld[tipOfJob(j)] || len(j.Work.Landings) > 0 || tipOfJob(j) != j.Work.Head || strings.HasPrefix(j.Work.Target, worktree.Heads+job.BranchPrefix) {
			return true
		}
		rounds, err := m.Store.Rounds(j.ID)
		if err != nil || rounds[len(rounds)-1].Head != j.Work.Head {
			return true
		}
		touched, err := touchedSince[j.Work.Base]()
		files := rounds[len(rounds)-1].Files
		return err != nil || len(files) == 0 || slices.ContainsFunc(files, touched.Covers)
	}, err
}

// Standing tells how a job's work from base to head would merge into its target, now at tip.
func Standing(ctx context.Context, repo worktree.Repo, j *job.Job, tip, base, head string) (*reply.Merge, error) {
	standing, err := repo.Standing(ctx, j.Work.Target, tip, base, head)
	if err == nil && standing.Merged && hasUndone(ctx, repo, j, head, tip) {
		standing.Merged = false
		return standing, nil
	}
	if err != nil || standing.Merged || standing.Behind == 0 || standing.Clean && len(j.Work.Landings) == 0 {
		return standing, err
	}
	// Work that was squashed in can look like a conflict, once the same lines have changed again.
	if standing.Merged, err = Took(ctx, repo, j, head, tip); standing.Merged {
		standing.Clean, standing.Conflicts = true, []string{}
	}
	return standing, err
}
