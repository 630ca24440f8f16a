package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"subagy/internal/job"
	"subagy/worktree"
)

// mergeTarget merges the tip of the branch that the job started from into its
// worktree, for the round's save to commit. It reports whether that left
// conflicts for the agent.
func (r *runner) mergeTarget(ctx context.Context) (conflicts bool, err error) {
	conflicts, err = r.takeTarget(context.WithoutCancel(ctx)) // half a merge is worse than a late cancel
	r.watch.Lap(job.SegSetup, time.Now())
	if _, explained := errors.AsType[*job.Failure](err); err != nil && !explained {
		err = &job.Failure{
			Reason: job.SetupFailed, Message: fmt.Sprintf("cannot merge %s: %v", worktree.Short(r.job.Work.Target), err),
			Hint: "Mend that, then: sub-agy sync " + r.job.ID,
		}
	}
	if err != nil || conflicts {
		return conflicts, err
	}
	for _, round := range slices.Backward(r.past) { // the agent's last word still stands
		if last := round.Answer; round.Attempts > 0 {
			r.round.Answer = job.Answer{Status: last.Status, Text: last.Text, Structured: last.Structured, Conversation: last.Conversation}
			break
		}
	}
	return false, nil
}

// takeTarget brings the base up to date first, and then merges that into the
// work. So what comes from the target is not the job's, and only the job's own
// changes can conflict.
func (r *runner) takeTarget(ctx context.Context) (conflicts bool, err error) {
	tree, work := r.space.Tree, r.job.Work
	tip, err := tree.ResolveCommit(ctx, work.Target)
	if err != nil {
		return false, err
	} else if tip == "" {
		return false, errors.New("that branch is gone")
	}
	if current, err := tree.Contains(ctx, work.Base, tip); current || err != nil {
		return false, err
	}
	if work.Head != work.Base {
		if landed, err := tree.Took(ctx, tip, work.Head); err != nil {
			return false, err
		} else if landed { // merging would leave the job with no changes, which is a failure
			r.tell(worktree.Short(work.Target) + " already has this job's work, so there was nothing to sync.")
			return false, nil
		}
	}
	base, after, err := r.baseAt(ctx, tip)
	if err != nil {
		return false, err
	}
	byHand, err := tree.Contains(ctx, work.Head, tip)
	if err != nil {
		return false, err
	}
	if !byHand {
		if conflicts, err = r.mergeIn(ctx, base); err != nil {
			return false, err
		}
		work.Merging = base
	}
	return conflicts, r.note(func(j *job.Job) { j.Work.Base, j.Work.After, j.Work.Merging = base, after, work.Merging })
}

// mergeIn merges a commit into the worktree's files. In this order, a crash
// between any two steps loses nothing and passes nothing.
func (r *runner) mergeIn(ctx context.Context, commit string) (conflicts bool, err error) {
	tree, head := r.space.Tree, r.job.Work.Head
	merged, err := tree.Merge(ctx, head, commit)
	if err != nil {
		return false, err
	}
	files := merged.Tree
	if !merged.Clean {
		if files, err = tree.MarkAll(ctx, merged, head, commit); err != nil {
			return false, err
		}
		err = r.note(func(j *job.Job) {
			j.Work.Conflicts = slices.Compact(slices.Sorted(slices.Values(append(j.Work.Conflicts, merged.Conflicts...))))
		})
	}
	if err == nil {
		err = tree.Move(ctx, head, files)
	}
	if err == nil {
		err = tree.FollowSubmodules(ctx)
	}
	return !merged.Clean, err
}

// baseAt returns a commit that holds the target's tip and whatever else the
// job started from, and its prerequisites as that commit has them.
func (r *runner) baseAt(ctx context.Context, tip string) (string, []job.Needed, error) {
	repo, work := r.space.Tree.Repo, r.job.Work
	target := worktree.Short(work.Target)
	if ahead, err := repo.Contains(ctx, tip, work.Base); ahead || err != nil {
		return tip, work.After, err
	}
	after, unmerged, err := r.landedIn(ctx, tip)
	if err != nil {
		return "", nil, err
	}

	files := tip + "^{tree}" // the target has all of the base, if only squashed, amended or rebased
	if len(unmerged) > 0 || r.spec.Start != "" {
		merged, err := repo.Merge(ctx, work.Base, tip)
		switch files = merged.Tree; {
		case err != nil || merged.Clean:
		case len(unmerged) > 0:
			err = &job.Failure{
				Reason:  job.Dependency,
				Message: fmt.Sprintf("what it builds on (job %s) conflicts with %s, in %s", job.Few(unmerged), target, job.Few(merged.Conflicts)),
				Hint:    "Sync and merge that first, then: sub-agy sync " + r.job.ID,
			}
		default:
			r.tell(fmt.Sprintf("What the job started from conflicts with %s in %s, where %[1]s was taken as the newer.", target, job.Few(merged.Conflicts)))
			files, err = repo.Yield(ctx, merged, tip)
		}
		if err != nil {
			return "", nil, err
		}
	}
	base, err := repo.NewCommit(ctx, files, "Bring the base of "+work.Branch+" up to "+target, work.Base, tip)
	return base, after, err
}

// landedIn returns the job's prerequisites, each at the latest of its commits
// that tip has taken, and the ids of those of which it has taken none.
func (r *runner) landedIn(ctx context.Context, tip string) (after []job.Needed, unmerged []string, err error) {
	for _, need := range r.job.Work.After {
		landed := false
		if other, err := r.Store.Job(need.ID); err == nil && other.Work.Head != need.Head {
			if landed, _ = r.space.Tree.Took(ctx, tip, other.Work.Head); landed { // its later commits may be gone
				need.Head = other.Work.Head
			}
		}
		if !landed {
			if landed, err = r.space.Tree.Took(ctx, tip, need.Head); err != nil {
				return nil, nil, err
			}
		}
		if after = append(after, need); !landed {
			unmerged = append(unmerged, need.ID)
		}
	}
	return after, unmerged, nil
}
