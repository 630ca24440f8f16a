package supervisor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"subagy/acceptance"
	"subagy/internal/job"
	"subagy/worktree"
	"subagy/worktree/site"
)

// judge gives the saved round its verdict.
func (r *runner) judge(ctx context.Context) (err error) {
	if err := r.openLab(ctx); err != nil {
		return err
	}
	c := acceptance.Case{
		Repo: r.space.Tree.Repo, Spec: r.spec, Prefix: r.job.Prefix(), Theirs: r.theirs,
		Base: r.round.Base, Head: r.round.Head, Changes: r.space.changes, LeftOut: worktree.Describe(r.space.leftOut),
		Conflicts: r.job.Work.Conflicts, Report: r.round.Answer.Structured, Unheeded: r.unheeded(),
		FirstRound: len(r.past) == 0, Terms: fmt.Sprint(r.config.Sandbox, r.config.SandboxWritable, r.config.EnvPass, r.config.CheckTimeout),
		Lab: r.lab, Store: r.Store, Logs: r.space.folder.Round(r.round.Number),
		Starting: func(command site.Command) {
			r.post(func(j *job.Job) {
				j.Progress.Phase, j.Progress.Activity, j.Progress.LastEventAt = job.Checking, job.Clip(command.Line, summaryRunes), time.Now().UTC()
			})
		},
		Finished: func(check job.Check) {
			r.logs.Tell(job.Event{Kind: job.EventCheck, Text: check.Command, Failed: !check.Passed})
			r.post(func(j *job.Job) {
				j.Progress.Checks = append(j.Progress.Checks, job.Tick{Command: job.Clip(check.Command, summaryRunes), Passed: check.Passed})
			})
		},
	}
	r.round.Judgement, err = acceptance.Judge(ctx, c)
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
