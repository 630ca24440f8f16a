package plan

import "strings"

// field is a key of the header with the lines of its value.
type field struct {
	key  string // "" if it is not one of ours
	kind kind
	head line // the key's own line, with only its value left to read
	rest []line
}

// fieldsOf divides a header at its keys.
func fieldsOf(header []line) ([]field, error) {
	var (
		fields []field
		last   *field
		seen   = map[string]int{}
	)
	for _, l := range header {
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
		f := field{key: strings.ToLower(name), head: l.with(value)}
		if f.kind = kindOf(f.key); f.kind == 0 {
			if key, ok := meant(name); ok {
				return nil, l.errorf("unknown key %q, which looks like a slip for %q", name, key).
					Hintf("Write %s, or choose a name less like it if it is only context for the agent.", key)
			}
			if last != nil && last.kind == commands && last.head.text == "" && len(last.rest) == 0 && strings.Contains(name, " ") {
				return nil, notInHeader(l)
			}
			f.key = ""
		} else if first, twice := seen[f.key]; twice {
			return nil, l.errorf("%s is given twice, first on line %d", f.key, first).Hintf("Join the two under one key.")
		}
		seen[f.key] = l.number
		fields = append(fields, f)
		last = &fields[len(fields)-1]
	}
	for _, f := range fields {
		if f.key == "" {
			if err := f.vetContext(); err != nil {
				return nil, err
			}
		}
	}
	return fields, nil
}

// take adds a line to the field's value. Only an item, a comment or part of a
// [list] may stand as far left as the key.
func (f *field) take(l line) error {
	if f == nil {
		return notInHeader(l)
	}
	_, isItem := cutItem(l.text)
	bracketed := strings.HasPrefix(f.head.text, "[") && !strings.Contains(f.head.text, "]")
	closes := strings.Trim(l.text, "]},") == ""
	if l.indent <= f.head.indent && !isItem && !isRemark(l.text) && !bracketed && !closes {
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
	if v := f.head.text; isBlockMark(v) || strings.HasPrefix(v, `"`) || strings.HasPrefix(v, "'") {
		return nil
	}
	for _, l := range f.rest {
		if enforces(l) {
			return buriedKey(l)
		}
	}
	return nil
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
	for _, l := range f.rest {
		text.WriteString("\n" + strings.TrimPrefix(l.raw, f.head.margin()))
	}
	return strings.TrimSpace(text.String())
}
