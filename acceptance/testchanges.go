package acceptance

import (
	"path"
	"slices"
	"strings"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/internal/lazy"
)

// declarations is one version of a test file, taken apart.
type declarations struct {
	find    func(name string, line int) (source.Test, bool)
	names   []string          // in order
	lines   map[string][]line // of each test, less those of the tests inside it
	outside []line            // that belong to no test, less comments
}

func declare(f source.File) declarations {
	d := declarations{find: source.Finder(f), lines: map[string][]line{}}
	owners := map[int]string{}
	for _, test := range source.Tests(f) {
		if _, seen := d.lines[test.Name]; !seen {
			d.names, d.lines[test.Name] = append(d.names, test.Name), nil
		}
		for n := test.First; n <= test.Last; n++ {
			owners[n] = test.Name
		}
	}
	for _, l := range linesOf(f.Text) {
		if name, inside := owners[l.number]; inside {
			d.lines[name] = append(d.lines[name], l)
		} else if !commentPattern().MatchString(l.text) {
			d.outside = append(d.outside, l)
		}
	}
	return d
}

// nameOf returns the name of the declaration that makes a test, or "".
func (d declarations) nameOf(test *runner.Test) string {
	if test.Name == "" {
		return ""
	}
	found, _ := d.find(test.Name, test.Line)
	return found.Name
}

var (
	commentPattern = lazy.Regexp(`^\s*(//|#)($| [^+])`)
	importPattern  = lazy.Regexp(`^\s*(import\b|from \S+ import |use [\w:]|(\w+ )?"[^"]+"$|\)$|(var|const|let) .*= require\()`)
	namePattern    = lazy.Regexp(`\w+`)
	importWords    = []string{"import", "from", "as", "use", "var", "const", "let", "require"}
)

// testChanges says what the work did to the tests that one file declares.
type testChanges struct {
	old, now declarations
	altered  map[string]bool // old tests whose text differs, or that are gone
	shared   bool            // something outside the tests changed, which any of them may use
}

func (f *file) testChanges() *testChanges {
	if f.tests != nil {
		return f.tests
	}
	c := &testChanges{old: declare(f.old), now: declare(f.now), altered: map[string]bool{}}
	for name, lines := range c.old.lines {
		if textOf(lines) != textOf(c.now.lines[name]) {
			c.altered[name] = true
		}
	}
	if f.tests = c; path.Ext(f.Path) == ".rs" && !isTest(f.Path) { // the rest of the file is the program
		old, now := f.split()
		c.old.outside, c.now.outside = declare(source.File{Path: f.Path, Text: old.tests}).outside, declare(source.File{Path: f.Path, Text: now.tests}).outside
	}
	c.shared = f.unread || textOf(c.old.outside) != textOf(c.now.outside) && !c.onlyImportsMore()
	return c
}

// onlyImportsMore reports whether all that changed outside the tests is that
// more is imported, under names that no old test uses.
func (c *testChanges) onlyImportsMore() bool {
	rest := func(d declarations) string {
		return textOf(filter(d.outside, func(l line) bool { return !importPattern().MatchString(l.text) }))
	}
	if rest(c.old) != rest(c.now) {
		return false
	}
	used := map[string]bool{}
	for _, lines := range c.old.lines {
		for _, word := range namePattern().FindAllString(textOf(lines), -1) {
			used[word] = true
		}
	}
	dropped := namePattern().FindAllString(textOf(beyond(c.old.outside, c.now.outside)), -1)
	gained := namePattern().FindAllString(textOf(beyond(c.now.outside, c.old.outside)), -1)
	return len(gained) > 0 && !slices.ContainsFunc(dropped, func(word string) bool { return !slices.Contains(gained, word) }) &&
		!slices.ContainsFunc(gained, func(word string) bool {
			return word == "_" || used[word] && !slices.Contains(dropped, word) && !slices.Contains(importWords, word)
		})
}

// isNew reports whether the old file did not declare a test.
func (c *testChanges) isNew(name string) bool {
	_, known := c.old.lines[name]
	return !known
}

// vanished lists the old tests that the file no longer declares.
func (c *testChanges) vanished() []string {
	return filter(c.old.names, func(name string) bool { _, kept := c.now.lines[name]; return !kept })
}

func (c *testChanges) losesLines(name string) bool {
	return len(beyond(c.old.lines[name], c.now.lines[name])) > 0
}

// affects reports whether an old test was altered, or a group around it.
func (c *testChanges) affects(name string) bool {
	for ; !c.altered[name]; name = name[:strings.LastIndex(name, " > ")] {
		if !strings.Contains(name, " > ") {
			return false
		}
	}
	return true
}

// body is a test's text with neither its name nor its indentation.
func (d declarations) body(name string) string {
	return strings.Join(strings.Fields(strings.Replace(textOf(d.lines[name]), leafName(name), "", 1)), " ")
}
