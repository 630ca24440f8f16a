package run

import (
	"cmp"
	"context"
	"time"

	"subagy/internal/job"
	"subagy/supervisor/merge"
)

func (r *runner) sync(ctx context.Context) (merge.Sync, error) {
	tree, err := r.space.Tree(ctx)
	if err != nil {
		return merge.Sync{}, err
	}
	return merge.Sync{Store: r.store, Job: r.job, Spec: r.spec, Tree: tree.Files, Record: &r.record}, nil
}

func (r *runner) mergeTarget(ctx context.Context) (conflicts bool, err error) {
	defer func() { r.clock.Lap(job.SegSetup, time.Now()) }()
	sync, err := r.sync(ctx)
	if err != nil {
		return false, err
	}
	return sync.Merge(ctx)
}

// followHandMerges keeps what a person has merged into the job's branch from counting as the job's change.
func (r *runner) followHandMerges(ctx context.Context) error {
	_, left := r.history().HandEdits()
	if left = cmp.Or(left, r.job.Work.Base); r.job.Work.Branch == "" || left == r.job.Work.Head {
		return nil
	}
	sync, err := r.sync(ctx)
	if err != nil {
		return err
	}
	return sync.FollowHandMerges(ctx, left, r.round.Cause == job.CauseSync)
}
