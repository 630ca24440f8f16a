package acceptance

import (
	"context"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/worktree"
)

// putBack requires the checks to pass with the base's way of testing.
func (j *judge) putBack(ctx context.Context) error {
	scripts := sync.OnceValue(func() map[string]bool { return j.scripts(ctx, j.Base, j.commands...) })
	definesChecks := func(file string) bool { return isTest(file) || isRunnerConfig(file) || scripts()[file] }
	oldFiles := sync.OnceValues(func() ([]string, error) {
		files, err := j.Repo.Files(ctx, j.Base)
		return slices.DeleteFunc(files, func(file string) bool { return !definesChecks(file) }), err
	})
	var added, undo []worktree.Change
	for _, c := range j.Changes {
		switch {
		case c.Old.Absent():
			added = append(added, c)
		case definesChecks(c.Path) && !j.onlyAddsPackages(ctx, c):
			undo = append(undo, c.Reversed())
		}
	}

	// A new file can switch off old tests. New tests may need that file, so they go with it.
	commands, steered := j.commands, false
	if slices.ContainsFunc(added, func(c worktree.Change) bool { return mightSteer(c.Path) }) {
		old, err := oldFiles()
		if err != nil {
			return err
		}
		var novelties []worktree.Change
		if novelties, steered = j.novelties(ctx, added, old); steered {
			undo, commands = append(undo, novelties...), j.commandsWithout(novelties, old)
		}
	}
	if len(undo) == 0 || len(commands) == 0 {
		return nil
	}
	failed, err := j.tryPart(ctx, "recheck", j.Head, undo, commands)
	if failed == nil {
		return err
	}

	// New tests may also need a helper that an old test file has gained.
	if !steered && !slices.ContainsFunc(undo, func(c worktree.Change) bool { return scripts()[c.Path] || !j.extendsTest(ctx, c.Reversed()) }) {
		old, err := oldFiles()
		if err != nil {
			return err
		}
		novelties, _ := j.novelties(ctx, added, old)
		if commands = j.commandsWithout(novelties, old); len(novelties) > 0 && len(commands) > 0 {
			if still, err := j.tryPart(ctx, "recheck-old", j.Head, slices.Concat(undo, novelties), commands); still == nil {
				return err
			}
		}
	}
	j.find(job.ChecksChanged, "%s with these as they were on the base: %s", exited(*failed), job.Few(worktree.Paths(undo))).
		Hint = "See whether the task called for those changes. The output is in " + failed.LogPath
	return nil
}

// novelties returns the changes that take out, of the added files, the tests
// and any that steer the old ones, and reports whether any does.
func (j *judge) novelties(ctx context.Context, added []worktree.Change, old []string) (undo []worktree.Change, steered bool) {
	for _, c := range added {
		hook := len(old) > 0 && mightSteer(c.Path) && steers(c.Path, sync.OnceValue(func() string { return j.text(ctx, c.New) }), old)
		if steered = steered || hook; hook || isTest(c.Path) {
			undo = append(undo, c.Reversed())
		}
	}
	return undo, steered
}

// extendsTest reports whether a change is to a test or its fixtures, and keeps every line.
func (j *judge) extendsTest(ctx context.Context, c worktree.Change) bool {
	if !isTest(c.Path) && path.Base(c.Path) != "conftest.py" || !c.Old.Regular() || c.Old.Mode != c.New.Mode {
		return false
	}
	wanted := strings.Split(j.text(ctx, c.Old), "\n")
	for line := range strings.SplitSeq(j.text(ctx, c.New), "\n") {
		if len(wanted) > 0 && line == wanted[0] {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// commandsWithout returns the checks that can run once some files are gone.
func (j *judge) commandsWithout(gone []worktree.Change, old []string) (commands []environment.Command) {
	for _, command := range j.commands {
		if command, ok := without(command, worktree.Paths(gone), old); ok {
			commands = append(commands, command)
		}
	}
	return commands
}

// without takes the paths that are gone out of a command. It is not ok if the
// command was about those alone, and names none of old.
func without(command environment.Command, gone, old []string) (_ environment.Command, ok bool) {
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

// onlyAddsPackages reports whether a package.json changed in nothing that
// could alter a check but its dependencies.
func (j *judge) onlyAddsPackages(ctx context.Context, c worktree.Change) bool {
	if path.Base(c.Path) != "package.json" {
		return false
	}
	rest := func(entry worktree.Entry) map[string]any {
		fields := environment.Manifest(ctx, j.Repo, entry)
		maps.DeleteFunc(fields, func(key string, _ any) bool {
			return slices.Contains(environment.DependencyFields, key) || slices.Contains(packageProper, key)
		})
		return fields
	}
	return reflect.DeepEqual(rest(c.Old), rest(c.New))
}

// packageProper are the keys of package.json that describe the product.
var packageProper = []string{"version", "description", "keywords", "main", "module", "exports", "imports", "types", "bin", "files"}
