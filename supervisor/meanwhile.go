package supervisor

import (
	"context"

	"subagy/acceptance"
	"subagy/internal/job"
)

// whileAgentWorks starts what will shorten the wait once it has finished.
func (r *runner) whileAgentWorks(ctx context.Context) {
	if r.job.Mode == job.ReadOnly {
		return
	}
	r.checker(ctx).Warm(r.newCase())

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

func (r *runner) checker(ctx context.Context) *acceptance.Checker {
	if r.lab == nil {
		r.lab = acceptance.NewChecker(ctx, r.space.env.Project, r.Store)
	}
	return r.lab
}

func (r *runner) awaitBackground() {
	r.background.Wait()
	if r.lab != nil {
		r.lab.Close()
	}
}
