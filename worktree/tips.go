package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/job"
)

// Tips returns the commit at each ref, or "" where there is none. It starts git
// only for those that have no file of their own with a commit in it.
func (r Repo) Tips(ctx context.Context, refs ...string) ([]string, error) {
	tips := make([]string, len(refs))
	var unknown []string
	needsGit := false
	for i, ref := range refs {
		text, err := os.ReadFile(filepath.Join(r.Common, ref))
		if tip := strings.TrimSpace(string(text)); tip == "" || strings.HasPrefix(tip, "ref:") {
			unknown, needsGit = append(unknown, ref), needsGit || !errors.Is(err, fs.ErrNotExist)
		} else {
			tips[i] = tip
		}
	}
	// The packed refs are looked for last, since git writes them before it removes a ref's file.
	if len(unknown) == 0 || !needsGit && !r.usesReftable() && !fsutil.Exists(filepath.Join(r.Common, "packed-refs")) {
		return tips, nil
	}
	found, err := r.ObjectIDs(ctx, unknown...)
	for i := range tips {
		if tips[i] == "" && len(found) > 0 {
			tips[i], found = found[0], found[1:]
		}
	}
	return tips, err
}

// ObjectIDs returns the id of what each name, such as a ref or COMMIT:PATH, stands for, or "".
func (r Repo) ObjectIDs(ctx context.Context, names ...string) ([]string, error) {
	ids, err := r.git("cat-file", "--batch-check=%(objectname)").input(strings.Join(names, "\n") + "\n").lines(ctx)
	for i, id := range ids {
		if strings.Contains(id, " ") { // "NAME missing"
			ids[i] = ""
		}
	}
	return ids, err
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
