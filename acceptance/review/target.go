// Package review freezes what a reviewer is to see, and makes one checked
// answer of what it says about each part.
package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/worktree"
)

// The values of --scope.
const (
	Auto        = "auto"
	WorkingTree = "working-tree"
	Staged      = "staged"
	Unstaged    = "unstaged"
	Branch      = "branch"
)

// Scopes lists them.
var Scopes = []string{Auto, WorkingTree, Staged, Unstaged, Branch}

// Target is a frozen diff, in parts that each fit one prompt. It has none if
// there is nothing to review.
type Target struct {
	Spec     job.ReviewSpec
	Parts    []string
	Warnings []string
	Intent   job.Plan // what the change is to achieve, where that is known
}

// OfJob freezes a job's changes, to be held against the plan that it was asked.
// The reviewer also gets how we judged them and the earlier review, if there is
// one, but never the worker's own account.
func OfJob(ctx context.Context, repo worktree.Repo, j *job.Job, asked job.Plan, judged *job.Judgement, earlier *job.Review) (*Target, error) {
	work := &job.ReviewedWork{Job: j.ID, Head: j.Work.Head, Criteria: Criteria(asked), Evidence: evidence(judged), Earlier: objections(earlier)}
	t := &Target{Spec: job.ReviewSpec{Target: fmt.Sprintf("job %s (%s)", j.ID, j.Title), Commit: j.Work.Head, Work: work}}
	t.Intent = job.Plan{
		Context: "The change was made for this task, which is not yours to do:\n\n> " +
			strings.ReplaceAll(job.Clip(strings.TrimSpace(asked.Body), taskLimit), "\n", "\n> "),
	}
	if j.Work.Base == j.Work.Head {
		return t, nil
	}
	return t, t.split(ctx, repo, j.Work.Base, j.Work.Head, nil)
}

// OfCheckout freezes a scope of the checkout, or its branch since base. It
// leaves nothing in the repository.
func OfCheckout(ctx context.Context, checkout worktree.Checkout, scope, base string) (*Target, error) {
	switch {
	case !slices.Contains(Scopes, scope):
		return nil, job.Errorf(job.ExitUsage, "unknown scope %q", scope).Hintf("Use one of: %s.", strings.Join(Scopes, ", "))
	case base != "" && scope != Auto && scope != Branch:
		return nil, job.Errorf(job.ExitUsage, "--base does not go with --scope %s", scope).Hintf("Give one of them.")
	case checkout.Plain || checkout.Bare:
		return nil, job.Errorf(job.ExitNoRepository, "%s is not a git checkout, so there is no diff to review", checkout.Dir).
			Hintf("Run it in a checkout, or use: sub-agy ask")
	}
	trial, done, err := checkout.Trial()
	if err != nil {
		return nil, err
	}
	defer done()
	checkout.Repo = trial

	if base == "" && scope != Branch {
		t, err := ofEdits(ctx, &checkout, scope)
		if err != nil || scope != Auto || len(t.Parts)+len(t.Spec.Skipped) > 0 || checkout.Head == "" {
			return t, err
		}
	}
	return ofBranch(ctx, &checkout, base)
}

func ofEdits(ctx context.Context, checkout *worktree.Checkout, scope string) (*Target, error) {
	frozen, err := checkout.Freeze(ctx, "Under review")
	if err != nil {
		return nil, err
	}
	t := &Target{Spec: job.ReviewSpec{Target: "the working tree"}}
	from, to := checkout.Head, frozen.Commit
	if from == "" {
		if from, err = checkout.EmptyTree(ctx); err != nil {
			return nil, err
		}
	}
	switch {
	case (scope == Staged || scope == Unstaged) && frozen.Staged == "":
		return nil, job.Errorf(job.ExitFailure, "the index has unresolved conflicts").Hintf("Resolve them, or use --scope working-tree.")
	case scope == Staged:
		t.Spec.Target = "the staged changes"
		return t, t.split(ctx, checkout.Repo, from, frozen.Staged, nil)
	case scope == Unstaged:
		t.Spec.Target, from = "the unstaged changes", frozen.Staged
	}
	for _, left := range frozen.LeftOut {
		t.skip(left.Path, left.Why)
	}
	return t, t.split(ctx, checkout.Repo, from, to, frozen.Untracked)
}

func ofBranch(ctx context.Context, checkout *worktree.Checkout, base string) (*Target, error) {
	base, fork, err := checkout.ForkPoint(ctx, base, checkout.Head)
	if err != nil {
		return nil, err
	}
	t := &Target{Spec: job.ReviewSpec{Target: "the branch against " + base}}
	if edits, _ := checkout.Uncommitted(ctx); len(edits) > 0 {
		t.Warnings = append(t.Warnings, "Uncommitted edits are left out of this review: "+job.Few(edits))
	}
	return t, t.split(ctx, checkout.Repo, fork, checkout.Head, nil)
}
