package acceptance

import (
	"context"
	"slices"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/worktree"
)

// mostBroken bounds the files that reach spoils, since each takes a call to git.
const mostBroken = 100

// reach is the proof for work that changes no behaviour: with its program files
// made unloadable, all in one run, a check must fail.
func (j *judge) reach(ctx context.Context) error {
	var changes []worktree.Change
	for _, f := range j.diff.files {
		text, ok := source.Unloadable(f.now)
		was, _ := splitInline(f.old)
		if is, _ := splitInline(f.now); !ok || !f.isProgram() || !f.New.Regular() || was == is && !f.unread || len(changes) == mostBroken {
			continue
		}
		id, err := j.repo.WriteBlob(ctx, text)
		if err != nil {
			return err
		}
		changes = append(changes, worktree.Change{Path: f.Path, New: worktree.Entry{Mode: f.New.Mode, ID: id}})
	}
	if j.proof.files = worktree.Paths(changes); len(changes) == 0 {
		return nil
	}
	commit, err := j.repo.Apply(ctx, j.Head, changes)
	if err != nil {
		return err
	}
	known := j.memory.flakes()
	broken := version{commit: commit, name: "broken", words: "with the changed files broken", partial: true}
	_, setup, err := j.trials.checks(ctx, broken, j.commands, func(i int, run checkRun) bool {
		onWork, bad := resultsOf(j.head[i]), run.bad()
		newly := func(test *runner.Test) bool { return !onWork.bad(test.Key) && !known.has(test.Key) }
		if !run.Passed && (slices.ContainsFunc(bad, newly) || len(bad) == 0 && (j.head[i].Passed || j.head[i].understood())) {
			j.proof.check = run.Command
		}
		return j.proof.check != ""
	})
	if setup != nil {
		j.proof.check = setup.Command
	}
	return err
}
