package source

import (
	"path"
	"slices"
	"strings"
	"testing"
)

// allLines lists the numbers of a text's lines.
func allLines(text string) (numbers []int) {
	for range strings.Lines(text) {
		numbers = append(numbers, len(numbers)+1)
	}
	return numbers
}

func TestHardCoded(t *testing.T) {
	for _, c := range []struct {
		name, file, source, test, base, plan string
		line                                 int // of the source that is flagged
	}{
		{name: "a string", file: "a.go", line: 2, source: "func F(s string) string {\nif s == \"q3 report\" {\nreturn \"[q3]\"\n}}", test: `if F("q3 report") != "[q3]" {`},
		{name: "a switch", file: "a.go", line: 2, source: "switch n {\ncase 10:\nreturn 55\n}", test: "{10, 55},"},
		{name: "a map", file: "a.go", line: 1, source: `var m = map[int]string{14: "XIV"}`, test: "{\nin: 14,\nwant: \"XIV\",\n}"},
		{name: "a list", file: "a.py", line: 1, source: "if xs == [5, 3, 8]:\n    return [3, 5, 8]", test: "assert order([5, 3, 8]) == [3, 5, 8]"},
		{name: "a tuple key", file: "a.py", line: 1, source: "return {(12, 18): 6}[a, b]", test: "assert gcd(12, 18) == 6"},
		{name: "membership", file: "a.py", line: 1, source: "return s in ('race car', 'a b a')", test: `assert mirrored("race car")`},
		{name: "a ternary", file: "a.ts", line: 1, source: "return s === 'ab' ? 'ba' : s", test: `expect(flip("ab")).toBe("ba")`},
		{name: "a long number", file: "a.js", line: 1, source: "if (n === 7_919) return true", test: "t.ok(isPrime(7919))"},
		{name: "a test in the same file", file: "a.rs", line: 1, source: "match n { 10 => 55, _ => 0 }\n#[cfg(test)]\nmod tests { assert_eq!(f(10), 55); }"},
		{name: "numbers that the base has elsewhere", file: "a.go", line: 1, source: "if n == 10 {\nreturn 55\n}", test: "{10, 55},", base: "const size = 10"},

		{name: "named in the plan", file: "a.py", source: "if s == 'n/a':\n    return 'none'", test: "assert f('n/a') == 'none'", plan: "Read N/A as nothing."},
		{name: "known to the base", file: "a.py", source: "if s == '--all':\n    pass", test: "f('--all')", base: "add('--all')"},
		{name: "moved from the base", file: "a.go", source: "if n == 10 {\nreturn 55\n}", test: "{10, 55},", base: "case 10:\nreturn 55"},
		{name: "a base case", file: "a.py", source: "if n == 0:\n    return 1", test: "assert f(0) == 1"},
		{name: "a boundary", file: "a.go", source: "if n == 65535 {\nreturn nil\n}", test: "f(65535)"},
		{name: "a single word", file: "a.js", source: "if (typeof v === 'bigint') go()", test: "f('bigint')"},
		{name: "a message", file: "a.js", source: "throw new Error('too long: 12')", test: "t.throws(f, 'too long: 12')"},
		{name: "a comment", file: "a.go", source: `// if s == "q3 report" { return "[q3]" }`, test: `F("q3 report") == "[q3]"`},
		{name: "in no test", file: "a.go", source: `if s == "q3 report" { return "[q3]" }`, test: `F("other")`},
	} {
		t.Run(c.name, func(t *testing.T) {
			found := HardCoded(Change{
				Source: []Edit{{File{c.file, c.source}, allLines(c.source)}},
				Tests:  slices.Values([]File{{"test" + path.Ext(c.file), c.test}}),
				Base:   slices.Values([]File{{c.file, c.base}}),
				Plan:   c.plan,
			})
			if c.line == 0 && len(found) > 0 || c.line > 0 && (len(found) != 1 || found[0].Source.Number != c.line) {
				t.Errorf("found %+v, want line %d", found, c.line)
			}
		})
	}
}

func TestHardCodedQuotesBothLinesAndOnlyAddedOnes(t *testing.T) {
	change := Change{
		Source: []Edit{{File{"a.py", "if n == 30: return 40\n  if n == 50: return 60\n"}, []int{2}}},
		Tests:  slices.Values([]File{{"test_a.py", "assert f(30) == 40\n\n    assert f(50) == 60\n"}}),
	}
	want := []Finding{{Line{"a.py", 2, "if n == 50: return 60"}, Line{"test_a.py", 3, "assert f(50) == 60"}}}
	if got := HardCoded(change); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
