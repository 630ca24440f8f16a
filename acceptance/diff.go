package acceptance

import (
	"path"
	"strings"
	"sync"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/internal/lazy"
)

// diff is the changed files of a piece of work.
type diff struct {
	files  []*file
	byPath map[string]*file

	// The bodies of the tests that left their place, and of those that came to a new one.
	left, came map[string]bool

	tested  func() source.Names // the functions in the changed program files
	added   func() source.Names // see addedNames
	missing func() source.Names // see missingNames
}

func newDiff(files []*file) *diff {
	d := &diff{files: files, byPath: map[string]*file{}, left: map[string]bool{}, came: map[string]bool{}}
	d.tested, d.added, d.missing = sync.OnceValue(d.programFunctions), sync.OnceValue(d.addedNames), sync.OnceValue(d.missingNames)
	for _, f := range files {
		if d.byPath[f.Path] = f; !isTest(f.Path) && !f.inlineTestsChanged() {
			continue
		}
		c := f.testChanges()
		for _, name := range c.vanished() {
			d.left[c.old.body(name)] = true
		}
		for _, name := range filter(c.now.names, c.isNew) {
			d.came[c.now.body(name)] = true
		}
	}
	return d
}

// fileOf returns the changed file that declares a test, or nil.
func (d *diff) fileOf(test *runner.Test) *file {
	if test.File != "" {
		return d.byPath[test.File]
	}
	if f := d.byPath[test.Suite]; f != nil {
		return f
	}
	class := "/" + strings.ReplaceAll(test.Suite, ".", "/") // as JUnit's reports name a file
	for _, f := range d.files {
		if strings.HasSuffix("/"+strings.TrimSuffix(f.Path, path.Ext(f.Path)), class) {
			return f
		}
	}
	return nil
}

// wrote reports whether the work added or edited a test, and did not merely move it.
func (d *diff) wrote(test *runner.Test) bool {
	f := d.fileOf(test)
	if f == nil || test.Name == "" {
		return f != nil
	}
	c := f.testChanges()
	name := c.now.nameOf(test)
	if name == "" { // declared in a way that we cannot read
		return isTest(f.Path) && (f.Old.Absent() || len(c.now.names) == 0 && !strings.Contains(f.old.Text, family(leafName(test.Name))))
	}
	return c.altered[name] || c.isNew(name) && !d.left[c.now.body(name)]
}

// addsAssertion reports whether what the work wrote of a test can fail on what the code does.
func (d *diff) addsAssertion(test *runner.Test) bool {
	f := d.fileOf(test)
	if f == nil {
		return false
	}
	c := f.testChanges()
	if name := c.now.nameOf(test); name != "" && !c.isNew(name) {
		return source.LinesAssert(f.now, numbersOf(beyond(c.now.lines[name], c.old.lines[name])), d.tested())
	}
	return source.Asserts(f.now, test.Name, test.Line, d.tested())
}

// probes reports whether a test asks if a new function exists, and so may fail for a missing name like any other.
func (d *diff) probes(test *runner.Test) bool {
	f := d.fileOf(test)
	return f != nil && source.Probes(f.now, test.Name, test.Line, d.added())
}

var chancePattern = lazy.Regexp(`\b(rand|random|randint|UnixNano|[gG]etpid)\b`)

// chancy reports whether a test's text draws on chance, so that one run of it says little.
func (d *diff) chancy(test *runner.Test) bool {
	f := d.fileOf(test)
	if f == nil {
		return false
	}
	now := f.testChanges().now
	return chancePattern().MatchString(textOf(now.lines[now.nameOf(test)]))
}
