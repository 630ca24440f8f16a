package plan

import (
	"strings"
	"unicode/utf8"
)

// bracketed reads a [list] that starts at l. It reports false, having consumed
// nothing, if the bracket is part of a value: [slug].tsx, or [ -f x ].
func (r *reader) bracketed(l line) (bool, error) {
	text, ok := strings.CutPrefix(l.text, "[")
	if !ok || r.kind == title || r.kind == commands && isShellTest(l.text) {
		return false, nil
	}
	trial := *r
	end, closed, err := trial.entries(l.with(text))
	switch {
	case err != nil:
		return false, err
	case !closed:
		return false, l.errorf("the [ that opens %s is never closed", r.key).
			Hintf(`Close it with ], or put each entry on its own line, starting with "- ".`)
	case isRemark(end.text):
		*r = trial
		return true, nil
	case end.number == l.number && len(trial.found) <= 1 && r.kind != commands:
		return false, nil
	}
	return false, end.errorf("%q follows the ] that closes %s", brief(end.text), r.key).
		Hintf(`Move it inside the brackets, or put each entry on its own line, starting with "- ".`)
}

// commaSeparated reads the paths on one line.
func (r *reader) commaSeparated(l line) error {
	alone := reader{field: field{key: r.key, kind: r.kind}, found: r.found}
	end, closed, err := alone.entries(l)
	if closed {
		return end.errorf("%s has a ] with no [ before it", r.key).Hintf("Add the [, or put the path in quotes.")
	}
	r.found = alone.found
	return err
}

// entries reads values between commas, up to a closing ] or the end of the
// field. It returns what follows the bracket.
func (r *reader) entries(l line) (end line, closed bool, err error) {
	for {
		if r.isRemark(l.text) {
			if !r.more() {
				return l, false, nil
			}
			l = r.next()
		}
		if text, ok := strings.CutPrefix(l.text, "]"); ok {
			return l.with(text), true, nil
		}
		if text, ok := r.cutComma(l.text); ok {
			l = l.with(text)
		} else if l, err = r.entry(l); err != nil {
			return l, false, err
		}
	}
}

// cutComma drops a separator from the start of text. In prose, a full-width
// comma is part of the sentence.
func (r *reader) cutComma(text string) (string, bool) {
	c, size := utf8.DecodeRuneInString(text)
	return text[size:], c == ',' || r.kind == paths && (c == '，' || c == '、')
}

// entry reads one value of a list, and returns what follows it.
func (r *reader) entry(first line) (line, error) {
	if q, ok := r.quoted(first, -1); ok {
		after := strings.TrimSpace(q.after)
		_, comma := r.cutComma(after)
		if text, wide := strings.CutPrefix(after, "，"); wide {
			after, comma = text, true
		}
		if comma || isRemark(after) || after[0] == ']' {
			end := first
			for range q.lines {
				end = r.next()
			}
			return end.with(after), r.addQuoted(q, first)
		}
	}
	var (
		text  strings.Builder
		state nesting
	)
	for l := first; ; {
		n, err := r.span(l, &state)
		if err != nil {
			return l, err
		}
		text.WriteString(strings.TrimSpace(l.text[:n]))
		joint := ""
		if n == len(l.text) && r.more() && !strings.ContainsAny(r.rest[0].text[:1], ",]") {
			if joint, err = r.joint(l, r.rest[0]); err != nil {
				return l, err
			}
		}
		if joint == "" {
			if !isNull(text.String()) {
				r.add(text.String(), first)
			}
			return l.with(l.text[n:]), nil
		}
		text.WriteString(joint)
		l = r.next()
	}
}

// nesting is what an unquoted entry has opened and not yet closed.
type nesting struct {
	depth int
	quote rune
}

// span returns how much of l belongs to an unquoted entry. A comma inside
// brackets or quotes, as in *.{ts,tsx}, does not end it.
func (r *reader) span(l line, in *nesting) (int, error) {
	escaped, previous := false, ' '
	for i, c := range l.text {
		_, comma := r.cutComma(l.text[i:])
		switch rest := l.text[i+utf8.RuneLen(c):]; {
		case escaped:
			escaped = false
		case c == '\\' && r.kind != prose && in.quote != '\'':
			escaped = true
		case in.quote != 0:
			if c == in.quote {
				in.quote = 0
			}
		case r.kind == commands && (c == '\'' || c == '"'), (c == '`' || c == '"') && previous == ' ' && strings.ContainsRune(rest, c):
			in.quote = c
		case c == '#' && previous == ' ' && i > 0 && r.kind != prose:
			return i, nil
		case c == '[' || c == '{' || c == '(':
			in.depth++
		case in.depth > 0:
			if c == ']' || c == '}' || c == ')' {
				in.depth--
			}
		case r.kind == commands && (c == '，' || comma && rest != "" && rest[0] != ' ' && rest[0] != ']'):
			return 0, l.errorf("it is unclear whether the comma before %q ends a check or is part of it", brief(rest)).
				Hintf(`Put each check on its own line, starting with "- ", and it runs exactly as typed.`)
		case comma || c == ']':
			return i, nil
		}
		previous = c
	}
	return len(l.text), nil
}
