package acceptance

import (
	"context"
	"path"
	"slices"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/worktree"
)

// mostBroken bounds the files that reach spoils, since each takes a call to git.
const mostBroken = 100

// reach is the proof for work that changes no behaviour: with its program files
// made unloadable, all in one run, a check must fail.
func (j *judge) reach(ctx context.Context) (err error) {
	if j.proof.dangling, err = j.danglingImports(ctx); err != nil {
		return err
	}
	j.proof.removes = slices.ContainsFunc(j.diff.files, func(f *file) bool { return f.isProgram() && f.New.Absent() })
	var changes []worktree.Change
	for _, f := range j.diff.files {
		text, ok := source.Unloadable(f.now)
		if old, now := f.split(); !ok || !f.isProgram() || !f.New.Regular() || old.program == now.program && !f.unread || len(changes) == mostBroken {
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

// danglingImports says what still imports a module that the work has removed.
// A removed file cannot be broken, and only a compiler is sure to miss it.
func (j *judge) danglingImports(ctx context.Context) (found []string, err error) {
	removed := filter(j.diff.files, func(f *file) bool {
		return f.isProgram() && f.New.Absent() && path.Ext(f.Path) != ".go" && path.Ext(f.Path) != ".rs"
	})
	if len(removed) > 0 {
		found = source.Dangling(pathsOf(removed), j.programFiles(ctx, j.Head, false, &err))
	}
	return found, err
}
