package acceptance

import (
	"maps"
	"slices"
	"strings"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
)

func (d *diff) programFunctions() source.Names {
	names := source.Names{}
	for _, f := range filter(d.files, (*file).isProgram) {
		_, now := f.split()
		maps.Copy(names, source.Functions(source.File{Path: f.Path, Text: now.program}))
	}
	return names
}

// addedNames returns the names and modules that the work adds to the program. There are none where we cannot tell.
func (d *diff) addedNames() source.Names {
	added := source.Names{}
	for _, f := range filter(d.files, (*file).isProgram) {
		old, now := f.split()
		if _, known := source.NamesIn(source.File{Path: f.Path}); !known || f.unread {
			return nil
		}
		had := source.Declared(source.File{Path: f.Path, Text: old.program})
		for name := range source.Declared(source.File{Path: f.Path, Text: now.program}) {
			added[name] = added[name] || !had[name]
		}
		if f.Old.Absent() {
			added[source.ModuleName(f.now)] = true
		}
	}
	return added
}

// missingNames returns the added names that the work's tests use, with those that
// they import them as. The old code lacks them, and so cannot load those tests.
func (d *diff) missingNames() source.Names {
	added, missing := d.added(), source.Names{}
	for _, f := range d.testFiles() {
		maps.Copy(missing, source.Aliases(f.now, added))
		for name := range f.namesIn(f.addedToTests()) {
			if added[name] {
				missing[name] = true
			}
		}
	}
	return missing
}

// namesIn returns the names in some of a file's lines, outside comments and strings.
func (f *file) namesIn(lines []line) source.Names {
	names, _ := source.NamesIn(source.File{Path: f.Path, Text: textOf(lines)})
	return names
}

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
	for used := range f.namesIn(lines) {
		if missing[used] {
			return true
		}
	}
	return name == ""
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
