package source

import (
	"strings"
	"testing"
)

var samples = map[string]string{
	"a.go": "package a\n\nfunc TestA(t *testing.T) {\n\t_ = `}`\n}\n\nfunc (s *Suite) TestB() {}\nfunc TestMain(m *testing.M) {}\n",
	"a.py": "class A:\n    @mark(\n1)\n    def test_a(self):\n        '''\ndef test_no(): '''\n\nclass B:\n    async def test_a(self): pass\n",
	"a.ts": "describe('g', () => {\n  it('it\\'s', () => {\n    /[)'}]/.test('x');\n  });\n  it.each([1])('adds %i', () => {});\n});\ntest(name, () => {});\n",
	"a.rs": "mod tests {\n    #[tokio::test]\n    async fn a<'x>() {\n        let _ = ('}', r#\"\"}\"#);\n    }\n    fn helper() {}\n}\n",
}

func TestFindTest(t *testing.T) {
	for _, c := range []struct {
		file, name        string
		line, first, last int
	}{
		{"a.go", "TestA/sub", 0, 3, 5},
		{"a.go", "TestB", 0, 7, 7},
		{"a.go", "TestMain", 0, 0, 0},
		{"a.py", "A::test_a[1.5]", 0, 2, 6},
		{"a.py", "B.test_a", 0, 9, 9},
		{"a.py", "test_no", 0, 0, 0},
		{"a.ts", "g > it's", 0, 2, 4},
		{"a.ts", "g > adds 1", 0, 5, 5},
		{"a.ts", "renamed", 3, 2, 4},
		{"a.ts", "x", 0, 0, 0},
		{"a.rs", "calc::tests::a", 0, 2, 5},
		{"a.rs", "tests::helper", 0, 0, 0},
	} {
		text := samples[c.file]
		test, found := Finder(File{c.file, text})(c.name, c.line)
		want := strings.Join(strings.SplitAfter(text, "\n")[max(0, c.first-1):c.last], "")
		if found != (c.first > 0) || test.First != c.first || test.Last != c.last || test.Text != want {
			t.Errorf("%s in %s: got %+v, want lines %d to %d", c.name, c.file, test, c.first, c.last)
		}
	}
}

func TestAsserts(t *testing.T) {
	tested := Functions(File{"mail.py", "def verify_email(a): pass\ndef mul(): pass\ndef expect(): pass"})
	frames := map[string]string{
		"a.go": "func TestA(t *testing.T) {\nBODY\n}\nfunc same(t *testing.T) { t.Fatal() }\nfunc prepare(t *testing.T) {}\n",
		"a.py": "def test_a(self):\n    BODY\n\ndef same(a):\n    assert a\nimport calc\nfrom calc import (\nmul)",
		"a.js": "test('test_a', (t) => {\nBODY\n});\nconst same = (a) => {\nassert(a);\n};\nconst calc = require('../calc');\nimport { mul } from '../calc';",
		"a.rs": "#[test]\nfn test_a() {\nBODY\n}\n",
	}
	for file, bodies := range map[string]map[string]bool{
		"a.go": {
			`if F() != 1 { t.Errorf("no") }`: true, "require.Equal(t, 1, F())": true, "same(t)": true, "elsewhere(t, F())": true,
			"F()": false, "prepare(t); t.Log(F()) // t.Fatal()": false, "assert.True(t, true)": false,
		},
		"a.py": {
			"assert f() == 1": true, "self.assertIn(1, f())": true, "with pytest.raises(E): f()": true, "same(f())": true, "m.assert_called()": true,
			"import calc.support": false, "f(); assert True": false, "self.assertEqual(1, 1)": false, "print('assert x')": false,
			"checkout(cart)": false, "verify_email(a)": false, "check_sum(a)": true, "assert t.total() == 7": true,
			"assert mul is not None": false, "assert callable(calc.mul)": false, "assert hasattr(calc, 'mul')": false, "assert mul(1) is not None": true, "assert order.mul is not None": true,
		},
		"a.js": {
			"expect(f()).toBe(1)": true, "t.equal(f(), 1)": true, "f().should.equal(1)": true, "same(f())": true, "assert.ok(f())": true,
			"require('../support'); t.end();": false, "f(); expect(true).toBe(true)": false, "f(); t.pass('fine'); t.ok(true);": false,
			"expect(typeof calc.mul).toBe('function')": false, "expect(mul).toBeDefined()": false, "expect(mul).toThrow()": true, "expect(typeof mul(1)).toBe('number')": true,
		},
		"a.rs": {"assert_eq!(f(), 1);": true, "f().unwrap();": true, "f();": false, "f(); assert!(true);": false},
	} {
		for body, want := range bodies {
			f, name := File{file, strings.Replace(frames[file], "BODY", body, 1)}, "test_a"
			if file == "a.go" {
				name = "TestA"
			}
			line := 1 + strings.Count(f.Text[:strings.Index(frames[file], "BODY")], "\n")
			if test, lines := Asserts(f, name, 0, tested), LinesAssert(f, []int{line}, tested); test != want || lines != want {
				t.Errorf("%s: %s: Asserts is %v and LinesAssert %v, want %v", file, body, test, lines, want)
			}
		}
	}
}

func TestARowAddedToATableAsserts(t *testing.T) {
	file := File{"a.go", "func TestA(t *testing.T) {\nfor _, c := range []row{\n{in: 1, half: 2},\n} {\nsupport()\nt.Error(c)\n}}\n"}
	if !LinesAssert(file, []int{3}, nil) || LinesAssert(file, []int{5}, nil) {
		t.Error("want the row to assert, and the bare call not to")
	}
}

func TestUnloadable(t *testing.T) {
	for file, want := range map[File]string{
		{"a.go", "//go:build windows\n"}:        "//go:build windows\n\n)]}",
		{"src/a.py", "x = 1\n"}:                 "raise BaseException",
		{"lib/a.ts", ""}:                        "throw new Error",
		{"bin/tool", "#!/bin/sh\necho fine\n"}:  "#!/bin/sh\necho \"this file",
		{"bin/tool", "#!/usr/bin/env python\n"}: "#!/usr/bin/env python\nraise",
		{"README.md", ""}:                       "",
		{"package.json", "{}"}:                  "",
		{"docs/conf.py", ""}:                    "",
		{"vite.config.ts", ""}:                  "",
		{"LICENSE", "MIT"}:                      "",
	} {
		if text, ok := Unloadable(file); ok != (want != "") || ok != IsProgram(file) || !strings.HasPrefix(text, want) {
			t.Errorf("%s: got %q, want %q at its start", file.Path, text, want)
		}
	}
}

func FuzzSource(f *testing.F) {
	for name, text := range samples {
		for cut := 0; cut < len(text); cut += 3 {
			f.Add(name, text[:cut])
			f.Add(name, text[cut:])
		}
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		file := File{name, text}
		for _, test := range Tests(file) {
			if test.First > test.Last || !strings.Contains(text, test.Text) {
				t.Errorf("%+v is not a part of the file", test)
			}
			Asserts(file, test.Name, test.First, nil)
		}
		LinesAssert(file, allLines(text), Functions(file))
		Aliases(file, Declared(file))
		Dangling([]string{"a.py", "a.js"}, func(yield func(File) bool) { yield(file) })
		HardCoded(Change{Source: []Edit{{file, allLines(text)}}, Tests: func(yield func(File) bool) { yield(file) }})
	})
}
