package acceptance

import (
	"context"
	"slices"

	"subagy/internal/job"
	"subagy/plan"
	"subagy/worktree"
)

// prove requires the new tests to fail without the rest of the work.
func (j *judge) prove(ctx context.Context) error {
	patterns := j.Spec.Plan.Proof
	if len(patterns) == 0 || len(j.commands) == 0 || len(j.Changes) == 0 || j.onHead.Failed() != nil {
		return nil
	}
	tests, err := plan.NewScope(j.Prefix, patterns)
	if err != nil {
		return err
	}
	changes := slices.DeleteFunc(slices.Clone(j.Changes), func(c worktree.Change) bool { return !tests.Match(c.Path) || c.New.Absent() })
	if len(changes) == 0 {
		j.find(job.NoProof, "no test that matches %s was added or changed", job.Few(patterns))
		return nil
	}
	failed, err := j.tryPart(ctx, "proof", j.Base, changes, j.commands)
	if err == nil && failed == nil {
		j.find(job.NoProof, "every check passes with only %s applied to the base, so those tests prove nothing", job.Few(worktree.Paths(changes)))
	}
	return err
}
