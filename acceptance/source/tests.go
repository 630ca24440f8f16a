package source

import (
	"regexp"
	"slices"
	"strings"
)

// Test is a test as it is written, with its decorators or attributes.
type Test struct {
	// Name includes the enclosing classes, modules or groups: "TestA",
	// "TestA::test_b", "tests::b", "a > b".
	Name        string
	First, Last int // lines, counting from 1
	Text        string

	from, to int // its first and last tokens
}

// Tests lists the tests that a file declares, in order. A JavaScript group,
// such as a describe block, is listed before its tests.
func Tests(file File) []Test { return declared(file, scan(file)) }

// Finder returns a function that finds a test by the name that its runner gives it,
// and by its line if that is known and the name is not enough. For a subtest or a
// case that has no declaration of its own, it finds the test that makes it.
func Finder(file File) func(name string, line int) (Test, bool) {
	tests := Tests(file)
	return func(name string, line int) (Test, bool) { return pick(tests, file.language(), name, line) }
}

func declared(file File, t tokens) []Test {
	var tests []Test
	switch lang := file.language(); lang {
	case javascript:
		tests = javascriptTests(t)
	case golang, python, rust:
		for _, f := range functions(lang, t) {
			if f.isTest {
				tests = append(tests, Test{Name: f.scope + f.name, from: f.from, to: f.to})
			}
		}
	}
	for i, test := range tests {
		first, last := t[test.from], t[test.to]
		tests[i].First, tests[i].Last = first.line, last.last
		text := File{Text: file.Text[last.offset-last.column:]}.lines(1, last.last-last.line+1)
		tests[i].Text = file.Text[first.offset-first.column : last.offset-last.column+len(text)]
	}
	return tests
}

func javascriptTests(t tokens) (tests []Test) {
	var around []Test
	for i := range t {
		if !t.is(i, "it test describe suite context specify tape xit xtest xdescribe fit fdescribe") {
			continue
		}
		// Modifiers come before the call that has the name: it.skip.each([...])("name", ...).
		call := i + 1
		for t.is(call, ".") && t.at(call+1).kind == word {
			if call += 2; t.is(call-1, "each for skipIf runIf") {
				call = t.end(call) + 1
			}
		}
		from := i
		if t.is(i-1, ".") { // a subtest, as in t.test("name", ...), and not pattern.test("text")
			from = max(0, i-2)
		}
		if !t.is(call, "(") || t.at(call+1).kind != text || t.end(call) == call || from < i && !t.is(call+2, ",") {
			continue
		}
		for len(around) > 0 && around[len(around)-1].to < i {
			around = around[:len(around)-1]
		}
		test := Test{Name: unescape(t[call+1].value), from: from, to: t.end(call)}
		if len(around) > 0 {
			test.Name = around[len(around)-1].Name + " > " + test.Name
		}
		if len(around) < deepest {
			tests, around = append(tests, test), append(around, test)
		}
	}
	return tests
}

// deepest bounds the nesting that names record.
const deepest = 20

// unescape undoes the escapes in which languages and styles of quote differ.
func unescape(value string) string {
	if !strings.Contains(value, `\`) {
		return value
	}
	return strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, "\\`", "`").Replace(value)
}

func pick(tests []Test, lang language, name string, line int) (Test, bool) {
	separator := "::"
	switch lang {
	case golang:
		name, _, _ = strings.Cut(name, "/")
	case python:
		name, _, _ = strings.Cut(name, "[")
		name = strings.ReplaceAll(name, ".", "::")
	case javascript:
		separator = " > "
	}
	leaf := func(name string) string { parts := strings.Split(name, separator); return parts[len(parts)-1] }
	atLine := func(test Test) bool { return test.First <= line && line <= test.Last }
	for _, fits := range []func(Test) bool{
		func(test Test) bool { return test.Name == name && atLine(test) },
		func(test Test) bool { return test.Name == name },
		func(test Test) bool { return strings.HasSuffix(name, separator+test.Name) },
		func(test Test) bool { return test.First == line },
		func(test Test) bool { return lang == javascript && fitsTemplate(test.Name, name) },
		func(test Test) bool { return lang != javascript && leaf(test.Name) == leaf(name) }, // inherited
		func(test Test) bool { return lang == rust && strings.Contains("::"+name, "::"+leaf(test.Name)+"::") },
	} {
		if i := slices.IndexFunc(tests, fits); i >= 0 {
			return tests[i], true
		}
	}
	for _, test := range slices.Backward(tests) {
		if atLine(test) {
			return test, true
		}
	}
	for _, test := range slices.Backward(tests) {
		if strings.HasPrefix(name, test.Name+separator) {
			return test, true
		}
	}
	return Test{}, false
}

// fitsTemplate reports whether a name could come from a title such as "adds %i" or `adds ${n}`.
func fitsTemplate(title, name string) bool {
	if !strings.ContainsAny(title, "%$") {
		return false
	}
	parts := regexp.MustCompile(`%[a-z#]|\$\{[^}]*\}|\$[\w.]+`).Split(title, -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	fits, _ := regexp.MatchString("(?s)^"+strings.Join(parts, ".*")+"$", name) // text that is not UTF-8 fits nothing
	return fits
}
