package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/job"
)

// BranchTips returns the commit at each branch, or "" where there is none. It
// starts git only for those that have no file of their own.
func (r Repo) BranchTips(ctx context.Context, branches []string) ([]string, error) {
	tips := make([]string, len(branches))
	var unknown []string
	for i, branch := range branches {
		text, _ := os.ReadFile(filepath.Join(r.Common, Heads, branch))
		if tips[i] = strings.TrimSpace(string(text)); tips[i] == "" {
			unknown = append(unknown, Heads+branch)
		}
	}
	if len(unknown) == 0 || !r.usesReftable() && !fsutil.Exists(filepath.Join(r.Common, "packed-refs")) {
		return tips, nil
	}
	found, err := r.Tips(ctx, unknown...)
	for i := range tips {
		if tips[i] == "" && len(found) > 0 {
			tips[i], found = found[0], found[1:]
		}
	}
	return tips, err
}

// JobCommits returns the newest commit of each job, by id, among those that head
// has and that neither another kind of branch nor one of known does.
func (r Repo) JobCommits(ctx context.Context, head string, known []string) (map[string]string, error) {
	args := []string{"log", "--topo-order", "--ignore-missing", "--no-show-signature", "--format=%H %(trailers:key=Job,valueonly,separator=%x20)", head, "--not"}
	lines, err := r.git(slices.Concat(args, otherBranches, known, []string{"--"})...).lines(ctx)
	commits := map[string]string{}
	for _, line := range slices.Backward(lines) {
		if commit, id, _ := strings.Cut(line, " "); job.IsID(id) {
			commits[id] = commit
		}
	}
	return commits, err
}
