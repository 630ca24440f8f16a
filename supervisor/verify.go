package supervisor

import (
	"context"
	"strings"

	"subagy/internal/job"
	"subagy/worktree"
)

// Commits are the work that a job with no agent judges.
type Commits struct{ Base, Head, Title string }

// FindCommits returns the work on ref or, for "", in the checkout with its
// uncommitted edits, since it left base. With no base, that is the branch that
// is checked out if ref has left it, and otherwise the repository's main one.
func FindCommits(ctx context.Context, p *Project, ref, base string) (*Commits, error) {
	if p.Plain || p.Head == "" {
		return nil, job.Errorf(job.ExitNoRepository, "%s has no commit to compare with", p.Root).Hintf("Run this in a git repository that has one.")
	}
	c := &Commits{Head: p.Head, Title: "Your changes"}
	var err error
	if ref != "" {
		if c.Head, _, err = p.Resolve(ctx, ref); err == nil && c.Head == "" {
			err = job.Errorf(job.ExitUsage, "%s is neither a job nor a commit", ref).Hintf("Name a branch, or see the jobs: sub-agy list")
		}
		c.Title = ref
	} else if !p.Bare {
		var frozen *worktree.Frozen
		if frozen, err = p.Freeze(ctx, "Uncommitted edits that were verified"); err == nil {
			c.Head = frozen.Commit
			if len(frozen.LeftOut) > 0 {
				err = job.Errorf(job.ExitFailure, "these cannot be judged: %s", job.Few(worktree.Describe(frozen.LeftOut))).Hintf("Ignore, move or commit them first.")
			}
		}
	}
	if err != nil {
		return nil, err
	}

	if base == "" && ref != "" {
		if c.Base, err = p.MergeBase(ctx, p.Head, c.Head); err == nil && c.Base != c.Head && c.Base != "" && p.Head != c.Head {
			return c, nil
		}
	}
	name, fork, err := p.ForkPoint(ctx, base, c.Head)
	onMain := strings.TrimPrefix(name, "origin/") == worktree.Short(p.Branch) && c.Head != p.Head
	if c.Base = fork; base == "" && ref == "" && (err != nil || onMain) { // on the main branch, or with none, the edits are the work
		c.Base, name, err = p.Head, "HEAD", nil
	}
	if ref == "" && c.Base != p.Head {
		c.Title += " since " + name
	}
	if err == nil && c.Base == c.Head {
		err = job.Errorf(job.ExitFailure, "there is nothing to verify: %s has all of that", name).Hintf("Name what to compare with, as in --base HEAD~1.")
	}
	return c, err
}
