package supervisor

import (
	"context"
	"path/filepath"
	"slices"

	"subagy/acceptance"
	"subagy/internal/agent"
	"subagy/internal/job"
	"subagy/internal/proc"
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

func (r *runner) awaitBackground() {
	r.background.Wait()
	if r.lab != nil {
		_ = r.lab.Wait() // it mattered only if a check needed it
	}
}
