package plan

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// quotation is a value in YAML's single or double quotes.
type quotation struct {
	mark  byte
	parts []string // what stands between the quotes, line by line
	after string   // what follows the closing quote on its line
	lines int      // how many further lines it took
}

// quoted finds the end of the quotation that l starts with, if it is closed
// before a line indented by indent or less. It consumes nothing.
func (r *reader) quoted(l line, indent int) (quotation, bool) {
	if l.text == "" || l.text[0] != '"' && l.text[0] != '\'' {
		return quotation{}, false
	}
	q := quotation{mark: l.text[0]}
	for text := l.text[1:]; ; q.lines++ {
		for i := 0; i < len(text); i++ {
			switch {
			case q.mark == '"' && text[i] == '\\', q.mark == '\'' && strings.HasPrefix(text[i:], "''"):
				i++
			case text[i] == q.mark:
				q.parts, q.after = append(q.parts, text[:i]), text[i+1:]
				return q, true
			}
		}
		q.parts = append(q.parts, text)
		if q.lines == len(r.rest) || r.rest[q.lines].text != "" && r.rest[q.lines].indent <= indent {
			return quotation{}, false
		}
		text = r.rest[q.lines].text
	}
}

// addQuoted records a quotation's value.
func (r *reader) addQuoted(q quotation, at line) error {
	text := q.joined()
	if q.mark == '\'' {
		r.add(strings.ReplaceAll(text, "''", "'"), at)
		return nil
	}
	value, doubtful, ok := unescape(text)
	switch {
	case !ok: // not YAML, so its backslashes are the author's own
		value = strings.ReplaceAll(text, `\"`, `"`)
	case doubtful != "" && r.kind == commands:
		return at.errorf("%s in double quotes means one thing to YAML and another to the shell", doubtful).
			Hintf("Drop the quotes around the whole command, and it runs exactly as typed.")
	}
	r.add(value, at)
	return nil
}

// joined folds the quotation's lines as YAML does. A line break is a space, a
// blank line is a break, and in double quotes a backslash cancels the break.
func (q quotation) joined() string {
	var text strings.Builder
	joint := ""
	for i, part := range q.parts {
		last := i == len(q.parts)-1
		if part == "" && i > 0 && !last {
			text.WriteByte('\n')
			joint = ""
			continue
		}
		if q.mark == '"' && i > 0 && strings.HasPrefix(part, `\ `) {
			part = part[1:]
		}
		text.WriteString(joint)
		joint = " "
		if q.mark == '"' && !last && endsInBackslash(part) {
			part, joint = part[:len(part)-1], ""
		}
		text.WriteString(part)
	}
	return text.String()
}

func endsInBackslash(text string) bool {
	return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1
}

// unescape undoes YAML's escapes, and reports false if text has one that YAML
// lacks. Doubtful is an escape that is likelier to have been meant for a shell
// or a regular expression, such as \b.
func unescape(text string) (value, doubtful string, ok bool) {
	const rare = `0abefrv /N_LP`
	meanings := []rune("\x00\a\b\x1b\f\r\v /\u0085\u00a0\u2028\u2029")
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			return out.String(), doubtful, true
		}
		if rest == "" {
			return "", "", false
		}
		if i := strings.IndexByte(rare, rest[0]); i >= 0 {
			out.WriteRune(meanings[i])
			text, doubtful = rest[1:], `\`+rest[:1]
			continue
		}
		r, rest, ok := cutEscape(`\`+rest[:min(len(rest), 11)], rest)
		if !ok {
			return "", "", false
		}
		out.WriteRune(r)
		text = rest
	}
}

// cutEscape reads an escape that Go shares with YAML, or JSON's pair of \u
// escapes. Rest is the text after the backslash, and head is how it starts.
func cutEscape(head, rest string) (rune, string, bool) {
	if len(head) == 12 && head[1] == 'u' && head[6:8] == `\u` {
		high, _ := strconv.ParseUint(head[2:6], 16, 16)
		low, _ := strconv.ParseUint(head[8:], 16, 16)
		if r := utf16.DecodeRune(rune(high), rune(low)); r != utf8.RuneError {
			return r, rest[11:], true
		}
	}
	r, _, tail, err := strconv.UnquoteChar(head, '"')
	if err != nil || head[1] >= '0' && head[1] <= '9' {
		return 0, "", false
	}
	return r, rest[len(head)-len(tail)-1:], true
}
