package job

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"subagy/internal/lazy"
)

// OrNull turns a zero value into JSON's null.
func OrNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// OrEmpty turns a nil slice into JSON's [].
func OrEmpty[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}

// Clip cuts s to at most n characters, the last of them "…" if any were cut.
func Clip(s string, n int) string {
	count, cut := 0, 0
	for i := range s {
		if count == n {
			return s[:cut] + "…"
		}
		count, cut = count+1, i
	}
	return s
}

// Few lists the first items of many: "a, b, c and 7 more".
func Few(items []string) string {
	const shown = 10
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

var colors = lazy.Regexp(`\x1b(\[[0-9;?]*[A-Za-z]|\(B)|\x0f`)

// Uncolored drops a program's color codes, which only waste a planner's
// context. Making text safe for a terminal is the view's job.
func Uncolored(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	return colors().ReplaceAllString(s, "")
}

// OneLine makes text into a single line with no control characters.
func OneLine(s string) string {
	return strings.Join(strings.FieldsFunc(Uncolored(strings.ToValidUTF8(s, "")), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

var forgeCommands = lazy.Regexp(`(?i)\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? )(\S*#\d+|https?://)|(^|\s)@[\w-]+/?|\[(?:(?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]`)

// Prose makes an agent's words fit for a commit message: one wrapped paragraph
// that a forge will not take for a trailer, a mention, or an order to close an issue or to skip CI.
func Prose(s string) string {
	const width, most = 72, 2000
	s = forgeCommands().ReplaceAllStringFunc(Clip(OneLine(s), most), func(found string) string {
		if m := forgeCommands().FindStringSubmatch(found); m[1] != "" {
			return m[1] + "issue " + m[2]
		}
		if strings.HasSuffix(found, "/") { // a package's scope, as in @types/node
			return found
		}
		if strings.HasSuffix(found, "]") {
			return "(" + strings.Trim(found, "[]") + ")"
		}
		return strings.Replace(found, "@", "@ ", 1)
	})
	var lines []string
	for word := range strings.FieldsSeq(s) {
		if last := len(lines) - 1; last >= 0 && (len(lines[last])+len(word) < width || strings.HasSuffix(word, ":") || word == "---") {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

// Paragraphs joins the parts that are not empty with blank lines.
func Paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// ShellWord quotes s for a command that a person will paste.
func ShellWord(s string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	if strings.Trim(s, safe) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Fenced puts text in a markdown code fence that nothing in it can close.
func Fenced(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// NewsRunes is how much of any one text a job's live progress holds.
const NewsRunes = 200
