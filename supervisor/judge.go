package supervisor

import (
	"context"
	"slices"
	"time"

	"subagy/acceptance"
	"subagy/internal/job"
	"subagy/worktree"
)

func (r *runner) newCase() acceptance.Case {
	return acceptance.Case{
		Spec: r.spec, Prefix: r.job.Prefix(), Theirs: r.theirs, Base: r.job.Work.Base, BaseTrusted: r.untouched(r.job.Work.Base), Sparse: r.space.Tree.SparseFrom(),
		FirstRound: len(r.past) == 0, Earlier: r.past, Logs: r.space.folder.Round(r.round.Number), Progress: r,
	}
}

func (r *runner) Waiting(string) {}

func (r *runner) Running(what string) {
	r.post(func(j *job.Job) {
		j.Progress.Phase, j.Progress.Activity, j.Progress.LastEventAt = job.Checking, job.Clip(what, summaryRunes), time.Now().UTC()
	})
}

func (r *runner) Checked(check job.Check) {
	r.logs.Tell(job.Event{Kind: job.EventCheck, Text: check.Command, Failed: !check.Passed})
	r.post(func(j *job.Job) {
		j.Progress.Checks = append(j.Progress.Checks, job.Tick{Command: job.Clip(check.Command, summaryRunes), Passed: check.Passed})
	})
}

// judge gives the saved round its verdict.
func (r *runner) judge(ctx context.Context) (err error) {
	c := r.newCase()
	c.Base, c.Head, c.Changes, c.LeftOut = r.round.Base, r.round.Head, r.space.changes, worktree.Describe(r.space.leftOut)
	c.Conflicts, c.Report, c.Unheeded = r.job.Work.Conflicts, r.round.Answer.Structured, r.unheeded()
	r.round.Judgement, err = r.checker(ctx).Judge(ctx, c)
	if r.watch.Lap(job.SegChecks, time.Now()); err != nil {
		return err
	}
	if r.round.Judgement.Verdict == job.Pass && len(r.spec.Plan.Proof) > 0 {
		r.tell("Proof: with only the new tests applied to the base, a check fails.")
	}
	if !slices.ContainsFunc(r.round.Judgement.Problems, func(p job.Problem) bool { return p.Kind == job.Conflicted }) {
		r.post(func(j *job.Job) { j.Work.Conflicts = nil })
	}
	return nil
}

// unheeded reports whether feedback on work that was good changed nothing, so
// that the old verdict would pass for an answer to it.
func (r *runner) unheeded() bool {
	last := r.lastDone()
	asked := r.round.Message != "" || slices.ContainsFunc(r.past[last+1:], func(cut job.Round) bool { return cut.Message != "" })
	if !asked || last < 0 || r.round.Head != r.past[last].Head {
		return false
	}
	was := &r.past[last].Judgement
	return was.Verdict != job.Fail && !slices.ContainsFunc(was.Problems, func(p job.Problem) bool { return p.Kind != job.NoChecks })
}

// theirs reports whether a change to path may be a person's, as any in their own folder may.
func (r *runner) theirs(path string) bool { return r.job.Mode == job.InPlace || r.byHand[path] }
