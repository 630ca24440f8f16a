package worktree

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"subagy/internal/job"
)

// Merged is the outcome of merging two commits without a work tree.
type Merged struct {
	Tree      string // with conflict markers, if it is not clean
	Clean     bool
	Conflicts []string

	sides map[string][2]Entry // ours and theirs of each conflict; zero where a side has none
}

// Merge merges two commits as `git merge` would, and changes nothing but the object store.
func (r Repo) Merge(ctx context.Context, ours, theirs string) (Merged, error) {
	out, err := r.git("merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs).text(ctx)
	fields := strings.Split(strings.TrimRight(out, "\x00"), "\x00")
	if err != nil && (!exited(err, 1) || fields[0] == "") {
		return Merged{}, err
	}
	merged := Merged{Tree: fields[0], Clean: err == nil, Conflicts: []string{}, sides: map[string][2]Entry{}}
	for _, field := range fields[1:] {
		entry, path, _ := strings.Cut(field, "\t")
		sides, seen := merged.sides[path]
		if !seen {
			merged.Conflicts = append(merged.Conflicts, path)
		}
		if part := strings.Fields(entry); part[2] != "1" { // mode, id, stage
			sides[part[2][0]-'2'] = Entry{part[0], part[1]}
		}
		merged.sides[path] = sides
	}
	return merged, nil
}

// Combine returns a commit that contains both, which is one of them if it
// already does. If they conflict, the commit holds the markers.
func (r Repo) Combine(ctx context.Context, ours, theirs, message string) (string, Merged, error) {
	tips, err := r.git("merge-base", "--independent", ours, theirs).lines(ctx)
	if err != nil {
		return "", Merged{}, err
	}
	if len(tips) == 1 {
		return tips[0], Merged{Clean: true}, nil
	}
	merged, err := r.Merge(ctx, ours, theirs)
	if err != nil {
		return "", merged, err
	}
	commit, err := r.NewCommit(ctx, merged.Tree, message, ours, theirs)
	return commit, merged, err
}

// Standing tells how the work from base to head would merge into the ref target, now at tip.
func (r Repo) Standing(ctx context.Context, target, tip, base, head string) (*job.Merge, error) {
	standing := &job.Merge{Clean: true, Conflicts: []string{}, Target: Short(target)}
	if tip == base {
		return standing, nil
	}
	counts, err := r.git("rev-list", "--left-right", "--count", tip+"..."+head).text(ctx)
	if err != nil {
		return nil, err
	}
	behind, ahead, _ := strings.Cut(counts, "\t")
	standing.Behind, _ = strconv.Atoi(behind)
	standing.Merged = ahead == "0" && head != base
	if behind == "0" || ahead == "0" {
		return standing, nil
	}
	trial, done, err := r.Trial()
	if err != nil {
		return nil, err
	}
	defer done()
	merged, err := trial.Merge(ctx, tip, head)
	standing.Clean, standing.Conflicts = merged.Clean, job.OrEmpty(merged.Conflicts)
	return standing, err
}

// MergeBase returns the best common ancestor of two commits, or "" if they have none.
func (r Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := r.git("merge-base", a, b).text(ctx)
	if exited(err, 1) {
		return "", nil
	}
	return base, err
}

// Landed reports whether the work up to tip is safe without its job's branch:
// another branch contains it, or one of the targets took its changes in a
// squash or a rebase.
func (r Repo) Landed(ctx context.Context, tip string, targets ...string) (bool, error) {
	targets = slices.Compact(slices.DeleteFunc(targets, func(t string) bool { return t == "" }))
	for _, target := range targets {
		if merged, _ := r.Contains(ctx, target, tip); merged { // a target that is gone contains nothing
			return true, nil
		}
	}
	holders, err := r.git("for-each-ref", "--format=%(refname)", "--contains="+tip, Heads, "refs/remotes/").lines(ctx)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(holders, func(ref string) bool { return !strings.Contains(ref, "/"+job.BranchPrefix) }) {
		return true, nil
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
	newest, err := r.Commit(ctx, target)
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
	args := append([]string{"rev-list", "--first-parent", "--reverse", fork + ".." + newest, "--"}, Paths(changes[:min(len(changes), mostPaths)])...)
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
