package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"subagy/acceptance"
	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/supervisor/workspace"
	"subagy/worktree"
)

// judge gives the saved round its verdict, by the plan as it stands when that
// verdict is ready. It returns holding the job's guard.
func (r *runner) judge(ctx context.Context, saved workspace.Saved) (err error) {
	defer func() { r.clock.Lap(job.SegChecks, time.Now()) }()
	if _, err := r.reloadSpec(); err != nil {
		return err
	}
	for amended := true; amended; {
		r.guard.Release()
		r.round.Judgement, r.round.Review = job.Judgement{}, nil
		if r.round.Revision == r.spec.Revision() { // otherwise the agent has a new task first
			if err := r.gather(ctx, saved); err != nil {
				return err
			}
		}
		if r.guard, err = r.tracker.Guard(r.job.ID); err != nil {
			return err
		}
		if amended, err = r.reloadSpec(); err != nil {
			return err
		}
	}
	if r.round.Judgement.Verdict != "" {
		r.tracker.Inherit(ctx, r.job, r.round)
		r.round.Accepted = r.history().Acceptance()
		if last := len(r.past) - 1; last >= 0 && r.past[last].Accepted != nil && r.round.Trust() < job.MayLand {
			r.Note(fmt.Sprintf("Your acceptance was of commit %.12s as it was then asked for, and has lapsed.", r.past[last].Accepted.Head))
		}
	}
	return nil
}

// gather finds what the checks, the workspace and the reviewer say of the round's commit.
func (r *runner) gather(ctx context.Context, saved workspace.Saved) error {
	tree, err := r.space.Tree(ctx)
	if err != nil {
		return err
	}
	r.post(func(j *job.Job) { j.Progress.Checks = nil })
	round, c := r.round, r.newCase(tree)
	c.Base, c.Head, c.Changes, c.LeftOut = round.Base, round.Head, saved.Changes, worktree.Describe(saved.LeftOut)
	c.Conflicts, c.Report = r.job.Work.Conflicts, round.Answer.Structured
	c.Unheeded = r.job.Kind != job.KindVerify && r.history().Requests().AnyOwed()
	if c.Theirs = r.theirs(ctx, tree); r.job.Kind != job.KindVerify {
		c.Began = r.job.CreatedAt
	}
	if round.Judgement, err = r.checkerFor(ctx, tree).Judge(ctx, c); err != nil {
		return err
	}
	if !slices.Contains(round.Judgement.Flaws(), job.Conflicted) {
		r.post(func(j *job.Job) { j.Work.Conflicts, j.Work.OtherSide = nil, nil })
	}
	if lost := round.Lost; lost != nil {
		round.Judgement.Revise(nil, job.Problem{
			Kind: job.LostEdits, ForUser: true, Detail: "it undid your uncommitted work in " + job.Few(lost.Paths), Hint: "To bring that back: " + lost.Restore,
		})
	}
	if round.Carries, err = r.carried(ctx, tree.Files.Repo); err != nil {
		return err
	}
	return r.addReview(ctx, tree.Project)
}

// newCase is what the checks can know before the agent has finished.
func (r *runner) newCase(tree *environment.Tree) acceptance.Case {
	base := r.job.Work.Base
	return acceptance.Case{
		Spec: r.spec, Prefix: r.job.Prefix(), Base: base, BaseTrusted: workspace.Untouched(r.job, r.spec, base), Sparse: tree.Files.SparseFrom(),
		Earlier: r.past, Logs: r.logsFolder(), Progress: checkEvents{r},
	}
}

// theirs returns a test of whether a change to a path may be a person's, as any in their own folder may.
func (r *runner) theirs(ctx context.Context, tree *environment.Tree) func(path string) bool {
	spans, _ := r.history().HandEdits()
	byHand := sync.OnceValue(func() worktree.PathSet {
		var paths []string
		for _, span := range spans {
			changes, _ := tree.Files.Changes(ctx, span.From, span.To) // what a rebase replaced may be gone by now
			paths = append(paths, worktree.Paths(changes)...)
		}
		return worktree.NewPathSet(paths)
	})
	return func(path string) bool { return tree.Use != environment.AgentWorktree || byHand()[path] }
}

// carried lists the other jobs' commits that the round's commit has: those of
// its prerequisites, and any that came with its base or were merged in by hand.
func (r *runner) carried(ctx context.Context, repo worktree.Repo) ([]job.Needed, error) {
	work := &r.job.Work
	carried := slices.Clone(work.After)
	spans, _ := r.history().HandEdits()
	fromOwnBranch := r.spec.Start == "" && work.Target != "" && !strings.HasPrefix(work.Target, worktree.Heads+job.BranchPrefix)
	if work.Branch == "" || fromOwnBranch && len(spans) == 0 {
		return carried, nil
	}
	var known []string
	for _, need := range carried {
		known = append(known, need.Head)
	}
	commits, err := repo.JobCommits(ctx, r.round.Head, known)
	for _, id := range slices.Sorted(maps.Keys(commits)) {
		if _, gone := r.store.Job(id); gone == nil && id != r.job.ID && !slices.Contains(work.Candidates, id) {
			carried = append(carried, job.Needed{ID: id, Head: commits[id]})
		}
	}
	return carried, err
}

func (r *runner) checkerFor(ctx context.Context, tree *environment.Tree) *acceptance.Checker {
	if r.checker == nil {
		ctx, stop := context.WithCancel(ctx)
		r.checker, r.stopChecker = acceptance.NewChecker(ctx, tree.Project, r.store), stop
	}
	return r.checker
}

func (r *runner) closeChecker() {
	if r.checker != nil {
		r.stopChecker()
		r.checker.Close()
		r.checker = nil
	}
}

// checkEvents records how the checks go.
type checkEvents struct{ *runner }

// Waiting frees the slot for another agent while the job waits for its turn.
func (c checkEvents) Waiting(id string) {
	c.post(func(j *job.Job) {
		j.Progress.Phase, j.Progress.Activity, j.Progress.Behind = job.AwaitingChecks, "", id
	})
	if c.job.Mode != job.InPlace { // there the slot also keeps other jobs out of the folder
		_ = c.waiter.Yield() // keeping the slot only slows others
	}
}

func (c checkEvents) Running(what string) { c.show(job.Checking, what) }

func (c checkEvents) Checked(check job.Check) {
	c.logs.Tell(job.Event{Kind: job.EventCheck, Text: check.Command, Failed: !check.Passed})
	c.post(func(j *job.Job) {
		j.Progress.Checks = append(j.Progress.Checks, job.Tick{Command: job.Clip(check.Command, job.NewsRunes), Passed: check.Passed})
	})
}
