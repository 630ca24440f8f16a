package merge

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
)

// trial is a job's branch, and how it merges into the target.
type trial struct {
	*job.Job
	tip       string
	merged    string           // the target with this branch merged in; "" if they conflict
	conflicts []string         // with the target
	touches   worktree.PathSet // what merging changes in the target
	landed    bool             // the target has its work, by a squash or a rebase
}

func parallel() *errgroup.Group {
	group := new(errgroup.Group)
	group.SetLimit(runtime.NumCPU() + 1)
	return group
}

// tryAlone merges each trial into the target, and drops those that have nothing to add to it.
func tryAlone(ctx context.Context, repo worktree.Repo, target string, trials []*trial) ([]*trial, error) {
	group := parallel()
	for _, c := range trials {
		group.Go(func() error {
			tried, err := repo.Merge(ctx, target, c.tip)
			if err != nil {
				return err
			}
			changes, err := repo.Changes(ctx, target, tried.Tree)
			c.touches = worktree.NewPathSet(slices.Concat(worktree.Paths(changes), tried.Conflicts))
			switch {
			case err != nil:
			case !tried.Clean:
				c.conflicts = tried.Conflicts
				c.landed, err = Took(ctx, repo, c.Job, c.tip, target)
			case len(changes) == 0:
				c.landed = true
			default:
				c.merged, err = repo.NewCommit(ctx, tried.Tree, "Trial merge", target, c.tip)
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(trials, func(c *trial) bool { return c.landed }), err
}

// clashes lists the conflicts with the target, and those of each pair that touches the same paths.
func clashes(ctx context.Context, repo worktree.Repo, trials []*trial) ([]reply.Clash, error) {
	n, group := len(trials), parallel()
	found := make([]*reply.Clash, n*n) // [i*n+k]; a job against the target is on the diagonal
	for i, a := range trials {
		if a.merged == "" {
			found[i*n+i] = &reply.Clash{Jobs: []string{a.ID}, Files: a.conflicts}
		}
		for k := i + 1; k < n; k++ {
			if b := trials[k]; a.touches.Meets(b.touches) {
				group.Go(func() (err error) {
					found[i*n+k], err = tryPair(ctx, repo, a, b)
					return err
				})
			}
		}
	}
	err := group.Wait()
	var all []reply.Clash
	for _, clash := range found {
		if clash != nil {
			all = append(all, *clash)
		}
	}
	return all, err
}

// tryPair returns the conflict between two trials, or nil.
func tryPair(ctx context.Context, repo worktree.Repo, a, b *trial) (*reply.Clash, error) {
	ours, theirs := a.merged, b.merged
	if ours == "" || theirs == "" { // its conflict with the target is not the pair's
		ours, theirs = a.tip, b.tip
	}
	tried, err := repo.Merge(ctx, ours, theirs)
	if err != nil || tried.Clean {
		return nil, err
	}
	return &reply.Clash{Jobs: []string{a.ID, b.ID}, Files: tried.Conflicts}, nil
}

// explain makes sure that known says why c conflicts, in files, with the jobs
// merged before it. Jobs with no path in common can: one adds a file to a
// folder that the other renames. Failing a pair, it names them all.
func explain(ctx context.Context, repo worktree.Repo, known []reply.Clash, before []*trial, c *trial, files []string) ([]reply.Clash, error) {
	var ids []string
	for _, other := range before {
		ids = append(ids, other.ID)
		if slices.ContainsFunc(known, func(clash reply.Clash) bool {
			return slices.Contains(clash.Jobs, c.ID) && slices.Contains(clash.Jobs, other.ID)
		}) {
			return known, nil
		}
	}
	for _, other := range before {
		if clash, err := tryPair(ctx, repo, other, c); err != nil {
			return nil, err
		} else if clash != nil {
			return append(known, *clash), nil
		}
	}
	return append(known, reply.Clash{Jobs: append(ids, c.ID), Files: files}), nil
}
