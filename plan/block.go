package plan

import (
	"strings"

	"subagy/internal/lazy"
)

var blockMarkPattern = lazy.Regexp(`^[|>](?:[-+]?[1-9]?|[1-9][-+])(?:\s+#.*)?$`)

// isBlockMark reports whether text is YAML's | or >, which opens a block of text.
func isBlockMark(text string) bool { return blockMarkPattern().MatchString(text) }

// block reads the lines under a | or > that are indented by more than indent.
func (r *reader) block(mark line, indent int, bulleted bool) error {
	n := 0
	for n < len(r.rest) && (r.rest[n].text == "" || r.rest[n].indent > indent) {
		n++
	}
	lines := trimBlank(r.rest[:n])
	if len(lines) == 0 {
		return nil
	}
	if _, isItem := cutBullet(lines[0].text); isItem && !bulleted && r.kind.isList() {
		return r.list()
	}
	if r.kind == paths && !bulleted {
		return r.list()
	}
	r.rest = r.rest[n:]

	margin := lines[0].margin()
	sign := cutComment(mark.text)
	if i := strings.IndexAny(sign, "123456789"); i >= 0 {
		margin = strings.Repeat(" ", indent+int(sign[i]-'0'))
	}
	texts := make([]string, len(lines))
	for i, l := range lines {
		text, ok := strings.CutPrefix(l.raw, margin)
		switch {
		case ok:
			texts[i] = text
		case isListKey(l):
			return buriedKey(l)
		case !isRemark(l.text):
			return l.errorf("%q is indented less than the block of text that it is in", brief(l.text)).
				Hintf("Line it up with the block's first line, or with the other items.")
		}
	}
	if sign[0] == '|' {
		r.add(strings.Join(texts, "\n"), mark)
		return nil
	}
	if r.kind == commands {
		if err := vetFolding(lines); err != nil {
			return err
		}
	}
	r.add(fold(texts), mark)
	return nil
}

// fold joins the lines of a > block as YAML does: with a space, except at blank
// lines and around lines that are indented further.
func fold(lines []string) string {
	flush := func(text string) bool { return text != "" && text[0] != ' ' && text[0] != '\t' }
	var text strings.Builder
	last, blanks := "", 0
	for _, l := range lines {
		switch {
		case l == "":
			blanks++
			continue
		case !flush(last) || !flush(l):
			blanks++
		case blanks == 0:
			text.WriteByte(' ')
		}
		text.WriteString(strings.Repeat("\n", blanks) + l)
		last, blanks = l, 0
	}
	return text.String()
}
