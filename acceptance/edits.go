package acceptance

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"subagy/acceptance/runner"
	"subagy/internal/job"
)

// mostEdits bounds the changed tests that are gathered.
const mostEdits = 200

// firstLines returns as many of some lines as a person reads at a glance.
func firstLines(lines []line) []string {
	const most = 6
	texts := []string{}
	for _, l := range lines[:min(len(lines), most)] {
		texts = append(texts, strings.TrimSpace(l.text))
	}
	if len(lines) > most {
		texts = append(texts, "…")
	}
	return texts
}

func fileEdit(f *file, kind job.EditKind) job.TestEdit {
	return job.TestEdit{Name: f.Path, File: f.Path, Kind: kind, Old: firstLines(f.removed()), New: firstLines(f.added())}
}

// testEdit describes what became of an old test, with its own changed lines or else those around it.
func (j *judge) testEdit(test *runner.Test, kind job.EditKind) job.TestEdit {
	edit := job.TestEdit{Name: nameOf(test.Key), File: test.File, Kind: kind, Old: []string{}, New: []string{}}
	if f := j.diff.fileOf(test); f != nil {
		c := f.testChanges()
		old, now := c.old.outside, c.now.outside
		if name := c.old.nameOf(test); c.altered[name] {
			old, now = c.old.lines[name], c.now.lines[name]
		}
		edit.File, edit.Old, edit.New = f.Path, firstLines(beyond(old, now)), firstLines(beyond(now, old))
	}
	return edit
}

// declaredEdits reads from the diff alone which old tests of a file were rewritten or removed.
func declaredEdits(d *diff, f *file) (edits []job.TestEdit) {
	c := f.testChanges()
	for _, name := range filter(c.old.names, c.losesLines) {
		old, now := c.old.lines[name], c.now.lines[name]
		edit := job.TestEdit{Name: job.Clip(name, 200), File: f.Path, Kind: job.TestChanged, Old: firstLines(beyond(old, now)), New: firstLines(beyond(now, old))}
		if now == nil {
			edit.Kind = job.TestLost
		}
		if now != nil || !d.came[c.old.body(name)] {
			edits = append(edits, edit)
		}
	}
	return edits
}

// showDeclared lists what changed in a file that the plan meant to change.
func (o *oldTests) showDeclared(f *file) {
	edits := declaredEdits(o.diff, f)
	if len(edits) == 0 && len(f.removed()) > 0 && !f.inlineTestsChanged() {
		edits = append(edits, fileEdit(f, job.TestChanged))
	}
	for _, edit := range edits {
		o.addEdit(edit)
	}
}

func (o *oldTests) addEdit(edit job.TestEdit) {
	edit.Declared = edit.File != "" && o.covers(edit.File) || namesTest(o.Spec.Plan.ChangesTests, edit.Name)
	o.record(edit)
}

// record keeps an edit, unless the test is already known to have one.
func (j *judge) record(edit job.TestEdit) {
	same := func(other job.TestEdit) bool {
		return other.Name == edit.Name || other.File == edit.File && strings.HasSuffix(edit.Name, ": "+other.Name)
	}
	alike := len(filter(j.edits, func(other job.TestEdit) bool { return other.Declared == edit.Declared }))
	if alike < mostEdits && !slices.ContainsFunc(j.edits, same) {
		for _, lines := range [][]string{edit.Old, edit.New} {
			for i, text := range lines {
				lines[i] = job.Clip(j.project.Secrets().RedactString(text), 160)
			}
		}
		j.edits = append(j.edits, edit)
	}
}

// namesTest reports whether an entry of changes_tests is a test's name, or a pattern for it.
func namesTest(entries []string, name string) bool {
	suite, bare, found := strings.Cut(name, ": ")
	if !found {
		bare = name
	}
	return slices.ContainsFunc(entries, func(entry string) bool {
		return slices.ContainsFunc([]string{name, bare, family(bare), family(leafName(bare)), suite + "::" + family(bare), path.Base(suite) + "::" + family(bare)}, func(form string) bool {
			return entry == form || !strings.Contains(entry, "/") && path.Ext(entry) == "" && doublestar.MatchUnvalidated(entry, form)
		})
	})
}
