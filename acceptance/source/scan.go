package source

import (
	"strings"
	"unicode/utf8"
)

type kind int

const (
	none kind = iota // outside the file
	word
	number
	text // a string or character, whose value is what stands between its quotes
	symbol
)

type token struct {
	kind  kind
	value string
	// line and last are the token's first and last lines. offset is where it starts in the file.
	line, last, offset int
	column             int
	// partner is the index of the matching bracket, and inside that of the
	// opening bracket around the token. Each is -1 if there is none.
	partner, inside int
}

// tokens are a file without its comments and white space.
type tokens []token

func (t tokens) at(i int) token {
	if i < 0 || i >= len(t) {
		return token{partner: -1, inside: -1}
	}
	return t[i]
}

// is reports whether token i is one of the words or symbols in a list that spaces separate.
func (t tokens) is(i int, list string) bool {
	at := t.at(i)
	return (at.kind == word || at.kind == symbol) && among(at.value, list)
}

// end returns the index of the bracket that closes token i, or i if it opens nothing.
func (t tokens) end(i int) int { return max(i, t.at(i).partner) }

func scan(file File) tokens {
	var all tokens
	lang, line, lineStart, inside := file.language(), 1, 0, -1
	for offset := 0; offset < len(file.Text); {
		rest := file.Text[offset:]
		kind, value, size := next(lang, rest, all)
		breaks := strings.Count(rest[:size], "\n")
		if kind != none {
			t := token{kind, value, line, line + breaks, offset, offset - lineStart, -1, inside}
			switch {
			case kind == symbol && among(value, "( [ {"):
				inside = len(all)
			case kind == symbol && inside >= 0 && among(all[inside].value+value, "() [] {}"):
				t.partner, all[inside].partner = inside, len(all)
				inside = all[inside].inside
				t.inside = inside
			}
			all = append(all, t)
		}
		if breaks > 0 {
			line, lineStart = line+breaks, offset+strings.LastIndexByte(rest[:size], '\n')+1
		}
		offset += size
	}
	return all
}

// next reads the token, comment or space that rest starts with.
func next(lang language, rest string, before tokens) (_ kind, value string, size int) {
	through := func(from int, end string) int {
		if i := strings.Index(rest[from:], end); i >= 0 {
			return from + i + len(end)
		}
		return len(rest)
	}
	switch c := rest[0]; {
	case c <= ' ':
		return none, "", 1
	case lang == python && c == '#', lang != python && strings.HasPrefix(rest, "//"):
		return none, "", through(0, "\n")
	case lang != python && strings.HasPrefix(rest, "/*"):
		return none, "", through(2, "*/")
	case c == '"' || c == '\'' || c == '`':
		if value, size := quoted(lang, rest, false); size > 0 {
			return text, value, size
		}
	case c == '/' && lang == javascript && startsValue(before):
		if size := regexpSize(rest); size > 0 {
			return symbol, rest[:size], size
		}
	case isDigit(c):
		for size < len(rest) && (inWord(rest[size]) || rest[size] == '.' && size+1 < len(rest) && isDigit(rest[size+1])) {
			size++
		}
		return number, rest[:size], size
	case inWord(c):
		for size < len(rest) && inWord(rest[size]) {
			size++
		}
		if prefix := strings.ToLower(rest[:min(size, 3)]); (lang == python || lang == rust) && among(prefix, "r b f u rb br fr rf") {
			if value, length := quoted(lang, rest[size:], strings.Contains(prefix, "r")); length > 0 {
				return text, value, size + length
			}
		}
		return word, rest[:size], size
	}
	for size = min(3, len(rest)); size > 1 && !among(rest[:size], "=== !== == != <= >= => -> := :: && || ?. ??"); {
		size--
	}
	return symbol, rest[:size], size
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func inWord(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= utf8.RuneSelf
}

// longestUnsure bounds the search for the end of what may not be a string or
// pattern at all, so that no text takes more than linear time.
const longestUnsure = 2000

// quoted reads the string that rest starts with. The size is 0 if there is none.
func quoted(lang language, rest string, raw bool) (value string, size int) {
	hashes := 0
	for raw && lang == rust && hashes < len(rest) && rest[hashes] == '#' {
		hashes++
	}
	if hashes >= len(rest) || !strings.Contains("\"'`", rest[hashes:hashes+1]) {
		return "", 0
	}
	start, closing := hashes+1, rest[hashes:hashes+1]+rest[:hashes]
	if lang == python && strings.HasPrefix(rest, closing+closing+closing) {
		start, closing = 3, rest[:3]
	}
	if _, width := utf8.DecodeRuneInString(rest[1:]); lang == rust && closing == "'" &&
		!strings.HasPrefix(rest[1:], `\`) && !strings.HasPrefix(rest[1+width:], "'") {
		return "", 0 // a lifetime
	}
	manyLines := len(closing) > 1 || closing == "`" || lang == rust
	escapes := (lang != rust || !raw) && (lang != golang || closing != "`")
	for i := start; i < len(rest); i++ {
		switch {
		case strings.HasPrefix(rest[i:], closing):
			return rest[start:i], i + len(closing)
		case rest[i] == '\\' && escapes:
			i++
		case rest[i] == '\n' && !manyLines:
			return rest[start:i], i // such as an apostrophe in JSX
		}
	}
	return rest[start:], len(rest)
}

// startsValue reports whether a slash after these tokens starts a pattern, and is no division.
func startsValue(before tokens) bool {
	last := len(before) - 1
	return last < 0 || before.is(last, "return case typeof") || before[last].kind == symbol && !before.is(last, ") ] } <")
}

func regexpSize(rest string) int {
	inClass := false
	for i := 1; i < min(len(rest), longestUnsure) && rest[i] != '\n'; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1
		}
	}
	return 0
}
