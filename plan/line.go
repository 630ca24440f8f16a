package plan

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"subagy/internal/job"
	"subagy/internal/lazy"
)

// line is a line of the plan, or what is left of one after its key or bullet.
type line struct {
	number int    // from 1
	raw    string // the whole line
	text   string // the part still to be read, with no space around it
	indent int    // of the whole line, in columns
}

func newLine(number int, raw string) line {
	l := line{number: number, raw: raw, text: strings.TrimSpace(raw)}
	for _, r := range l.margin() {
		if l.indent++; r == '\t' {
			l.indent += 3
		}
	}
	return l
}

// margin is the space that the line starts with.
func (l line) margin() string {
	return l.raw[:len(l.raw)-len(strings.TrimLeftFunc(l.raw, unicode.IsSpace))]
}

// with returns the line with only text left to read.
func (l line) with(text string) line {
	l.text = strings.TrimSpace(text)
	return l
}

// wrapsTo reports whether a YAML library could have broken the line before
// next. They break a value only where it would pass column 80.
func (l line) wrapsTo(next line) bool {
	word, _, _ := strings.Cut(next.text, " ")
	return next.number == l.number+1 && utf8.RuneCountInString(l.raw)+1+utf8.RuneCountInString(word) >= 78
}

func (l line) errorf(format string, args ...any) *job.Error {
	return job.Errorf(job.ExitUsage, "line %d: %s", l.number, fmt.Sprintf(format, args...))
}

// brief cuts text to a length that an error can quote.
func brief(text string) string { return job.Clip(text, 60) }

// isRule reports whether text is ---, or the long dash that an editor makes of it.
func isRule(text string) bool {
	return len(text) >= 3 && strings.Trim(text, "-–—") == ""
}

// fenceOf returns the backticks or tildes with which text opens a code fence.
func fenceOf(text string) string {
	for _, mark := range []string{"`", "~"} {
		rest := strings.TrimLeft(text, mark)
		if n := len(text) - len(rest); n >= 3 && !strings.Contains(rest, mark) {
			return text[:n]
		}
	}
	return ""
}

// isRemark reports whether text is blank or a comment.
func isRemark(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text[0] == '#'
}

// closes reports whether text only closes brackets.
func closes(text string) bool { return strings.Trim(text, "]},") == "" }

var bulletPattern = lazy.Regexp(`^(?:-$|(?:[-*+–—]|\d{1,9}[.)])[\s\pZ]+|[•·・]|\d{1,9}[、）．])[\s\pZ]*(?:\[[ xX]\]\s+)?`)

// cutBullet returns text without its bullet or number, and whether it had one.
func cutBullet(text string) (string, bool) {
	bullet := bulletPattern().FindString(text)
	return text[len(bullet):], bullet != ""
}

// cutItem is cutBullet where an item is due, so a dash needs no space after it.
func cutItem(text string) (string, bool) {
	if rest, ok := cutBullet(text); ok {
		return rest, true
	}
	rest, dashed := strings.CutPrefix(text, "-")
	if r, _ := utf8.DecodeRuneInString(rest); dashed && (unicode.IsLetter(r) || strings.ContainsRune("./*\"'`", r)) {
		return rest, true
	}
	return text, false
}

func isListKey(l line) bool {
	name, _, _ := cutKey(l.text)
	key, kind := keyOf(name)
	return kind.isList() && key != "dependencies" // which is as often a word in a sentence
}

func isNull(text string) bool {
	return text == "~" || text == "null" || text == "Null" || text == "NULL"
}

// cutComment drops a trailing comment: a # after a space.
func cutComment(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] == '#' && (text[i-1] == ' ' || text[i-1] == '\t') {
			return strings.TrimSpace(text[:i])
		}
	}
	return text
}

var wrappedPattern = lazy.Regexp("^(?:`([^`]+)`|``([^`]+)``|```([^`\n]+)```|“([^“”]+)”|‘([^‘’]+)’)(?:[ \t]+#.*)?$")

// unwrap drops backticks or typographic quotes that enclose the whole of text.
func unwrap(text string) string {
	if m := wrappedPattern().FindStringSubmatch(text); m != nil {
		return strings.TrimSpace(strings.Join(m[1:], ""))
	}
	return text
}
