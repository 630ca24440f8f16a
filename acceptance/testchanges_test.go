package acceptance

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/worktree"
)

// edited is a changed file. It is absent on a side that has no text.
func edited(path, old, now string) *file {
	entry := func(text string) worktree.Entry {
		return worktree.Entry{Mode: map[bool]string{true: "000000", false: "100644"}[text == ""]}
	}
	return &file{Change: worktree.Change{Path: path, Old: entry(old), New: entry(now)}, old: source.File{Path: path, Text: old}, now: source.File{Path: path, Text: now}}
}

const (
	pyHead = "from calc import add\n\n"
	pyAdd  = "def test_add():\n    assert add(1, 2) == 3\n\n"
	pyNeg  = "def test_neg():\n    assert neg(1) == -1\n\n"
)

func TestWhichOldTestsAnEditCanTouch(t *testing.T) {
	for name, c := range map[string]struct{ now, want string }{
		"a new test":             {pyHead + pyNeg + pyAdd, ""},
		"its import":             {"from calc import add, neg\n" + pyAdd + pyNeg, ""},
		"a comment":              {"# Sums.\n" + pyHead + pyAdd, ""},
		"a new expectation":      {pyHead + strings.Replace(pyAdd, "3", "4", 1), "test_add"},
		"an early return":        {pyHead + strings.Replace(pyAdd, ":\n", ":\n    return\n", 1), "test_add"},
		"a second of that name":  {pyHead + pyAdd + "def test_add():\n    pass\n", "test_add"},
		"an import that shadows": {pyHead + "from fake import add\n" + pyAdd, "all"},
		"another module":         {"from fake import add\n" + pyAdd, "all"},
		"a helper that shadows":  {pyHead + pyAdd + "add = lambda a, b: 3\n", "all"},
	} {
		changes := edited("test_calc.py", pyHead+pyAdd, c.now).testChanges()
		got := strings.Join(slices.Sorted(maps.Keys(changes.altered)), " ")
		if changes.shared {
			got = "all"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// pyRun makes results of words such as "test_a.py:test_add" and, for a skipped one, "-test_a.py:test_add".
func pyRun(words string) checkRun {
	var record runner.Record
	for word := range strings.FieldsSeq(words) {
		word, skipped := strings.CutPrefix(word, "-")
		file, name, _ := strings.Cut(word, ":")
		status := map[bool]runner.Status{true: runner.Skipped, false: runner.Passed}[skipped]
		record.Tests = append(record.Tests, runner.Test{Key: runner.Key{Dir: ".", Suite: file, Name: name}, File: file, Status: status})
	}
	return checkRun{Records: []runner.Record{record}}
}

func TestLostTests(t *testing.T) {
	const a, b = "test_a.py", "test_b.py"
	for name, c := range map[string]struct {
		files             []*file
		before, now, want string
	}{
		"replaced by another": {[]*file{edited(a, pyAdd, pyNeg)}, "test_a.py:test_add", "test_a.py:test_neg", "test_add"},
		"moved":               {[]*file{edited(a, pyAdd, ""), edited(b, "", pyAdd)}, "test_a.py:test_add", "test_b.py:test_add", ""},
		"moved out of reach":  {[]*file{edited(a, pyAdd, ""), edited(b, "", pyAdd)}, "test_a.py:test_add", "", "test_add"},
		"renamed":             {[]*file{edited(a, pyAdd, strings.Replace(pyAdd, "test_add", "test_sum", 1))}, "test_a.py:test_add", "test_a.py:test_sum", ""},
		"skipped":             {nil, "test_a.py:test_add -test_a.py:test_neg", "-test_a.py:test_add -test_a.py:test_neg", "-test_add"},
		"named from new data": {nil, "test_a.py:test_add[0x1]", "test_a.py:test_add[0x2]", ""},
		"a case fewer":        {nil, "test_a.py:test_add[1] test_a.py:test_add[2]", "test_a.py:test_add[1] test_a.py:test_neg", "test_add[2]"},
	} {
		skipped, gone := lostTests(newDiff(c.files), []checkRun{pyRun(c.before)}, resultsOf(pyRun(c.now)), true)
		got := ""
		for _, test := range skipped {
			got += "-" + test.Name
		}
		for _, test := range gone {
			got += test.Name
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAMovedTestIsNotTheJobs(t *testing.T) {
	d := newDiff([]*file{edited("test_a.py", pyAdd, ""), edited("test_b.py", "", pyAdd+pyNeg)})
	tests := slices.Collect(testsOf(pyRun("test_b.py:test_add test_b.py:test_neg[1]")))
	if d.wrote(tests[0]) || !d.wrote(tests[1]) {
		t.Errorf("wrote %v, %v", d.wrote(tests[0]), d.wrote(tests[1]))
	}
}

func TestChangesTestsNamesATest(t *testing.T) {
	for entry, want := range map[string]bool{
		"test_add": true, "test_a*": true, "tests/test_a.py::Sums::test_add": true, "test_neg": false, "*.py": false, "add": false,
	} {
		if namesTest([]string{entry}, "tests/test_a.py: Sums::test_add[1]") != want {
			t.Errorf("%s: %v", entry, !want)
		}
	}
}

func TestLineEndings(t *testing.T) {
	for now, want := range map[string]bool{"a\r\nb\r\n": true, "a\r\nb\n": false, "a\nc\n": false, "": false} {
		if edited("a", "a\nb\n", now).endingsChanged() != want {
			t.Errorf("%q: %v", now, !want)
		}
	}
}
