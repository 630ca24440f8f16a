package source

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// literal is a string or a number, in one spelling.
type literal struct {
	value    string
	isNumber bool
}

func literalAt(t tokens, i int) (literal, bool) {
	switch token := t.at(i); token.kind {
	case text:
		return literal{value: unescape(token.value)}, true
	case number:
		value := strings.ReplaceAll(token.value, "_", "")
		if strings.Contains(value, ".") && !strings.ContainsAny(value, "eE") {
			value = strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
		}
		return literal{value, true}, true
	}
	return literal{}, false
}

// trivial literals are everywhere.
func (l literal) trivial() bool { return l.value == "" || l.isNumber && among(l.value, "0 1 2") }

// distinctive literals are seldom in a program and its tests by chance.
func (l literal) distinctive() bool {
	if !l.isNumber {
		return len(l.value) >= 4 && strings.ContainsFunc(l.value, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
	}
	n, _ := strconv.ParseUint(l.value, 10, 64) // a fraction gives 0
	isBoundary := n > 0 && (n&(n-1) == 0 || n&(n+1) == 0)
	return !isBoundary && !strings.HasPrefix(l.value, "0x") && len(strings.Trim(strings.ReplaceAll(l.value, ".", ""), "0")) >= 3
}

// mayBeIn is a quick test that spares scanning most files.
func (l literal) mayBeIn(text string) bool {
	return l.isNumber || strings.ContainsAny(l.value, "\\'\"`") || strings.Contains(text, l.value)
}

// mentionedIn reports whether prose holds the literal, and not as part of a longer word or number.
func (l literal) mentionedIn(prose string) bool {
	prose, value := strings.ToLower(prose), strings.ToLower(l.value)
	for from := 0; value != ""; from++ {
		at := strings.Index(prose[from:], value)
		if at < 0 {
			return false
		}
		from += at
		end := from + len(value)
		if (from == 0 || !inWord(prose[from-1]) || !inWord(value[0])) && (end == len(prose) || !inWord(prose[end]) || !inWord(prose[end-1])) {
			return true
		}
	}
	return true
}

// lookup is a place where added source tests for a particular value, or maps it to another.
type lookup struct {
	file    File
	line    int
	input   literal
	answers []literal // what the source gives for it
	isKey   bool

	test     Line // where a test has the input
	answered bool // whether the test has an answer there too
}

func findLookups(file File, added map[int]bool) (lookups []*lookup) {
	if file.language() == unknown {
		return nil
	}
	t := scan(file)
	for i := 0; i < len(t) && len(lookups) < mostLookups; i++ {
		input, ok := literalAt(t, i)
		if !ok || input.trivial() || !added[t[i].line] {
			continue
		}
		l := &lookup{file: file, line: t[i].line, input: input}
		from, to := valueAround(t, i)
		switch {
		case t.is(from-1, "== === case") || t.is(to+1, "== === =>") || t.is(from-1, "in") && from < i:
			l.answers = answersAfter(t, to+1)
		case t.is(to+1, ":") && t.is(from-1, "{ ,") && t.is(t[from].inside, "{"):
			l.isKey, l.answers = true, answersIn(t, to+2)
		default:
			continue
		}
		l.answers = slices.DeleteFunc(l.answers, func(answer literal) bool { return answer == input || answer.value == "" })
		lookups = append(lookups, l)
	}
	return lookups
}

// valueAround returns the first and last tokens of the value that the literal
// at i is part of: itself with its sign, or a list or tuple.
func valueAround(t tokens, i int) (from, to int) {
	from, to = i, i
	if t.is(from-1, "-") {
		from--
	}
	for open := t[i].inside; t.is(from-1, "( [ ,") && t.is(to+1, ") ] ,") && t.is(open, "( ["); open = t[open].inside {
		if before := t.at(open - 1); before.kind == word && !t.is(open-1, "in case if and or") || t.is(open-1, ") ]") {
			break // a call or an index
		}
		from, to = open, t.end(open)
	}
	return from, to
}

// answersAfter returns the literals that are returned or assigned where the condition that goes on at i holds.
func answersAfter(t tokens, i int) []literal {
	for j := i; j < min(len(t), i+60) && t[j].line <= t.at(i-1).last+2; j++ {
		if t.is(j, "return ? => =") {
			return answersIn(t, j+1)
		}
	}
	return nil
}

// answersIn returns the literals in the expression that starts at i.
func answersIn(t tokens, i int) (answers []literal) {
	for j := i; j < min(len(t), i+100); j++ {
		if t[j].inside < t[i].inside || t[j].inside == t[i].inside && j > i && (t.is(j, ", ; :") || t[j].line != t[j-1].last && t[j].partner < 0) {
			break
		}
		if answer, ok := literalAt(t, j); ok {
			answers = append(answers, answer)
		}
	}
	return answers
}
