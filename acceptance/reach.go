package acceptance

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/internal/lazy"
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

// danglingImports lists the lines that import a module which the work has removed.
// A removed file cannot be broken, and only a compiler is sure to miss it.
func (j *judge) danglingImports(ctx context.Context) (found []string, err error) {
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	removed := map[string]bool{}
	for _, f := range filter(j.diff.files, (*file).isProgram) {
		if ext := path.Ext(f.Path); f.New.Absent() && ext != ".go" && ext != ".rs" {
			removed[stem(f.Path)] = true
		}
	}
	if len(removed) == 0 {
		return nil, nil
	}
	uses := map[string]string{}
	for file := range j.programFiles(ctx, j.Head, false, &err) {
		delete(removed, stem(file.Path)) // it has moved, or another has its name
		delete(removed, path.Base(path.Dir(file.Path)))
		for _, match := range importedPattern().FindAllStringSubmatch(file.Text, -1) {
			if name := cmp.Or(match[2], stem(match[1])); removed[name] {
				uses[name] = file.Path
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if removed[name] {
			found = append(found, uses[name]+" imports "+name)
		}
	}
	return found, err
}

// importedPattern finds the module in an import by a relative path, or in one of Python's.
var importedPattern = lazy.Regexp(`(?m)(?:from |import |require\(|import\()['"](\.[^'"]*)['"]|^\s*(?:from|import) (?:[\w.]*\.)?(\w+)(?: import\b|\s*$| as )`)
