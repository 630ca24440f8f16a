package acceptance

import (
	"context"
	"path/filepath"
	"slices"

	"subagy/acceptance/checktree"
	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/worktree"
)

// Combination is the work of several jobs together, on top of a branch's tip.
type Combination struct {
	Base, Head string // the tip, and the commit that adds the jobs to it
	Sparse     string // as in Case
	Specs      []JobSpec
	RepoChecks []string        // as the checkout has them now
	Accepted   []job.Judgement // of the jobs that a person accepted as they were

	Logs     string
	Progress Progress
}

// JobSpec is what one job of a combination was asked.
type JobSpec struct {
	Spec   *job.Spec
	Prefix string
}

// JudgeCombination runs the repository's checks and each job's on the combined
// commit, which needs no proof. The verdict is Fail only for a failure that is
// new: one that was accepted, or that the tip has too, is a problem that does not fail.
func (k *Checker) JudgeCombination(ctx context.Context, c Combination) (job.Judgement, error) {
	commands := Commands(&job.Spec{RepoChecks: c.RepoChecks}, "")
	for _, one := range c.Specs {
		fresh := slices.DeleteFunc(Commands(one.Spec, one.Prefix), func(c environment.Command) bool { return slices.Contains(commands, c) })
		commands = append(commands, fresh...)
	}
	if len(commands) == 0 {
		return job.Judgement{Verdict: job.Unverified, Problems: []job.Problem{{Kind: job.NoChecks, Detail: "no check ran"}}}, nil
	}
	changes, err := k.project.Repo.Changes(ctx, c.Base, c.Head)
	if err != nil {
		return job.Judgement{}, err
	}
	k.tree = checktree.Open(k.life, k.project, checktree.Start{Commit: c.Base, Trusted: true, Sparse: c.Sparse, Logs: c.Logs})
	ran, err := k.tree.Run(ctx, checktree.Trial{Commit: c.Head, Commands: commands, Logs: filepath.Join(c.Logs, "check"), Changed: worktree.Paths(changes)})
	judged := job.Judgement{Verdict: job.Pass, Checks: ran.Checks}
	if failed := ran.Failed(); failed != nil {
		judged.Verdict, judged.Problems = job.Fail, []job.Problem{{Kind: job.CheckFailed, Detail: exited(*failed)}}
	}
	return judged, err
}
