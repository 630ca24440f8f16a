package merge

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"subagy/acceptance"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/supervisor/workspace"
	"subagy/worktree"
)

// Checking is what a command needs in order to run checks itself.
type Checking struct {
	Config   *config.Config
	Owner    string // the token of this process, which has a scratch folder
	Progress acceptance.Progress
}

// checkTogether runs the checks of the repository and of each job on the commit that holds them all.
func (m Merger) checkTogether(ctx context.Context, p *worktree.Checkout, check *Checking, jobs []*job.Job, commit string) (*reply.Combined, error) {
	settings, err := config.LoadRepo(p.Root)
	if err != nil {
		return nil, err
	}
	all := acceptance.Combination{
		Base: p.Head, Head: commit, Sparse: p.GitDir, RepoChecks: settings.Checks, Logs: m.freshLogs(p, check.Owner), Progress: check.Progress,
	}
	for _, j := range jobs {
		spec, err := m.Store.Spec(j.ID)
		if err != nil {
			return nil, err
		}
		rounds, err := m.Store.Rounds(j.ID)
		if err != nil {
			return nil, err
		}
		judged := rounds[len(rounds)-1].Judgement
		if all.Specs = append(all.Specs, acceptance.JobSpec{Spec: spec, Prefix: j.Prefix(), Judged: judged}); j.Progress.Accepted {
			all.Accepted = append(all.Accepted, judged)
		}
	}

	// The checks are the checkout's own, and no job's.
	here := workspace.Options{
		Home: m.Store.Home, Config: check.Config, Owner: check.Owner,
		Job: &job.Job{Project: p.Key, Root: p.Root, Dir: p.Root}, Spec: &job.Spec{Origin: p.Head},
	}
	settings.Apply(here.Spec)
	project, err := workspace.Project(ctx, here, p.Repo)
	if err != nil {
		return nil, err
	}
	checker := acceptance.NewChecker(ctx, project, m.Store)
	defer checker.Close()
	judged, err := checker.JudgeCombination(ctx, all)
	return &reply.Combined{
		Jobs: job.IDs(jobs), Verdict: judged.Verdict, Checks: job.OrEmpty(judged.Checks), Problems: job.OrEmpty(judged.Problems), Tests: judged.Tests,
	}, err
}

// freshLogs names a folder for the checks' output, and deletes those of earlier calls that have ended.
func (m Merger) freshLogs(p *worktree.Checkout, owner string) string {
	dir := m.Store.Home.Combinations(p.Key)
	earlier, _ := os.ReadDir(dir)
	for _, entry := range earlier {
		if !proc.Held(m.Store.Home.Alive(entry.Name())) {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	earlier, _ = os.ReadDir(filepath.Join(dir, owner))
	return filepath.Join(dir, owner, strconv.Itoa(len(earlier)+1))
}
