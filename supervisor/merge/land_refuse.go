package merge

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
)

// conflict explains that a job's changes do not apply after those before it.
func conflict(ctx context.Context, p *worktree.Checkout, j *job.Job, before []work, files []string) *reply.Held {
	var others []string
	inTheWay := worktree.NewPathSet(files)
	for _, w := range before {
		if slices.ContainsFunc(w.round.Files, inTheWay.Covers) {
			others = append(others, w.job.ID)
		}
	}
	if len(others) > 0 {
		reason := fmt.Sprintf("it conflicts with job %s, in %s", job.Few(others), job.Few(files))
		return new(held(j, reason, "sub-agy land "+strings.Join(others, " ")+" && "+syncCommand(p, j)))
	}
	edits, _ := p.Uncommitted(ctx) // they only decide the wording
	if worktree.NewPathSet(edits).Meets(inTheWay) {
		return new(held(j, "it conflicts with your branch in "+job.Few(files)+", where you have uncommitted edits, which never land with a job", "git commit && "+syncCommand(p, j)))
	}
	return new(held(j, "it conflicts with your branch, in "+job.Few(files), syncCommand(p, j)))
}

// editsInTheWay refuses a landing that would change a file with uncommitted edits, or is nil.
func editsInTheWay(ctx context.Context, p *worktree.Checkout, tip string) (*reply.Held, error) {
	changes, err := p.Changes(ctx, p.Head, tip)
	if err != nil {
		return nil, err
	}
	edits, err := p.Uncommitted(ctx)
	edited := worktree.NewPathSet(edits)
	both := slices.DeleteFunc(worktree.Paths(changes), func(name string) bool {
		return !edited[name] && (!edited.Covers(name) || !fsutil.Exists(filepath.Join(p.Root, name))) // an untracked folder may gain files
	})
	if err != nil || len(both) == 0 {
		return nil, err
	}
	return &reply.Held{Reason: "you have uncommitted edits in " + job.Few(both) + ", which the jobs change too; commit or stash them, or land on a new branch", Next: "sub-agy land --branch NAME"}, nil
}

// blame names the first job with which the checks fail, found by halving the list.
func (m Merger) blame(ctx context.Context, p *worktree.Checkout, check *Checking, jobs []*job.Job, l *reply.Landing) (*reply.Held, error) {
	good, bad := 0, len(jobs) // so many of the first jobs are known to pass together, and to fail
	for bad-good > 1 {
		half := (good + bad) / 2
		tried, err := m.checkTogether(ctx, p, check, jobs[:half], l.Jobs[half-1].Commit)
		if err != nil {
			return nil, err
		}
		if tried.Verdict == job.Fail {
			bad = half
		} else {
			good = half
		}
	}
	culprit, failure := jobs[good], "the checks fail"
	if i := slices.IndexFunc(l.Combined.Problems, func(p job.Problem) bool { return p.Kind.Fails() }); i >= 0 {
		failure = l.Combined.Problems[i].Detail
	}
	l.Jobs = l.Jobs[:0]
	if good == 0 {
		return new(held(culprit, "on your branch as it is now, "+failure, syncCommand(p, culprit))), nil
	}
	others := job.IDs(jobs[:good])
	return new(held(culprit, "together with job "+job.Few(others)+", "+failure, "sub-agy land "+strings.Join(others, " ")+" && "+syncCommand(p, culprit))), nil
}
