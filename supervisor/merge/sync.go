package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"subagy/internal/job"
	"subagy/internal/store"
	"subagy/supervisor/workspace"
	"subagy/worktree"
)

// Sync brings one job's worktree up to date with the branch that it is meant for.
type Sync struct {
	Store  *store.Store
	Job    *job.Job
	Spec   *job.Spec
	Tree   *worktree.Tree
	Record workspace.Record
}

// Merge merges the target's tip, and any new work of the job's prerequisites,
// into the worktree, for the round's save to commit. It reports whether that
// left conflicts for the agent.
func (s Sync) Merge(ctx context.Context) (conflicts bool, err error) {
	conflicts, err = s.merge(context.WithoutCancel(ctx)) // half a merge is worse than a late cancel
	if _, explained := errors.AsType[*job.Failure](err); err != nil && !explained {
		err = &job.Failure{
			Reason: job.SetupFailed, Message: fmt.Sprintf("cannot merge %s: %v", worktree.Short(s.Job.Work.Target), err),
			Hint: "Mend that, then: sub-agy sync " + s.Job.ID,
		}
	}
	return conflicts, err
}

// merge brings the base up to date first, and then merges that into the work.
// So what comes from the target is not the job's, and only the job's own
// changes can conflict.
func (s Sync) merge(ctx context.Context) (conflicts bool, err error) {
	tree, work := s.Tree, s.Job.Work
	tip, err := tree.ResolveCommit(ctx, work.Target)
	if err != nil {
		return false, err
	} else if tip == "" {
		return false, errors.New("that branch is gone")
	}
	base, after := work.Base, work.After
	if current, err := tree.Contains(ctx, base, tip); err != nil {
		return false, err
	} else if !current {
		if landed, err := Took(ctx, tree.Repo, s.Job, work.Head, tip); err != nil {
			return false, err
		} else if landed && work.Head != work.Base { // merging would leave the job with no changes, which is a failure
			s.Record.Note(worktree.Short(work.Target) + " already has this job's work, so there was nothing to sync.")
			return false, nil
		}
		if base, after, err = s.baseAt(ctx, tip); err != nil {
			return false, err
		}
		if base, err = s.withTakenWork(ctx, base, tip); err != nil {
			return false, err
		}
	}
	withTarget := base
	if base, after, err = s.withNewerWork(ctx, base, after); err != nil || base == work.Base {
		return false, err
	}
	byHand, err := tree.Contains(ctx, work.Head, tip)
	if err != nil {
		return false, err
	}
	if !byHand || base != withTarget {
		if conflicts, err = s.mergeIn(ctx, base); err != nil {
			return false, err
		}
		work.Merging = base
	}
	return conflicts, s.Record.Update(func(w *job.Work) { w.Base, w.After, w.Merging = base, after, work.Merging })
}

// withNewerWork adds to a base what the prerequisites have done since the job took their work.
func (s Sync) withNewerWork(ctx context.Context, base string, after []job.Needed) (string, []job.Needed, error) {
	after = slices.Clone(after)
	for i, need := range after {
		other, err := s.Store.Job(need.ID)
		if err != nil || other.Work.Head == need.Head || other.Trust() < job.MayBuildOn {
			continue
		}
		// One that conflicts, or is gone, stays as the job has it. The result says that it has moved on.
		if combined, merged, err := s.Tree.Combine(ctx, base, other.Work.Head, "Merge "+other.Work.Branch+" for "+s.Job.Work.Branch); err == nil && merged.Clean {
			base, after[i].Head = combined, other.Work.Head
		}
	}
	return base, after, ctx.Err()
}

// mergeIn merges a commit into the worktree's files. In this order, a crash
// between any two steps loses nothing and passes nothing.
func (s Sync) mergeIn(ctx context.Context, commit string) (conflicts bool, err error) {
	tree, head := s.Tree, s.Job.Work.Head
	merged, err := tree.Merge(ctx, head, commit)
	if err != nil {
		return false, err
	}
	files := merged.Tree
	if !merged.Clean {
		if files, err = tree.MarkAll(ctx, merged, head, commit); err != nil {
			return false, err
		}
		otherSide, _ := tree.Messages(ctx, head, commit, merged.Conflicts) // the agent can do without
		err = s.Record.Update(func(w *job.Work) {
			w.Conflicts, w.OtherSide = slices.Compact(slices.Sorted(slices.Values(append(w.Conflicts, merged.Conflicts...)))), otherSide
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

// FollowHandMerges puts into the base what a person has merged or rebased in
// from the target since the last round left the branch at the commit left.
func (s Sync) FollowHandMerges(ctx context.Context, left string, syncing bool) error {
	repo, work := s.Tree.Repo, s.Job.Work
	fork, _ := repo.MergeBase(ctx, cmp.Or(work.Target, "HEAD"), work.Head) // a target that is gone gave nothing
	if fork == "" || fork == work.Head && syncing {                        // all has landed, as the sync will say
		return nil
	}
	for _, commit := range []string{left, work.Base} {
		if had, err := repo.Contains(ctx, commit, fork); had || err != nil {
			return err
		}
	}
	base, after, err := s.baseAt(ctx, fork)
	if err != nil {
		return err
	}
	return s.Record.Update(func(w *job.Work) { w.Base, w.After = base, after })
}
