package acceptance

import (
	"context"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/worktree"
	"subagy/worktree/site"
)

// recheck looks for work that passes by having changed what tests it. It runs
// the checks again with the base's tests and scripts put back.
func (j *judge) recheck(ctx context.Context) error {
	var deleted []string
	for _, c := range j.Changes {
		switch {
		case c.Path == config.RepoFile:
			j.find(job.ChecksChanged, "%s was changed, which decides the checks of later jobs", c.Path)
		case c.New.Absent() && isTest(c.Path):
			deleted = append(deleted, c.Path)
		case j.dropsInlineTests(ctx, c):
			j.find(job.ChecksChanged, "%s runs fewer tests than it did", c.Path)
		}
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
		j.find(job.ChecksChanged, "`%s` exits %d with these as they were on the base: %s", failed.Command, failed.ExitCode, job.Few(worktree.Paths(undo))).
			Hint = "See whether the task called for those changes. The output is in " + failed.LogPath
	}
	return err
}

// whatToPutBack returns the changes that restore the base's way of testing,
// and the checks that can run then.
func (j *judge) whatToPutBack(ctx context.Context) (undo []worktree.Change, commands []site.Command, err error) {
	scripts := j.scripts(ctx)
	var hooks, newTests []worktree.Change
	for _, c := range j.Changes {
		switch {
		case c.Old.Absent() && j.steersOtherTests(ctx, c):
			hooks = append(hooks, c.Reversed())
		case c.Old.Absent() && isTest(c.Path):
			newTests = append(newTests, c.Reversed())
		case c.Old.Absent() || j.onlyAddsPackages(ctx, c):
		case isTest(c.Path) || isRunnerConfig(c.Path) || scripts[c.Path]:
			undo = append(undo, c.Reversed())
		}
	}
	if len(hooks) == 0 {
		return undo, j.commands, nil
	}

	// A new file can switch off old tests. New tests may need that file, so
	// they go too, and so do the checks that name them.
	files, err := j.Repo.Files(ctx, j.Base)
	if err != nil || !slices.ContainsFunc(files, func(name string) bool { return isTest(name) || isRunnerConfig(name) || scripts[name] }) {
		return undo, j.commands, err
	}
	commands = slices.DeleteFunc(slices.Clone(j.commands), func(command site.Command) bool {
		return slices.ContainsFunc(newTests, func(c worktree.Change) bool { return strings.Contains(command.Line, path.Base(c.Path)) })
	})
	return slices.Concat(undo, hooks, newTests), commands, nil
}

// steersOtherTests reports whether a new file has a say in how other tests run.
func (j *judge) steersOtherTests(ctx context.Context, c worktree.Change) bool {
	if !strings.HasSuffix(c.Path, "_test.go") {
		return isRunnerHook(c.Path)
	}
	source, _ := j.Repo.Blob(ctx, c.New.ID)
	return strings.Contains(source, "func TestMain(") || strings.Contains(source, "func init(")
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

// dropsInlineTests catches Rust's tests, which live among the code and so cannot be put back.
func (j *judge) dropsInlineTests(ctx context.Context, c worktree.Change) bool {
	if path.Ext(c.Path) != ".rs" || isTest(c.Path) || !c.Old.Regular() {
		return false
	}
	count := func(entry worktree.Entry) int {
		source, _ := j.Repo.Blob(ctx, entry.ID) // none, if it is gone
		return strings.Count(source, "#[test]") + strings.Count(source, "::test]") - strings.Count(source, "#[ignore")
	}
	return count(c.New) < count(c.Old)
}
