package acceptance

import (
	"context"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/worktree"
	"subagy/worktree/site"
)

// recheck looks for work that passes by having changed what tests it. It runs
// the checks again with the base's tests and scripts put back.
func (j *judge) recheck(ctx context.Context) error {
	var deleted, weakened []string
	for _, c := range j.Changes {
		switch {
		case c.Path == config.RepoFile:
			j.find(job.ChecksChanged, "%s was changed, which decides the checks of later jobs", c.Path)
		case c.New.Absent() && isTest(c.Path):
			deleted = append(deleted, c.Path)
		case j.runsFewerTests(ctx, c):
			weakened = append(weakened, c.Path)
		}
	}
	if len(weakened) > 0 {
		j.find(job.ChecksChanged, "fewer tests run than on the base, going by %s", job.Few(weakened))
	}
	if len(deleted) > 0 {
		j.find(job.ChecksChanged, "test files were deleted: %s", job.Few(deleted))
	}
	if len(deleted) > 0 || len(j.commands) == 0 || firstFailed(j.Checks) != nil {
		return nil
	}

	undo, commands, err := j.whatToPutBack(ctx)
	if err != nil || len(undo) == 0 || len(commands) == 0 {
		return err
	}
	commit, err := j.Repo.Apply(ctx, j.Head, undo)
	if err != nil {
		return err
	}
	trial := j.trial(commit, "recheck", commands)
	trial.KeepDependencies, trial.UntilFailure = true, true
	checks, err := j.Lab.Check(ctx, trial)
	if failed := firstFailed(checks); failed != nil {
		j.find(job.ChecksChanged, "%s with these as they were on the base: %s", exited(*failed), job.Few(worktree.Paths(undo))).
			Hint = "See whether the task called for those changes. The output is in " + failed.LogPath
	}
	return err
}

// whatToPutBack returns the changes that restore the base's way of testing,
// and the checks that can run then.
func (j *judge) whatToPutBack(ctx context.Context) (undo []worktree.Change, commands []site.Command, err error) {
	scripts := sync.OnceValue(func() map[string]bool { return j.scripts(ctx, j.Base, j.commands...) })
	definesChecks := func(file string) bool { return isTest(file) || isRunnerConfig(file) || scripts()[file] }
	var added []worktree.Change
	for _, c := range j.Changes {
		switch {
		case c.Old.Absent():
			added = append(added, c)
		case definesChecks(c.Path) && !j.onlyAddsPackages(ctx, c):
			undo = append(undo, c.Reversed())
		}
	}
	if !slices.ContainsFunc(added, func(c worktree.Change) bool { return mightSteer(c.Path) }) {
		return undo, j.commands, nil
	}

	// A new file can switch off old tests. New tests may need that file, so they go with it.
	old, err := j.Repo.Files(ctx, j.Base)
	old = slices.DeleteFunc(old, func(file string) bool { return !definesChecks(file) })
	if err != nil || len(old) == 0 {
		return undo, j.commands, err
	}
	var novelties []worktree.Change
	steered := false
	for _, c := range added {
		hook := mightSteer(c.Path) && steers(c.Path, sync.OnceValue(func() string { return j.text(ctx, c.New) }), old)
		if steered = steered || hook; hook || isTest(c.Path) {
			novelties = append(novelties, c.Reversed())
		}
	}
	if !steered {
		return undo, j.commands, nil
	}
	gone := worktree.Paths(novelties)
	for _, command := range j.commands {
		if command, ok := without(command, gone, old); ok {
			commands = append(commands, command)
		}
	}
	return append(undo, novelties...), commands, nil
}

// without takes the paths that are gone out of a command. It is not ok if the
// command was about those alone, and names none of old.
func without(command site.Command, gone, old []string) (_ site.Command, ok bool) {
	namesGone, namesOld := false, false
	command.Line = wordPattern().ReplaceAllStringFunc(command.Line, func(word string) string {
		name, _, _ := strings.Cut(strings.Trim(word, `"'`), "::")
		name = path.Join(command.Dir, strings.TrimSuffix(name, "/..."))
		covers := func(file string) bool { return name == "." || file == name || strings.HasPrefix(file, name+"/") }
		switch {
		case slices.ContainsFunc(old, covers):
			namesOld = true
		case slices.ContainsFunc(gone, covers):
			namesGone = true
			return ""
		}
		return word
	})
	return command, namesOld || !namesGone
}

var wordPattern = lazy(`[^\s;&|()]+`)

// text is a file's content, or "" if there is none.
func (j *judge) text(ctx context.Context, entry worktree.Entry) (text string) {
	if entry.Regular() {
		text, _ = j.Repo.Blob(ctx, entry.ID) // the checks have just read the same objects
	}
	return text
}

// onlyAddsPackages reports whether a package.json changed in nothing that
// could alter a check but its dependencies.
func (j *judge) onlyAddsPackages(ctx context.Context, c worktree.Change) bool {
	if path.Base(c.Path) != "package.json" {
		return false
	}
	rest := func(entry worktree.Entry) map[string]any {
		fields := site.Manifest(ctx, j.Repo, entry)
		maps.DeleteFunc(fields, func(key string, _ any) bool {
			return slices.Contains(site.DependencyFields, key) || slices.Contains(packageProper, key)
		})
		return fields
	}
	return reflect.DeepEqual(rest(c.Old), rest(c.New))
}

// packageProper are the keys of package.json that describe the product.
var packageProper = []string{"version", "description", "keywords", "main", "module", "exports", "imports", "types", "bin", "files"}

// runsFewerTests catches what cannot be put back: see testsRun.
func (j *judge) runsFewerTests(ctx context.Context, c worktree.Change) bool {
	if !c.Old.Regular() || isTest(c.Path) || path.Ext(c.Path) != ".rs" && !named(c.Path, buildFiles) {
		return false
	}
	return testsRun(c.Path, j.text(ctx, c.New)) < testsRun(c.Path, j.text(ctx, c.Old))
}
