package acceptance

import (
	"testing"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/worktree"
)

func TestWhichTestsNeedTheNewCode(t *testing.T) {
	edit := func(path, old, now string) *file {
		f := &file{Change: worktree.Change{Path: path, New: worktree.Entry{Mode: "100644", ID: "b"}}, old: source.File{Path: path, Text: old}, now: source.File{Path: path, Text: now}}
		if old != "" {
			f.Old = worktree.Entry{Mode: "100644", ID: "a"}
		}
		return f
	}
	const add = "def add(a, b):\n    return a + b\n"
	python := edit("calc.py", add, add+"def mul(a, b):\n    pass\n")
	for name, c := range map[string]struct {
		program     *file
		path, tests string
		want        bool
	}{
		"it calls the new name":  {python, "test_a.py", "from calc import mul\ndef test_a():\n    assert mul(1, 2)\n", true},
		"under another name":     {python, "test_a.py", "from calc import mul as times\ndef test_a():\n    assert times(1, 2)\n", true},
		"through a helper":       {python, "test_a.py", "from calc import mul\ndef twice(n):\n    return mul(n, 2)\ndef test_a():\n    assert twice(1)\n", true},
		"only its file imports":  {python, "test_a.py", "from calc import add, mul\ndef test_a():\n    assert add(1, 2)\n", false},
		"on lines of their own":  {python, "test_a.py", "from calc import (\n    add,\n    mul,\n)\ndef test_a():\n    assert add(1, 2)\n", false},
		"a new module's default": {edit("twice.js", "", "export default (n) => n * 2\n"), "a.test.js", "import f from './twice'\nit('test_a', () => { expect(f(1)).toBe(2) })\n", true},
		"no name is new":         {edit("calc.py", add, "def add(a):\n    return a\n"), "test_a.py", "def test_a():\n    assert add(1)\n", true},
	} {
		d := newDiff([]*file{c.program, edit(c.path, "", c.tests)})
		if got := d.needsNewCode(&runner.Test{Key: runner.Key{Suite: c.path, Name: "test_a"}, File: c.path}); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
