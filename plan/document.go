package plan

import (
	"slices"
	"strings"
)

// document is a plan divided into its two parts.
type document struct {
	header []line
	end    line // the header's closing line; zero if there is no header
	body   string
}

// divide finds the header, if there is one. A task may itself start with a
// horizontal rule, and a model may have put the plan in a code fence.
func divide(text string) (document, error) {
	all := make([]line, 0, strings.Count(text, "\n")+1)
	for raw := range strings.SplitSeq(text, "\n") {
		all = append(all, newLine(len(all)+1, raw))
	}
	all = trimBlank(all)
	if len(all) == 0 {
		return document{}, nil
	}
	lines, fence := all, fenceOf(all[0].text)
	if fence != "" {
		lines = trimBlank(all[1:])
	}
	if len(lines) == 0 || !isRule(lines[0].text) {
		return withBody(document{}, all)
	}

	open, lines := lines[0], lines[1:]
	end := slices.IndexFunc(lines, func(l line) bool {
		// One that is indented further is inside a value.
		return l.indent <= open.indent+1 && (isRule(l.text) || l.text == "...")
	})
	switch {
	case end < 0 && slices.ContainsFunc(lines, namesKey):
		return document{}, open.errorf("the header that starts here is never closed").
			Hintf("Put a line of --- between the header and the task.")
	case end < 0 || !isHeader(lines[:end]):
		return withBody(document{}, all)
	}
	doc, body := document{header: lines[:end], end: lines[end]}, trimBlank(lines[end+1:])
	if doc.end.text == "..." && len(body) > 0 && isRule(body[0].text) {
		body = trimBlank(body[1:])
	}
	if fence != "" {
		body = unfence(body, fence)
	}
	margin := open.margin()
	for i, l := range body {
		body[i].raw = strings.TrimPrefix(l.raw, margin)
	}
	return withBody(doc, body)
}

// unfence drops the line that closes the fence in which the header stands.
func unfence(body []line, fence string) []line {
	nested := false
	for i, l := range body {
		switch mark := fenceOf(l.text); {
		case mark == "":
		case mark != l.text || !strings.HasPrefix(mark, fence):
			nested = !nested
		case nested:
			nested = false
		case i == 0 || body[len(body)-1].text != mark:
			return trimBlank(slices.Delete(body, i, i+1))
		default:
			return trimBlank(body[:len(body)-1])
		}
	}
	return body
}

// isHeader tells a header from a task's opening words between two rules.
func isHeader(lines []line) bool {
	return len(trimBlank(lines)) == 0 || slices.ContainsFunc(lines, namesKey) || onlyKeys(lines)
}

// onlyKeys reports whether lines are keys and their values, with no prose between.
func onlyKeys(lines []line) bool {
	base := -1
	for _, l := range lines {
		if isRemark(l.text) {
			continue
		}
		_, _, isKey := cutKey(l.text)
		_, isItem := cutBullet(l.text)
		if base < 0 && isKey {
			base = l.indent
		}
		if base < 0 || l.indent <= base && !isKey && !isItem && !closes(l.text) {
			return false
		}
	}
	return base >= 0
}

// withBody gives doc its body, unless a header has strayed into that: one with
// no opening line, or with text above it. As prose it would enforce nothing.
func withBody(doc document, body []line) (document, error) {
	var text strings.Builder
	start, fenced := 0, false
	for i, l := range body {
		text.WriteString(l.raw + "\n")
		if fenceOf(l.text) != "" {
			fenced = !fenced
		}
		if !isRule(l.text) {
			continue
		}
		if block := body[start:i]; !fenced && slices.ContainsFunc(block, enforces) && block[0].text != "" && onlyKeys(block) {
			return document{}, block[0].errorf("this looks like a header, but a header must open the plan").
				Hintf("Start the plan with ---, the header, and --- again. If it is only an example, put it in a code fence.")
		}
		start = i + 1
	}
	doc.body = strings.TrimSpace(text.String())
	return doc, nil
}

// enforces reports whether the line starts with a key that decides verdicts.
func enforces(l line) bool {
	key, _, _ := cutKey(l.text)
	return key == "checks" || key == "scope" || key == "proof"
}

func trimBlank(lines []line) []line {
	for len(lines) > 0 && lines[0].text == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && lines[len(lines)-1].text == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}
