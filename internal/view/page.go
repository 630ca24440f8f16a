package view

import (
	"bufio"
	"slices"
	"strings"
	"time"
)

// maxProse keeps paragraphs readable on a wide terminal.
const maxProse = 100

// page lays text out for people. Its methods clean the text that they are
// given, so that no view can forget to; only put and a lead are taken as they are.
type page struct {
	w     *bufio.Writer // keeps the first error for Flush
	width int
	color bool
	now   time.Time

	started bool
	gapDue  bool
}

// put writes part of a line that is known to be clean and to fit.
func (p *page) put(s span) {
	if p.gapDue {
		p.gapDue = false
		p.endLine()
	}
	if !p.color {
		s.style = plain
	}
	_, _ = p.w.Write(s.style.append(p.w.AvailableBuffer(), s.text))
}

func (p *page) endLine() {
	p.started = true
	_ = p.w.WriteByte('\n')
}

// gap leaves one blank line, if there is something on both sides of it.
func (p *page) gap() { p.gapDue = p.started }

// line prints spans as one line, cut to fit.
func (p *page) line(spans ...span) {
	room := p.width
	for i, s := range spans {
		text := strings.Map(flatten, cleanText(s.text))
		if columns(text) == room && i < len(spans)-1 && spans[i+1].text != "" {
			text += "…" // it is the next span that is lost
		}
		p.put(s.style.of(cut(text, room)))
		if room -= columns(text); room <= 0 {
			break
		}
	}
	p.endLine()
}

func flatten(r rune) rune {
	if r == '\n' || r == '\t' {
		return ' '
	}
	return r
}

// text prints a paragraph.
func (p *page) text(s span) { p.hang(span{}, s) }

// hang prints a paragraph after lead, with its later lines under its first.
func (p *page) hang(lead, body span) {
	p.paragraph(lead, plain.of(spaces(columns(lead.text))), body)
}

// quote prints words that are not ours behind a rule, so that none of their
// lines can pass for one of ours.
func (p *page) quote(indent int, body span) {
	rule := dim.of(spaces(indent) + "│ ")
	p.paragraph(rule, rule, body)
}

func (p *page) paragraph(lead, later, body span) {
	text := strings.Trim(strings.TrimRight(cleanText(body.text), " \t\n"), "\n")
	if text == "" {
		return
	}
	for _, line := range wrap(text, min(p.width, maxProse)-columns(lead.text)) {
		if line == "" {
			lead.text = strings.TrimRight(lead.text, " ")
		}
		p.put(lead)
		p.put(body.style.of(line))
		p.endLine()
		lead = later
	}
}

// whole prints a command or a path after lead, or under it if both do not
// fit. It never cuts one: a terminal folds it in a way that can still be copied.
func (p *page) whole(lead, body span) {
	body.text = Clean(body.text)
	if columns(lead.text)+columns(body.text) > p.width {
		p.under(lead, body)
		return
	}
	p.put(lead)
	p.put(body)
	p.endLine()
}

func (p *page) under(lead, body span) {
	label := strings.TrimLeft(lead.text, " ")
	indent := len(lead.text) - len(label)
	p.hang(plain.of(spaces(indent)), lead.style.of(label))
	body.text = Clean(body.text)
	p.put(plain.of(spaces(min(indent+2, p.width-columns(body.text)))))
	p.put(body)
	p.endLine()
}

func (p *page) heading(title string) {
	p.gap()
	p.text(bold.of(title))
}

// label leads a field of a section.
func label(name string) span { return dim.of("  " + padRight(name, 10) + " ") }

// field prints a named value, unless it is empty.
func (p *page) field(name, value string) { p.hang(label(name), plain.of(value)) }

func (p *page) path(name, path string) {
	if path != "" {
		p.whole(label(name), plain.of(path))
	}
}

// list prints items under their name, unless there are none.
func (p *page) list(name span, items []string) {
	if len(items) > 0 {
		p.hang(plain.of("  "), name)
	}
	for _, item := range items {
		p.hang(dim.of("    - "), plain.of(Clean(item)))
	}
}

func (p *page) warnings(texts []string) {
	for _, text := range texts {
		p.hang(yellow.of("  ! "), plain.of(text))
	}
}

// step is a command to type next, and what for.
type step struct{ purpose, command string }

// next ends a page.
func (p *page) next(steps ...step) {
	p.gap()
	widest := 0
	for _, s := range steps {
		widest = max(widest, columns(Clean(s.purpose))+len(": "))
	}
	stacked := slices.ContainsFunc(steps, func(s step) bool { return widest+columns(s.command) > p.width })
	for _, s := range steps {
		lead, command := dim.of(padRight(Clean(s.purpose)+":", widest)), cyan.of(s.command)
		if stacked {
			p.under(lead, command)
		} else {
			p.whole(lead, command)
		}
	}
}
