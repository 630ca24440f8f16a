package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"subagy/internal/job"
	"subagy/worktree"
)

// mergeTarget merges the tip of the branch that the job started from into its
// worktree, for the round's save to commit. It reports whether that left
// conflicts for the agent.
func (r *runner) mergeTarget(ctx context.Context) (conflicts bool, err error) {
	ctx = context.WithoutCancel(ctx) // half a merge is worse than a late cancel
	tree, work := r.space.Tree, r.job.Work
	failed := func(err error) error {
		return &job.Failure{
			Reason: job.SetupFailed, Message: fmt.Sprintf("cannot merge %s: %v", worktree.Short(work.Target), err),
			Hint: "Mend that, then: sub-agy sync " + r.job.ID,
		}
	}
	tip, err := tree.Commit(ctx, work.Target)
	if err == nil && tip == "" {
		err = errors.New("that branch is gone")
	}
	if err != nil {
		return false, failed(err)
	}
	// What comes from the target joins the base, so that it is not the job's.
	base, _, err := tree.Combine(ctx, work.Base, tip, "The base of "+work.Branch+", brought up to date")
	if err != nil {
		return false, failed(err)
	}
	current, err := tree.Contains(ctx, work.Head, tip)
	if err != nil {
		return false, failed(err)
	}

	merged := worktree.Merged{Clean: true}
	if !current {
		// In this order, a crash between any two steps loses nothing and passes nothing.
		if merged, err = tree.Merge(ctx, work.Head, tip); err == nil {
			err = r.note(func(j *job.Job) {
				j.Work.Conflicts = slices.Compact(slices.Sorted(slices.Values(append(j.Work.Conflicts, merged.Conflicts...))))
			})
		}
		if err == nil {
			err = tree.Move(ctx, work.Head, merged.Tree)
		}
		if err != nil {
			return false, failed(err)
		}
		if err := tree.FollowSubmodules(ctx); err != nil {
			return false, failed(err)
		}
		work.Merging = tip
	}
	if merged.Clean && len(r.past) > 0 { // the agent's last word still stands
		last := r.past[len(r.past)-1].Answer
		r.round.Answer = job.Answer{Status: last.Status, Text: last.Text, Structured: last.Structured, Conversation: last.Conversation}
	}
	return !merged.Clean, r.note(func(j *job.Job) { j.Work.Base, j.Work.Merging = base, work.Merging })
}
