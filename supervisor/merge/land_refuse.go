package merge

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"subagy/internal/config"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
)

// conflict explains that a job's changes do not apply after those before it.
func (l landing) conflict(ctx context.Context, j *job.Job, before []work, files []string) *reply.Refusal {
	var others []string
	inTheWay := worktree.NewPathSet(files)
	for _, w := range before {
		if slices.ContainsFunc(w.round.Files, inTheWay.Covers) {
			others = append(others, w.job.ID)
		}
	}
	if len(others) > 0 {
		reason := fmt.Sprintf("it conflicts with job %s, in %s", job.Few(others), job.Few(files))
		return new(held(j, reason, l.landThenSync(others, j)))
	}
	p := l.p
	edits, _ := p.Uncommitted(ctx) // they only decide the wording
	if worktree.NewPathSet(edits).Meets(inTheWay) {
		return new(held(j, "it conflicts with your branch in "+job.Few(files)+", where you have uncommitted edits, which never land with a job", "git commit && "+syncCommand(p, j)))
	}
	return new(held(j, "it conflicts with your branch, in "+job.Few(files), syncCommand(p, j)))
}

// editsInTheWay refuses a landing that would change a file with uncommitted edits, or is nil.
func (l landing) editsInTheWay(ctx context.Context, tip string) (*reply.Refusal, error) {
	p := l.p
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
	return &reply.Refusal{Reason: "you have uncommitted edits in " + job.Few(both) + ", which the jobs change too; commit or stash them, or land on a new branch", Next: landCommand("NAME", job.IDs(l.named))}, nil
}

// blame names the first job with which the checks fail, found by halving the list.
func (l landing) blame(ctx context.Context, works []work) (*reply.Refusal, error) {
	good, bad, problems := 0, len(works), l.reply.Combined.Problems // so many of the first jobs are known to pass together, and to fail
	for bad-good > 1 {
		half := (good + bad) / 2
		tried, err := l.checkAll(ctx, works[:half])
		if err != nil {
			return nil, err
		}
		if tried.Verdict == job.Fail {
			bad, problems = half, tried.Problems
		} else {
			good = half
		}
	}
	culprit, failure := works[good], "the checks fail"
	if i := slices.IndexFunc(problems, func(p job.Problem) bool { return p.Kind.Fails() }); i >= 0 {
		failure = problems[i].Detail
	}
	where, next := "on your branch as it is now", syncCommand(l.p, culprit.job)
	if good > 0 {
		others := l.reply.Combined.Jobs[:good]
		where, next = "together with job "+job.Few(others), l.landThenSync(others, culprit.job)
	}
	// A sync would judge it by the checks that it was dispatched with, and find nothing to mend.
	if settings, err := config.LoadRepo(l.p.Root); err == nil && !slices.Equal(settings.Checks, culprit.spec.RepoChecks) {
		where, next = where+", with the checks that "+config.RepoFile+" has now", "sub-agy amend "+culprit.job.ID
	}
	return new(held(culprit.job, where+", "+failure, next)), nil
}

// landThenSync gives a job the work of the others that it does not fit with, for its agent to mend that.
func (l landing) landThenSync(others []string, j *job.Job) string {
	sync := syncCommand(l.p, j)
	if l.Branch != "" {
		sync = "sub-agy sync " + j.ID + " --onto " + job.ShellWord(l.Branch)
	}
	return landCommand(l.Branch, others) + " && " + sync
}
