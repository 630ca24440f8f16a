package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"subagy/internal/job"
)

// awaitPrerequisites waits, holding no slot, for the jobs that this one builds
// on, and makes their final commits its base.
func (r *runner) awaitPrerequisites(ctx context.Context) error {
	if !r.job.Work.AwaitsJobs() {
		return nil
	}
	defer func() { r.clock.Lap(job.SegQueue, time.Now()) }()
	unfit := func(j *job.Job) bool { return !j.State.Active() && j.Trust() < job.MayBuildOn }
	needed, err := r.awaitAll(ctx, r.job.Awaited(), unfit)
	if err != nil {
		return err
	}
	for slices.ContainsFunc(needed, unfit) {
		// Whoever mends a prerequisite takes this job's guard next. So either
		// that is seen here, or they find this job stopped and resume it.
		if r.guard, err = r.tracker.Guard(r.job.ID); err != nil {
			return err
		}
		if needed, err = r.tracker.Load(ctx, r.job.Awaited()...); err != nil {
			return err
		}
		if i := slices.IndexFunc(needed, unfit); i >= 0 {
			return r.stoppedBy(needed[i])
		}
		r.guard.Release()
		if needed, err = r.awaitAll(ctx, r.job.Awaited(), unfit); err != nil {
			return err
		}
	}

	if err := r.followMove(); err != nil {
		return err
	}
	unmet := func(hint, format string, args ...any) error {
		return &job.Failure{Reason: job.Dependency, Message: fmt.Sprintf(format, args...), Hint: hint + ", then: sub-agy retry " + r.job.ID}
	}
	base, taken := r.spec.Start, make([]job.Needed, len(needed))
	for i, j := range needed {
		taken[i] = job.Needed{ID: j.ID, Head: j.Work.Head}
		if base == "" {
			base = j.Work.Head
			continue
		}
		combined, merged, err := r.tracker.Repo(r.job).Combine(ctx, base, j.Work.Head, "Merge "+j.Work.Branch+" for "+r.job.Work.Branch)
		if err != nil {
			return errors.Join(ctx.Err(), unmet("Restore its branch", "the work of job %s cannot be had: %v", j.ID, err))
		}
		if !merged.Clean {
			return unmet("Merge the others, run `sub-agy sync "+j.ID+"`", "job %s conflicts with the rest of what this one builds on, in %s", j.ID, job.Few(merged.Conflicts))
		}
		base = combined
	}
	return r.write(func(j *job.Job) {
		j.Work.After, j.Work.Base, j.Work.Head, j.Progress.Phase = taken, base, base, job.AwaitingSlot
	})
}

// awaitAll returns the jobs with these ids once none is active, or enough says so of one.
func (r *runner) awaitAll(ctx context.Context, ids []string, enough func(*job.Job) bool) ([]*job.Job, error) {
	for { // one that has ended may be reopened while we wait for another
		jobs, err := r.tracker.Load(ctx, ids...)
		if err != nil || slices.ContainsFunc(jobs, enough) || !slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.State.Active() }) {
			return jobs, err
		}
		if err := r.tracker.Await(ctx, jobs, func() bool { return slices.ContainsFunc(jobs, enough) }); err != nil {
			return nil, err
		}
	}
}

// stoppedBy explains that a prerequisite cannot be built on, by the first cause up the chain.
func (r *runner) stoppedBy(needed *job.Job) *job.Failure {
	f := &job.Failure{Reason: job.Dependency, Cause: needed.ID, Message: "it builds on job " + needed.ID}
	first := needed
	if stopped := needed.Progress.Failure; stopped != nil && stopped.Cause != "" {
		if other, err := r.store.Job(stopped.Cause); err == nil && !other.State.Active() {
			first, f.Cause, f.Message = other, other.ID, f.Message+", which stopped for job "+other.ID
		}
	}
	f.Message += ", which ended as " + first.Outcome()
	if rounds, err := r.tracker.Rounds(first); err == nil {
		last := &rounds[len(rounds)-1]
		if last.Failure != nil {
			f.Message += ": " + job.Clip(last.Failure.Message, 300)
		} else if problems := last.Judgement.Problems; len(problems) > 0 {
			worst := max(0, slices.IndexFunc(problems, func(p job.Problem) bool { return p.Kind.Fails() || p.Kind == job.Blocked }))
			f.Message += ": " + job.Clip(problems[worst].Detail, 300)
		}
	}
	f.Hint = "See `sub-agy result " + first.ID + "`. Once that job is amended, accepted, verified, retried or sent feedback, this one goes back in line by itself."
	return f
}
