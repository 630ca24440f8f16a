package source

import (
	"slices"
	"strings"

	"subagy/internal/lazy"
)

// Asserts reports whether a test, found as by [Finder], can fail on what the
// code does, and not only because the code is absent or crashes. An assertion
// about constants, such as `assert True`, does not count. A test that cannot be
// found is taken to assert. tested names the program's own functions, which
// assert nothing whatever they are called.
func Asserts(file File, name string, line int, tested Names) bool {
	t := scan(file)
	test, ok := pick(declared(file, t), file.language(), name, line)
	return !ok || newAssertions(file, t, tested).inTest(test)
}

// LinesAssert reports whether any of the given lines of a test file holds an
// assertion, or is a row of data for one. In another language, any word or sign of one counts.
func LinesAssert(file File, added []int, tested Names) bool {
	isAdded := lineSet(added)
	if file.language() == unknown {
		for i, line := range strings.Split(file.Text, "\n") {
			if isAdded[i+1] && signOfAssertion().MatchString(line) {
				return true
			}
		}
		return false
	}
	t := scan(file)
	a, tests := newAssertions(file, t, tested), declared(file, t)
	for _, test := range tests {
		if isAdded[test.First] && isAdded[test.Last] && a.inTest(test) {
			return true
		}
	}
	hasAssertions := a.within(0, len(t)-1)
	for i, token := range t {
		startsLine := t.at(i-1).last != token.line
		isRow := startsLine && token.inside >= 0 && (token.kind == text || token.kind == number || t.is(i, "{ ( [") ||
			t.is(i+1, ":") && t.is(t.end(i+2)+1, ",") || t.is(i+1, ".") && t.is(i+2, "param"))
		if isAdded[token.line] && (a.at(i) || isRow && hasAssertions && !isAdded[t[token.inside].line]) {
			return true
		}
	}
	return false
}

var signOfAssertion = lazy.Regexp(`(?i)assert|expect|should|must|check|verif|require|refute|equal|match|fail|throw|raise|` +
	`\b(eq|ok|is|like|test|grep|diff|cmp|exit|die)\b|[=!]=|\|\||\[ |^\s*[!"'\d({|]`)

var namedToAssert = lazy.Regexp(`^_*((?i:assert|debug_assert)|(?i:expect|verify|check|should|must)([^a-z]|$))`)

func lineSet(lines []int) map[int]bool {
	set := make(map[int]bool, len(lines))
	for _, line := range lines {
		set[line] = true
	}
	return set
}

// assertions finds the assertions in one file.
type assertions struct {
	tokens
	lang     language
	helpers  map[string]bool // whether each function of the file's asserts
	tested   Names
	imported Names
}

func newAssertions(file File, t tokens, tested Names) assertions {
	a := assertions{t, file.language(), map[string]bool{}, tested, Names{}}
	for i, is := range inImports(t) {
		a.imported[t[i].value] = a.imported[t[i].value] || is
	}
	all := slices.DeleteFunc(functions(a.lang, t), func(f function) bool { return f.isTest })
	for _, f := range all {
		a.helpers[f.name] = false
	}
	for range 3 { // helpers that call helpers
		for _, f := range all {
			a.helpers[f.name] = a.helpers[f.name] || a.within(f.from, min(f.to, f.from+longestUnsure))
		}
	}
	return a
}

func (a assertions) inTest(test Test) bool {
	isExample := a.lang == golang && strings.HasPrefix(test.Name, "Example")
	return a.within(test.from, test.to) || isExample && strings.Contains(strings.ToLower(test.Text), "output:")
}

func (a assertions) within(from, to int) bool {
	for i := from; i <= to; i++ {
		if a.at(i) {
			return true
		}
	}
	return false
}

// at reports whether an assertion starts at token i.
func (a assertions) at(i int) bool {
	t := a.tokens
	if t[i].kind != word || t.is(i-1, "func def fn function") {
		return a.lang == rust && t.is(i, "?")
	}
	name, isMember, isCall := t[i].value, t.is(i-1, ". ?."), t.is(i+1, "(")
	if asserts, ok := a.helpers[name]; ok && isCall && (asserts || !isMember) {
		return asserts
	}
	// Libraries and helpers in other files are known by their names.
	if namedToAssert().MatchString(name) && (!a.tested[name] || among(name, "assert expect")) && (isCall || t.is(i+1, "!") || among(name, "assert should") && t.is(i+1, ".")) {
		return name == "should" || a.onVariable(i)
	}
	switch a.lang {
	case golang:
		isTestingT := among(name, "t tb b f") && !isMember
		return isTestingT && t.is(i+1, ".") && t.is(i+2, "Error Errorf Fatal Fatalf Fail FailNow") ||
			isTestingT && t.is(i-1, "( ,") && t.is(i+1, ", )") && a.givenToHelper(i) ||
			isCall && (name == "panic" ||
				isMember && (among(name, "Require Fatal Fatalf") || among(name, "Equal NoError Len True False Nil NotNil") && a.onVariable(i)))
	case python:
		return name == "assert" && a.onVariable(i) || name == "raise" || isCall && among(name, "raises warns deprecated_call fail")
	case rust:
		return among(name, "panic unreachable") && t.is(i+1, "!") || isMember && among(name, "unwrap unwrap_err") || name == "should_panic"
	}
	onContext := isMember && t.is(i-2, "t st tt sst s2t") && !among(name, "end plan test skip todo pass comment diagnostic log teardown timeoutAfter after before")
	return name == "throw" || isCall && (name == "fail" ||
		(onContext || among(name, "ok notOk equal notEqual strictEqual deepEqual deepStrictEqual throws rejects doesNotThrow")) && a.onVariable(i))
}

// givenToHelper reports whether the testing.T at i is passed to a function that may assert.
func (a assertions) givenToHelper(i int) bool {
	callee := a.tokens[i].inside - 1
	asserts, known := a.helpers[a.tokens.at(callee).value]
	return asserts || !known && (!a.is(callee-2, "assert require") || a.onVariable(callee))
}

// onVariable reports whether the statement that goes on from token i mentions anything but constants.
func (a assertions) onVariable(i int) bool {
	t := a.tokens
	for j := i + 1; j < min(len(t), i+longestUnsure); j++ {
		inBrackets := t[j].inside > i || t[j].partner > i && t[j].partner < j
		if !inBrackets && (t.is(j, "; }") || t[j].line != t[j-1].last && !t.is(j, ".") && !t.is(j-1, `\ .`)) {
			return t.is(j-1, ")") && t.is(j-2, "(") && t[j-1].partner == i+1 // such as mock.assert_called()
		}
		if end := a.endOfProbe(j); end > 0 {
			j = end
			continue
		}
		isContext := t.is(j, "t") && t.is(j-1, "(") && t.is(j+1, ", )") && a.lang == golang
		if t[j].kind == word && !t.is(j-1, ".") && !isContext && !t.is(j, "true false True False None nil null undefined not is") ||
			t[j].kind == text && strings.Contains(t[j].value, "{") {
			return true
		}
	}
	return t.is(i+1, "(") && t.is(i+2, ")")
}

// endOfProbe returns the last token of an expression from i on that only asks whether one
// of the program's functions exists, as `callable(f)` and `typeof m.f` do. It is 0 if there is none.
func (a assertions) endOfProbe(i int) int {
	t, root := a.tokens, i
	if t.is(i, "callable hasattr") && t.is(i+1, "(") && a.tested[t.at(t.end(i+1)-1).value] {
		return t.end(i + 1)
	} else if t.is(i, "typeof") {
		root++
	}
	last := root
	for t.is(last+1, ".") {
		last += 2
	}
	if t.at(last).kind != word || !a.tested[t[last].value] || t.is(last+1, "( [") || !a.imported[t[root].value] { // or else it is a value
		return 0
	}
	if t.is(i, "typeof") || t.is(i-2, "assertIsNotNone") || t.is(last+1, "is") && t.is(last+3, "None") || t.is(last+3, "toBeDefined") {
		return last
	}
	return 0
}

// Probes reports whether a test asks if one of the tested names exists.
func Probes(file File, name string, line int, tested Names) bool {
	t := scan(file)
	test, ok := pick(declared(file, t), file.language(), name, line)
	a := newAssertions(file, t, tested)
	for i := test.from; ok && i <= test.to; i++ {
		if a.endOfProbe(i) > 0 {
			return true
		}
	}
	return false
}
