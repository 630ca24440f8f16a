package plan

import "strings"

// field is a key of the header with the lines of its value.
type field struct {
	key  string // "" if it is not one of ours
	kind kind
	head line // the key's own line, with only its value left to read
	rest []line
	open bool // head starts a [list] that goes on below
}

// fieldsOf divides a header at its keys.
func fieldsOf(header []line) ([]field, error) {
	var (
		fields []field
		last   *field
		seen   = map[string]int{}
	)
	for i, l := range header {
		if last == nil && isRemark(l.text) {
			continue
		}
		name, value, isKey := cutKey(l.text)
		if !isKey || last != nil && l.indent > last.head.indent {
			if err := last.take(l); err != nil {
				return nil, err
			}
			continue
		}
		f := field{head: l.with(value), rest: header[i+1 : i+1]}
		if f.key, f.kind = keyOf(name); f.key == "" {
			if key, ok := meant(name); ok {
				return nil, l.errorf("unknown key %q, which looks like a slip for %q", name, key).
					Hintf("Write %s, or choose a name less like it if it is only context for the agent.", key)
			}
			if last != nil && last.kind == commands && last.head.text == "" && len(last.rest) == 0 && strings.Contains(name, " ") {
				return nil, notInHeader(l)
			}
		} else if first, twice := seen[f.key]; twice {
			return nil, l.errorf("%s is given twice, first on line %d", f.key, first).Hintf("Join the two under one key.")
		}
		seen[f.key] = l.number
		f.open = strings.HasPrefix(f.head.text, "[") && !strings.HasSuffix(cutComment(f.head.text), "]")
		fields = append(fields, f)
		last = &fields[len(fields)-1]
	}
	for _, f := range fields {
		if f.isContext() {
			if err := f.vetContext(); err != nil {
				return nil, err
			}
		}
	}
	return fields, nil
}

// isContext reports whether the agent is shown the field as typed. Other tools
// put more than names under id and dependencies, so those are shown too.
func (f field) isContext() bool { return f.key == "" || f.key == "id" || f.key == "dependencies" }

// take adds a line to the field's value. Only an item, a comment or part of a
// [list] may stand as far left as the key.
func (f *field) take(l line) error {
	if f == nil {
		return notInHeader(l)
	}
	_, isItem := cutItem(l.text)
	if l.indent <= f.head.indent && !isItem && !isRemark(l.text) && !f.open && !closes(l.text) {
		return notInHeader(l)
	}
	f.rest = append(f.rest, l)
	return nil
}

func notInHeader(l line) error {
	return l.errorf("%q is in the header, but is neither a key nor an item", brief(l.text)).
		Hintf(`Write a key as "key: value" and an item as "- item". The task goes below the closing --- line.`)
}

// vetContext refuses a key of ours that is indented under an unknown one.
func (f field) vetContext() error {
	if f.open || opensText(f.head.text) {
		return nil
	}
	text := -1 // the indent of an item whose further lines are only text
	for _, l := range f.rest {
		if l.text == "" || text >= 0 && l.indent > text {
			continue
		}
		if enforces(l) {
			return buriedKey(l)
		}
		text = -1
		value, _ := cutBullet(l.text)
		if _, nested, ok := cutKey(value); opensText(value) || ok && opensText(strings.TrimSpace(nested)) {
			text = l.indent
		}
	}
	return nil
}

// opensText reports whether value starts a block or a quotation.
func opensText(value string) bool {
	return isBlockMark(value) || strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'")
}

func buriedKey(l line) error {
	name, _, _ := cutKey(l.text)
	return l.errorf("%s is indented under another key, where it would have no effect", name).
		Hintf("Line it up with the other keys, or put the text in quotes if it is not a key.")
}

// typed is the field as it stands in the plan.
func (f field) typed() string {
	var text strings.Builder
	text.WriteString(f.head.raw)
	margin := f.head.margin()
	for _, l := range f.rest {
		text.WriteString("\n" + strings.TrimPrefix(l.raw, margin))
	}
	return strings.TrimSpace(text.String())
}
