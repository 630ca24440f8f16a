package checktree

import (
	"context"
	"path/filepath"

	"subagy/internal/environment"
)

// Start says what a tree holds at first.
type Start struct {
	Commit  string
	Trusted bool
	Sparse  string
	Logs    string // a folder for the output of setup
}

// Open starts to set a tree up. It returns at once, since an agent is usually still at work.
func Open(ctx context.Context, project *environment.Project, start Start) *Tree {
	t := New(project, start.Sparse)
	t.opening.Go(func() {
		if turn, err := t.AcquireIdle(ctx); err == nil {
			defer turn.Release()
			_, _ = turn.Show(ctx, Commit{ID: start.Commit, Trusted: start.Trusted, Logs: filepath.Join(start.Logs, "check-setup")}) // Run tries again
		}
	})
	return t
}

// Wait returns once what Open started has ended.
func (t *Tree) Wait() error {
	t.opening.Wait()
	return nil
}

// Run runs a trial in a turn of its own.
func (t *Tree) Run(ctx context.Context, trial Trial) (Outcome, error) {
	turn, err := t.Acquire(ctx, nil)
	if err != nil {
		return Outcome{}, err
	}
	defer turn.Release()
	if trial.KeepDependencies {
		if _, err := turn.Show(ctx, Commit{ID: t.last, Logs: trial.Logs + "-setup"}); err != nil {
			return Outcome{}, err
		}
	} else {
		t.last = trial.Commit
	}
	return turn.Try(ctx, trial)
}
