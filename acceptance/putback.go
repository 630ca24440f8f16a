package acceptance

import (
	"context"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"subagy/acceptance/runner"
	"subagy/acceptance/script"
	"subagy/internal/detect"
	"subagy/worktree"
)

// onlyAddsPackages reports whether a package.json changed in nothing that
// could alter a check but its dependencies.
func onlyAddsPackages(f *file) bool {
	rest := func(text string) map[string]any {
		fields := detect.PackageFields(text)
		maps.DeleteFunc(fields, func(key string, _ any) bool { return slices.Contains(packageProper, key) })
		return fields
	}
	return path.Base(f.Path) == "package.json" && reflect.DeepEqual(rest(f.old.Text), rest(f.now.Text))
}

// packageProper are the keys of package.json that describe the product and what it depends on.
var packageProper = append(strings.Fields("version description keywords main module exports imports types bin files"), detect.DependencyFields...)

// sortFiles picks out the changed files that bear on how the work is tested.
func (o *oldTests) sortFiles(ctx context.Context) error {
	declaring := map[*file]bool{}
	for _, test := range o.headTests(func(test *runner.Test) bool { return o.diff.fileOf(test) != nil }) {
		declaring[o.diff.fileOf(test)] = true
	}
	for _, f := range o.diff.files {
		switch {
		case named(f.Path, linterConfigs) && script.OnlyTests(o.commands, o.reader(ctx, o.Head)) && script.OnlyTests(o.commands, o.reader(ctx, o.Base)):
		case f.Old.Absent() && mightSteer(f.Path) && (!isTest(f.Path) || isRunnerConfig(f.Path) || takesOverPattern().MatchString(f.now.Text)):
			old, err := o.baseFiles(ctx)
			if err != nil {
				return err
			}
			steering := len(old) > 0 && !o.covers(f.Path) && steers(f.Path, func() string { return f.now.Text }, old)
			if o.steered = o.steered || steering; steering || isTest(f.Path) {
				o.added = append(o.added, f)
			}
		case f.Old.Absent():
			if isTest(f.Path) {
				o.added = append(o.added, f)
			}
		case !f.inlineTestsChanged() && (!o.defines(ctx, f.Path) || onlyAddsPackages(f)):
		case o.covers(f.Path):
			o.showDeclared(f)
		case declaring[f] || f.inlineTestsChanged():
			o.declaring = append(o.declaring, f)
			o.steered = o.steered || !declaring[f] || takesOverPattern().MatchString(textOf(f.added()))
		default:
			o.others = append(o.others, f)
		}
	}
	return nil
}

// defines reports whether a file of the base says how it is tested.
func (o *oldTests) defines(ctx context.Context, file string) bool {
	if isTest(file) || isRunnerConfig(file) {
		return true
	}
	if o.oldScripts == nil {
		o.oldScripts = o.scripts(ctx, o.Base, o.commands...)
	}
	return o.oldScripts[file]
}

// baseFiles lists the base's tests, runners' settings and checks' scripts.
func (o *oldTests) baseFiles(ctx context.Context) (_ []string, err error) {
	if o.oldFiles == nil {
		o.oldFiles, err = o.repo.Files(ctx, o.Base)
		o.oldFiles = filter(o.oldFiles, func(file string) bool { return o.defines(ctx, file) })
	}
	return o.oldFiles, err
}

// putBack returns the work with the base's way of testing.
func (o *oldTests) putBack(ctx context.Context) (v version, err error) {
	var changes []worktree.Change
	for _, f := range slices.Concat(o.declaring, o.others, o.added) {
		change := f.Reversed()
		if f.inlineTestsChanged() && !f.New.Absent() {
			old, now := f.split()
			if change, err = f.joined(ctx, o.repo, now, old); err != nil {
				return v, err
			}
		} else if f.inlineTestsChanged() {
			continue // the program went with them
		}
		changes = append(changes, change)
	}
	v = version{name: "old-tests", words: "with the tests as they were", partial: true}
	v.commit, err = o.repo.Apply(ctx, o.Head, changes)
	return v, err
}
