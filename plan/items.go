package plan

import (
	"strings"

	"subagy/internal/lazy"
)

// item is one entry of a field's value.
type item struct {
	text string
	at   line
}

// reader reads the value of one field.
type reader struct {
	field // rest holds the lines not yet read
	found []item
}

var anchorPattern = lazy.Regexp(`^(?:&\w+(?:$| \[)|\*id\d+$)`)

// items reads the field's value in whichever way it was typed.
func (f field) items() ([]item, error) {
	if anchorPattern().MatchString(f.head.text) {
		return nil, f.head.errorf("YAML anchors and aliases are not supported").Hintf("Write the list out under each key.")
	}
	r := &reader{field: f}
	err := r.value()
	return r.found, err
}

func (r *reader) value() error {
	first := r.head
	if r.isRemark(first.text) {
		if !r.more() {
			return nil
		}
		if _, isItem := cutItem(r.rest[0].text); isItem {
			return r.list()
		}
		first = r.next()
	} else if text, isItem := cutBullet(first.text); isItem && r.kind.isList() {
		if err := r.item(first.with(text), r.head.indent, true); err != nil {
			return err
		}
		return r.list()
	}

	isList, err := r.bracketed(first)
	if !isList && err == nil {
		err = r.item(first, r.head.indent, false)
	}
	if err != nil || !r.more() {
		return err
	}
	if l := r.rest[0]; r.kind == commands || isList {
		return r.stray(l)
	}
	return r.list()
}

// list reads items, each after a bullet or a number, to the end of the field.
func (r *reader) list() error {
	for r.more() {
		l := r.next()
		text, isItem := cutItem(l.text)
		if !isItem && (r.kind == commands || l.indent <= r.head.indent || isListKey(l)) {
			return r.stray(l)
		}
		if err := r.item(l.with(text), l.indent, true); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) stray(l line) error {
	if isListKey(l) {
		return buriedKey(l)
	}
	return l.errorf("it is unclear how %q belongs to %s", brief(l.text), r.key).
		Hintf(`Put nothing after "%s:", and each entry on its own line below, starting with "- ".`, r.key)
}

// item reads the value that starts at l, and goes on over any lines that are
// indented by more than indent.
func (r *reader) item(l line, indent int, bulleted bool) error {
	if r.isRemark(l.text) {
		if !r.more() || r.rest[0].indent <= indent {
			return nil
		}
		if _, nested := cutBullet(r.rest[0].text); nested {
			return nil
		}
		l = r.next()
	}
	if isBlockMark(l.text) {
		return r.block(l, indent, bulleted)
	}
	if q, ok := r.quoted(l, indent); ok && isRemark(q.after) && (q.after == "" || q.after[0] != '#') {
		r.rest = r.rest[q.lines:]
		return r.addQuoted(q, l)
	}
	return r.plain(l, indent, bulleted)
}

// plain reads a value with no quotes around it.
func (r *reader) plain(first line, indent int, bulleted bool) error {
	var text strings.Builder
	text.WriteString(first.text)
	for last := first; r.skipRemarks(last, indent) && r.rest[0].indent > indent; {
		l := r.rest[0]
		if isListKey(l) {
			return buriedKey(l)
		}
		joint, err := r.joint(last, l)
		if err != nil {
			return err
		}
		if joint == "" {
			break
		}
		text.WriteString(joint + l.text)
		last = r.next()
	}
	value := text.String()
	switch r.kind {
	case paths, setting:
		value = cutComment(value)
	case title:
		value, _, _ = strings.Cut(value, " # ")
	}
	switch {
	case isNull(cutComment(value)):
	case r.kind == paths && (!bulleted || strings.Contains(value, ", ") || strings.Contains(value, "，")):
		return r.commaSeparated(first.with(value))
	default:
		r.add(value, first)
	}
	return nil
}

// joint returns what joins l to the unquoted value that ends on last, or "" if
// l starts a value of its own.
func (r *reader) joint(last, l line) (string, error) {
	_, isItem := cutBullet(l.text)
	switch {
	case r.kind == commands:
		return commandJoint(last, l, isItem)
	case r.kind == paths && (isItem || !last.wrapsTo(l) || cutComment(last.text) != last.text || !strings.Contains(strings.TrimSpace(last.raw)+l.text, " ")):
		return "", nil
	case isItem && !last.wrapsTo(l):
		return "", nil
	}
	return " ", nil
}

// add records a value, without any markdown or typographic quotes around it.
func (r *reader) add(text string, at line) {
	text = strings.TrimSpace(text)
	if r.kind != prose && r.kind != title {
		text = unwrap(text)
	}
	if text != "" {
		r.found = append(r.found, item{text, at})
	}
}

// more skips blank lines and comments, and reports whether a line is left.
func (r *reader) more() bool {
	for len(r.rest) > 0 && isRemark(r.rest[0].text) {
		r.next()
	}
	return len(r.rest) > 0
}

// skipRemarks is more, but keeps a wrapped line of prose that starts like "#42".
func (r *reader) skipRemarks(last line, indent int) bool {
	if len(r.rest) > 0 && r.rest[0].number == last.number+1 && r.rest[0].indent > indent && !r.isRemark(r.rest[0].text) {
		return true
	}
	return r.more()
}

func (r *reader) next() line {
	l := r.rest[0]
	r.rest = r.rest[1:]
	return l
}

// isRemark reports whether text holds no value. Prose may start with "#42".
func (r *reader) isRemark(text string) bool {
	if r.kind == prose || r.kind == title {
		return text == "" || text == "#" || strings.HasPrefix(text, "# ")
	}
	return isRemark(text)
}
