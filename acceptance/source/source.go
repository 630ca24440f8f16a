// Package source answers questions about the text of programs and tests in Go,
// Python, JavaScript, TypeScript and Rust. It reads tokens and brackets, not
// grammar, so it copes with text that does not compile. All of it is pure.
package source

import (
	"path"
	"strings"
)

// File is a file's path in the tree, and its text.
type File struct{ Path, Text string }

// Line is one line of a file, without its indentation. Number counts from 1.
type Line struct {
	File   string
	Number int
	Text   string
}

// lines returns the lines from first to last, which count from 1.
func (f File) lines(first, last int) string {
	start, end, number := 0, 0, 0
	for line := range strings.Lines(f.Text) {
		if number++; number > last {
			break
		}
		if end += len(line); number < first {
			start = end
		}
	}
	return f.Text[start:end]
}

func (f File) line(number int) Line {
	const longest = 200
	text := strings.TrimSpace(f.lines(number, number))
	return Line{f.Path, number, strings.ToValidUTF8(text[:min(len(text), longest)], "")}
}

type language int

const (
	unknown language = iota
	golang
	python
	javascript // and TypeScript
	rust
)

func (f File) language() language {
	switch path.Ext(f.Path) {
	case ".go":
		return golang
	case ".py":
		return python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return javascript
	case ".rs":
		return rust
	}
	return unknown
}

// among reports whether word is in a list that single spaces separate.
func among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}
