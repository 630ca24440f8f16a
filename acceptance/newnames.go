package acceptance

import (
	"maps"
	"path"
	"slices"
	"strings"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/internal/lazy"
)

func (d *diff) programFunctions() source.Names {
	names := source.Names{}
	for _, f := range filter(d.files, (*file).isProgram) {
		_, now := f.split()
		maps.Copy(names, source.Functions(source.File{Path: f.Path, Text: now.program}))
	}
	return names
}

// missingNames returns the names that the work adds to the program and its tests
// now use, with those that they import them as. The old code lacks them, and so
// cannot load those tests. There are none where we cannot tell.
func (d *diff) missingNames() source.Names {
	before, added := source.Names{}, source.Names{}
	for _, f := range filter(d.files, (*file).isProgram) {
		old, now := f.split()
		had, _ := source.NamesIn(source.File{Path: f.Path, Text: old.program})
		has, ok := source.NamesIn(source.File{Path: f.Path, Text: now.program})
		if !ok || f.unread {
			return nil
		}
		if name := packagePattern().FindStringSubmatch(now.program); name != nil {
			had[name[1]] = true
		}
		maps.Copy(before, had)
		maps.DeleteFunc(has, func(name string, _ bool) bool { return had[name] })
		if maps.Copy(added, has); f.Old.Absent() {
			added[strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))] = true
		}
	}
	missing := source.Names{}
	for _, f := range d.testFiles() {
		for _, l := range f.addedToTests() {
			words := filter(namePattern().FindAllString(l.text, -1), func(word string) bool { return !slices.Contains(commonWords, word) })
			imports := importPattern().MatchString(l.text) && slices.ContainsFunc(words, func(word string) bool { return added[word] })
			for _, word := range words {
				if added[word] || imports && !before[word] {
					missing[word] = true
				}
			}
		}
	}
	return missing
}

var packagePattern = lazy.Regexp(`(?m)^package (\w+)`)

// commonWords may be new to a small program, and yet are no name of its own.
var commonWords = slices.Concat(importWords, strings.Fields("def func fn function return if else for in not self this assert package pub new"))

func (d *diff) testFiles() []*file {
	return filter(d.files, func(f *file) bool { return isTest(f.Path) || f.inlineTestsChanged() })
}

func (f *file) addedToTests() []line {
	if old, now := f.split(); f.inlineTestsChanged() {
		return beyond(linesOf(now.tests), linesOf(old.tests))
	}
	return f.added()
}

// needsNewCode reports whether a test may itself be why its suite does not load on the
// old code. One that is not has only been stopped by its neighbours, which proves nothing.
func (d *diff) needsNewCode(test *runner.Test) bool {
	f, missing := d.fileOf(test), d.missing()
	if f == nil || len(missing) == 0 {
		return true
	}
	now := f.testChanges().now
	name := now.nameOf(test)
	lines := now.lines[name]
	for group := name; strings.Contains(group, " > "); lines = slices.Concat(lines, now.lines[group]) {
		group = group[:strings.LastIndex(group, " > ")]
	}
	for _, other := range d.testFiles() { // it may use any helper or table
		lines = slices.Concat(lines, withoutImports(other.testChanges().now.outside))
	}
	return name == "" || slices.ContainsFunc(namePattern().FindAllString(textOf(lines), -1), func(word string) bool { return missing[word] })
}

// withoutImports also drops the names of an import that has one to a line.
func withoutImports(lines []line) []line {
	open := false
	return filter(lines, func(l line) bool {
		imports := open || importPattern().MatchString(l.text)
		open = imports && (strings.HasSuffix(l.text, "(") || strings.HasSuffix(l.text, "{") || open && !strings.ContainsAny(l.text, ")}"))
		return !imports
	})
}
