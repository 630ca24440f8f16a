package worktree

import (
	"context"
	"slices"
	"strings"

	"subagy/internal/job"
)

// otherBranches selects, in a revision walk, every branch that is no job's.
var otherBranches = []string{"--exclude=" + job.BranchPrefix + "*", "--branches", "--exclude=*/" + job.BranchPrefix + "*", "--remotes"}

// OnlyOnJobBranches returns those of commits, and of their ancestors, that no other branch holds.
func (r Repo) OnlyOnJobBranches(ctx context.Context, commits []string) (map[string]bool, error) {
	args := append([]string{"rev-list", "--ignore-missing", "--stdin", "--not"}, otherBranches...)
	listed, err := r.git(args...).input(strings.Join(commits, "\n") + "\n").lines(ctx)
	only := make(map[string]bool, len(listed))
	for _, commit := range listed {
		only[commit] = true
	}
	return only, err
}

// TouchedSince lists the paths that commits on those other branches, and not in base, have changed.
func (r Repo) TouchedSince(ctx context.Context, base string) (PathSet, error) {
	args := slices.Concat([]string{"log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--diff-merges=first-parent"}, otherBranches)
	paths, err := r.git(append(args, "^"+base, "--")...).fields(ctx)
	return NewPathSet(paths), err
}

// Landed reports whether the work up to tip is safe without its job's branch:
// another branch contains it, or one of the targets took its changes in a
// squash or a rebase.
func (r Repo) Landed(ctx context.Context, tip string, targets ...string) (bool, error) {
	if only, err := r.OnlyOnJobBranches(ctx, []string{tip}); err != nil || !only[tip] {
		return err == nil, err
	}
	targets = slices.Compact(slices.DeleteFunc(targets, func(t string) bool { return t == "" }))
	for _, target := range targets {
		if merged, _ := r.Contains(ctx, target, tip); merged { // it may be a job's branch, or gone
			return true, nil
		}
	}
	trial, done, err := r.Trial()
	if err != nil {
		return false, err
	}
	defer done()
	for _, target := range targets {
		if squashed, err := trial.squashed(ctx, tip, target); squashed || err != nil {
			return squashed, err
		}
	}
	return false, nil
}

// Took reports whether target has the work up to tip, by a merge, a squash or a rebase.
func (r Repo) Took(ctx context.Context, target, tip string) (bool, error) {
	if merged, err := r.Contains(ctx, target, tip); merged || err != nil {
		return merged, err
	}
	return r.squashed(ctx, tip, target)
}

// squashed looks for a commit of the target to which merging tip adds nothing.
// That is usually its newest, unless the same lines have been changed since.
func (r Repo) squashed(ctx context.Context, tip, target string) (bool, error) {
	const mostCommits, mostPaths = 30, 100
	newest, err := r.ResolveCommit(ctx, target)
	if newest == "" {
		return false, err
	}
	fork, err := r.MergeBase(ctx, newest, tip)
	if fork == "" || fork == newest {
		return false, err
	}
	changes, err := r.Changes(ctx, fork, tip)
	if err != nil || len(changes) == 0 {
		return false, err
	}
	args := append([]string{"rev-list", "--full-history", "--topo-order", "--reverse", fork + ".." + newest, "--"}, Paths(changes[:min(len(changes), mostPaths)])...)
	touching, err := r.git(args...).with("GIT_LITERAL_PATHSPECS=1").lines(ctx)
	if len(touching) == 0 {
		return false, err
	}
	for _, commit := range append([]string{newest}, touching[:min(len(touching), mostCommits)]...) {
		merged, err := r.Merge(ctx, commit, tip)
		if err != nil {
			return false, err
		}
		if tree, err := r.treeOf(ctx, commit); err != nil || merged.Clean && tree == merged.Tree {
			return err == nil, err
		}
	}
	return false, nil
}
