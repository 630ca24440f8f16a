package supervisor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"subagy/acceptance"
	"subagy/internal/agent"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/worktree"
	"subagy/worktree/site"
)

// whileAgentWorks starts what will shorten the wait once it has finished.
func (r *runner) whileAgentWorks(ctx context.Context) {
	if r.job.Mode == job.ReadOnly {
		return
	}
	_ = r.openLab(ctx) // judge tries again, and reports it

	r.stopSettle()
	settling, stop := context.WithCancel(ctx)
	tree, settled := r.space.Tree, make(chan struct{})
	r.stopSettle = func() {
		stop()
		<-settled
	}
	go func() {
		defer close(settled)
		tree.Settle(settling)
	}()
}

func (r *runner) openLab(ctx context.Context) (err error) {
	if r.lab == nil && len(acceptance.Commands(r.spec, r.job.Prefix())) > 0 {
		base := r.job.Work.Base
		r.lab, err = r.space.openLab(ctx, r.Home.Scratch(r.handover.Owner), base, r.untouched(base), r.space.folder.Round(r.round.Number), r.agent.Needs())
	}
	return err
}

// openLab starts to ready a check tree under dir, in which neither an agent's
// own state nor its worktree can be read.
func (w *workspace) openLab(ctx context.Context, dir, base string, trusted bool, logs string, of agent.Needs) (*acceptance.Lab, error) {
	scratch, at, err := w.scratch(filepath.Join(dir, "checks"))
	if err != nil {
		return nil, err
	}
	scratch.Sandbox = scratch.Sandbox.Hiding(slices.Concat(of.Dirs, of.Files)...)
	if worktrees := filepath.Dir(w.Tree.Dir); w.Tree.Dir != w.Tree.Root {
		if proc.Within(w.Tree.Root, worktrees) { // the job was dispatched from another's
			worktrees = w.Tree.Dir
		}
		scratch.Sandbox = scratch.Sandbox.Hiding(worktrees)
	}
	return acceptance.OpenLab(ctx, scratch, at, w.recipe, base, trusted, logs), nil
}

// save commits the tree. Nothing calls it off, a cancel least of all.
func (r *runner) save(ctx context.Context) error {
	r.stopSettle()
	if err := r.relocate(); err != nil {
		return err
	}
	err := r.space.save(context.WithoutCancel(ctx), r.job, r.round)
	r.watch.Lap(job.SegTail, time.Now())
	if r.round.Head != "" {
		err = errors.Join(err, r.note(func(j *job.Job) { j.Work.Head, j.Work.Merging = r.round.Head, "" }))
	}
	if err != nil {
		return unsaved(r.job, r.space, err)
	}
	return nil
}

// judge gives the saved round its verdict.
func (r *runner) judge(ctx context.Context) (err error) {
	if err := r.openLab(ctx); err != nil {
		return err
	}
	c := acceptance.Case{
		Repo: r.space.Tree.Repo, Spec: r.spec, Prefix: r.job.Prefix(), InPlace: r.job.Mode == job.InPlace,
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
