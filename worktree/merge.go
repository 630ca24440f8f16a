package worktree

import (
	"context"
	"strconv"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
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
func (r Repo) Standing(ctx context.Context, target, tip, base, head string) (*reply.Merge, error) {
	standing := &reply.Merge{Clean: true, Conflicts: []string{}, Target: Short(target)}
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

// Messages returns, newest first, the messages of the last few commits that to has and from lacks, of those that touch paths.
func (r Repo) Messages(ctx context.Context, from, to string, paths []string) ([]string, error) {
	const mostCommits, mostPaths, longest = "5", 100, 1000
	args := []string{"log", "-z", "--format=%B", "--no-merges", "--no-show-signature", "--max-count=" + mostCommits, to, "^" + from, "--"}
	messages, err := r.git(append(args, paths[:min(len(paths), mostPaths)]...)...).with("GIT_LITERAL_PATHSPECS=1").fields(ctx)
	for i, message := range messages {
		messages[i] = job.Clip(strings.TrimSpace(message), longest)
	}
	return messages, err
}
