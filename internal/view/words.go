package view

import (
	"bytes"
	"strings"

	"subagy/internal/job"
)

// words is the form of a streaming `ask`. Blank space is held back until words
// follow it, so that stretches are one blank line apart however they end.
type words struct {
	p        *page
	v        *View
	stripper stripper

	wrote bool
	open  bool   // a stretch has begun, and its last line has not ended
	held  []byte // the blank space since the last word
}

func (w *words) print(e job.Event) error {
	if w.v.opts.JSON {
		return nil
	}
	switch e.Kind {
	case job.EventText:
		w.say(w.stripper.strip(nil, []byte(e.Text)))
	case job.EventTool:
		return w.aside("> " + e.Text)
	case job.EventRetry:
		return w.aside(join(": ", "! retrying", e.Text))
	case job.EventRound, job.EventAnswered:
		w.finish()
	}
	return nil
}

func (w *words) say(text []byte) {
	body := bytes.TrimRight(text, " \t\n")
	if len(body) > 0 {
		said := string(append(w.held, body...))
		if !w.open {
			if said = strings.TrimLeft(said, "\n"); w.wrote {
				w.p.endLine()
			}
		}
		w.p.put(plain.of(said))
		w.wrote, w.open, w.held = true, true, w.held[:0]
	}
	w.held = append(w.held, text[len(body):]...)
}

// aside ends the stretch, and tells a person what the agent is busy with.
func (w *words) aside(text string) error {
	w.finish()
	if !w.v.opts.Live {
		return nil
	}
	err := w.p.w.Flush() // both streams share the screen
	_ = w.v.print(w.v.errOut, func(p *page) { p.line(dim.of(Clean(text))) })
	return err
}

func (w *words) finish() {
	if w.say(w.stripper.flush(nil)); w.open {
		w.p.endLine()
	}
	w.open, w.held = false, w.held[:0]
}
