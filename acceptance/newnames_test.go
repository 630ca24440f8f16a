package acceptance

import (
	"testing"

	"subagy/acceptance/runner"
	"subagy/acceptance/source"
	"subagy/worktree"
)

func TestWhichTestsNeedTheNewCode(t *testing.T) {
	edit := func(path, old, now string) *file {
		f := &file{Change: worktree.Change{Path: path, Old: worktree.Entry{Mode: "000000"}, New: worktree.Entry{Mode: "100644", ID: "b"}}, old: source.File{Path: path, Text: old}, now: source.File{Path: path, Text: now}}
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
		"it calls the new name":    {python, "test_a.py", "from calc import mul\ndef test_a():\n    assert mul(1, 2)\n", true},
		"under another name":       {python, "test_a.py", "from calc import mul as times\ndef test_a():\n    assert times(1, 2)\n", true},
		"through a helper":         {python, "test_a.py", "from calc import mul\ndef twice(n):\n    return mul(n, 2)\ndef test_a():\n    assert twice(1)\n", true},
		"only its file imports":    {python, "test_a.py", "from calc import add, mul\ndef test_a():\n    assert add(1, 2)\n", false},
		"on lines of their own":    {python, "test_a.py", "from calc import (\n    add,\n    mul,\n)\ndef test_a():\n    assert add(1, 2)\n", false},
		"a new module's default":   {edit("twice.js", "", "export default (n) => n * 2\n"), "a.test.js", "import f from './twice'\nit('test_a', () => { expect(f(1)).toBe(2) })\n", true},
		"a new local":              {edit("calc.py", add, add+"def mul(a, b):\n    result = None\n"), "test_a.py", "from calc import add, mul\ndef test_a():\n    result = add(1, 2)\n    assert result is not None\n", false},
		"an old name on that line": {python, "test_a.py", "from calc import sub, mul\ndef test_a():\n    assert sub(1, 2)\n", false},
		"only a comment has it":    {python, "test_a.py", "# of mul\ndef test_b():\n    pass\ndef test_a():\n    assert add(1, 2, 3)\n", true},
		"from a new module":        {edit("app/more.py", "", "from app.base import *\n"), "test_a.py", "from app.more import (\n    add,\n)\ndef test_a():\n    assert add(1, 2)\n", true},
		"beside a new module":      {edit("twice.js", "", "export default 2\n"), "a.test.js", "import { add } from './calc'\nimport {\n  f,\n} from './twice'\nit('test_a', () => { expect(add(1)).toBe(2) })\n", false},
		"a new field":              {edit("a.go", "package a\ntype T struct {\n}\n", "package a\ntype T struct {\n\tMax int\n}\n"), "a_test.go", "package a\nfunc TestA(t *testing.T) {\n\tuse(T{Max: 1})\n}\n", true},
		"Go's own words":           {edit("b.go", "", "package a\nfunc Stub() error {\n\tvar err error\n\treturn nil\n}\n"), "a_test.go", "package a\nfunc TestB(t *testing.T) {\n\tStub()\n}\nfunc TestA(t *testing.T) {\n\tif err := Old(); err != nil {\n\t\tt.Fatal(err)\n\t}\n}\n", false},
		"in a string":              {python, "test_a.py", "from calc import mul\ndef test_a():\n    assert f'{mul(1, 2)}' == '2'\n", true},
		"the program's import":     {edit("calc.py", add, "import json\n"+add+"def mul(): pass\n"), "test_a.py", "import json\nfrom calc import mul\ndef test_a():\n    assert json.loads('1')\n", false},
		"a method":                 {edit("a.ts", "class A {\n}\n", "type Opts = 1\nclass A {\n  async load() {}\n}\n"), "a.test.ts", "import { A, Opts } from './a'\nit('test_a', () => { expect(new A().load()).toBe(1) })\n", true},
		"no name is new":           {edit("calc.py", add, "def add(a):\n    return a\n"), "test_a.py", "def test_a():\n    assert add(1)\n", true},
	} {
		d := newDiff([]*file{c.program, edit(c.path, "", c.tests)})
		test := &runner.Test{Key: runner.Key{Suite: c.path, Name: "test_a"}, File: c.path}
		if c.path == "a_test.go" {
			test.Name = "TestA"
		}
		if got := d.needsNewCode(test); got != c.want {
			t.Errorf("%s: %v, with %v missing", name, got, d.missing())
		}
	}
}
