package view

import (
	"cmp"
	"strings"
	"unicode"

	// The width tables of x/ansi, without the 15 ms that importing it adds to start-up.
	"github.com/clipperhouse/displaywidth"
)

// style is the parameter of an SGR sequence. Only the terminal's own palette
// is used, so that it suits a light theme and a dark one.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (s style) append(dst []byte, text string) []byte {
	if s == plain || text == "" {
		return append(dst, text...)
	}
	dst = append(append(append(dst, "\x1b["...), s...), 'm')
	return append(append(dst, text...), "\x1b[0m"...)
}

// span is a piece of text in one style.
type span struct {
	text  string
	style style
}

func (s style) of(text string) span { return span{text, s} }

// columns is how wide clean text is on a terminal.
func columns(s string) int { return displaywidth.String(s) }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func padRight(s string, width int) string { return s + spaces(width-columns(s)) }

func padLeft(s string, width int) string { return spaces(width-columns(s)) + s }

// cut shortens s to width, ending it with "…" if anything is lost.
func cut(s string, width int) string {
	switch {
	case columns(s) <= width:
		return s
	case width < 1:
		return ""
	}
	return displaywidth.TruncateString(s, width, "…")
}

// cutStart is cut for a path, whose end says the most.
func cutStart(s string, width int) string {
	excess := columns(s) - width
	if excess <= 0 {
		return s
	}
	for g := displaywidth.StringGraphemes(s); excess >= 0 && g.Next(); {
		s, excess = s[len(g.Value()):], excess-g.Width()
	}
	return "…" + s
}

// wrap breaks clean text into lines no wider than width, but for a path that
// is wider. A line that goes on keeps its indent.
func wrap(text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "    "), "\n") {
		rest := strings.Trim(line, " ")
		indent := spaces(min(len(line)-len(strings.TrimLeft(line, " ")), width/2))
		if rest == "" {
			lines = append(lines, "")
		}
		for rest != "" {
			n, _ := breakAt(rest, max(width-len(indent), 2))
			lines = append(lines, indent+strings.TrimRight(rest[:n], " "))
			rest = strings.TrimLeft(rest[n:], " ")
		}
	}
	return lines
}

// breakAt returns how many bytes of s go on a line with this much room, and
// whether that ends between words. Any wide character counts as a word, since
// Chinese and Japanese have no spaces. It takes at least one character, and
// never a part of a path: a terminal folds one in a way that can still be copied.
func breakAt(s string, room int) (n int, between bool) {
	const closing = "，。、；：！？）」』】》"
	gap, afterWide, pathEnd := 0, false, pathLength(s)
	for g := displaywidth.StringGraphemes(s); g.Next(); {
		char, wide := g.Value(), g.Width() > 1
		if char == " " {
			gap, pathEnd = n, n+1+pathLength(s[n+1:])
		} else if n >= pathEnd && (wide || afterWide) && !strings.Contains(closing, char) {
			gap = n
		}
		if room -= g.Width(); room < 0 {
			if gap > 0 {
				return gap, true
			}
			return cmp.Or(max(n, pathEnd), len(char)), false
		}
		n, afterWide = n+len(char), wide
	}
	return n, true
}

// pathLength is that of the word which starts s if it looks like a path or a file's name, and otherwise 0.
func pathLength(s string) int {
	const longest = 1024
	word, _, _ := strings.Cut(s[:min(len(s), longest)], " ")
	isProse := strings.ContainsAny(word, "，。、；") || strings.ContainsFunc(word, unicode.IsSpace)
	if len(word) == longest || isProse || !strings.Contains(word, "/") && !strings.Contains(strings.Trim(word, "."), ".") {
		return 0
	}
	return len(word)
}
