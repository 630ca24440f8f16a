package acceptance

import (
	"context"

	"subagy/acceptance/checktree"
	"subagy/internal/environment"
	"subagy/internal/store"
)

// Checker judges the commits of one job, or of one command.
type Checker struct {
	life    context.Context
	project *environment.Project
	store   *store.Store // remembers how checks fare on a base
	tree    *checktree.Tree
}

// NewChecker returns a Checker, which must be closed. ctx bounds what it does in the background.
func NewChecker(ctx context.Context, project *environment.Project, db *store.Store) *Checker {
	return &Checker{life: ctx, project: project, store: db}
}

// Warm starts what needs only the base, and returns at once. It is called while
// the agent works, so c has no Head and nothing that follows from one.
func (k *Checker) Warm(c Case) {
	if k.tree == nil && len(Commands(c.Spec, c.Prefix)) > 0 {
		k.tree = checktree.Open(k.life, k.project, checktree.Start{Commit: c.Base, Trusted: c.BaseTrusted, Sparse: c.Sparse, Logs: c.Logs})
	}
}

// Close returns once nothing of the Checker's is running.
func (k *Checker) Close() {
	if k.tree != nil {
		_ = k.tree.Wait() // it mattered only if a check needed it
	}
}
