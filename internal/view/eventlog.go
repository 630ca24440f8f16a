package view

import (
	"bytes"
	"strings"
	"time"

	"subagy/internal/job"
)

// margin is the width of the time and the mark that start a line of the log.
const margin = len("15:04:05 > ")

// eventLog is the readable form of `tail`. The agent's words stand behind a
// rule. Lines are fitted to a terminal, and left whole for a pipe.
type eventLog struct {
	p        *page
	v        *View
	stripper stripper
	text     []byte

	at       time.Time // of the latest event
	stamp    string    // at, as it is shown
	speaking bool      // the last line printed is of the agent's words
	open     bool      // and has not ended
	column   int       // of its text
	blank    bool      // a blank line is due before more words
}

func (l *eventLog) print(e job.Event) error {
	if e.At.Unix() != l.at.Unix() || l.stamp == "" {
		l.at, l.stamp = e.At, e.At.In(l.p.now.Location()).Format(time.TimeOnly+" ")
		l.p.width = measure(l.v.opts.Width, defaultWidth)
	}
	switch e.Kind {
	case job.EventText:
		l.say(l.stripper.strip(l.text[:0], []byte(e.Text)))
	case job.EventTool:
		l.entry(cyan.of("> "), plain.of(e.Text))
	case job.EventToolDone:
		if e.Failed || e.Text != "" {
			l.entry(red.of("! "), dim.of(join(": ", "the tool failed", e.Text)))
		}
	case job.EventRetry:
		l.entry(yellow.of("! "), plain.of(join(": ", "retrying", e.Text)))
	case job.EventCheck:
		mark := checkMark(!e.Failed)
		l.entry(mark.style.of("- "), mark.style.of(mark.text+e.Text))
	case job.EventNote:
		l.entry(dim.of("- "), plain.of(e.Text))
	case job.EventRound, job.EventEnd:
		l.entry(bold.of("= "), bold.of(e.Text))
	}
	return nil
}

func (l *eventLog) entry(mark, body span) {
	l.finish()
	lines := []string{Clean(body.text)}
	if l.v.opts.Live {
		lines = wrap(cut(lines[0], 4*l.p.width), l.p.width-margin)
	}
	l.p.put(dim.of(l.stamp))
	for _, line := range lines {
		l.p.put(mark)
		l.p.put(body.style.of(line))
		l.p.endLine()
		mark = plain.of(spaces(margin))
	}
}

func (l *eventLog) say(text []byte) {
	l.text = text
	for line := range bytes.Lines(text) {
		words, ended := bytes.CutSuffix(line, []byte("\n"))
		l.fill(string(words))
		if ended {
			l.blank = l.speaking && !l.open
			l.endLine()
		}
	}
}

// fill adds words to the open line, and starts more lines as they fill up.
func (l *eventLog) fill(words string) {
	if l.v.opts.Live {
		words = strings.ReplaceAll(words, "\t", "    ")
	}
	for words != "" {
		n := l.fitting(words)
		if n > 0 {
			l.startLine()
			l.p.put(plain.of(words[:n]))
			l.column += columns(words[:n])
		}
		if words = words[n:]; words != "" {
			l.endLine()
			words = strings.TrimLeft(words, " ")
		}
	}
}

// fitting returns how many bytes of words go on the current line. A word is
// split only if a whole line cannot hold it.
func (l *eventLog) fitting(words string) int {
	if !l.v.opts.Live {
		return len(words)
	}
	n, between := breakAt(words, l.p.width-margin-l.column)
	if l.open && !between {
		return 0
	}
	return n
}

func (l *eventLog) startLine() {
	if l.open {
		return
	}
	stamp := l.stamp
	if l.speaking {
		stamp = spaces(len(stamp))
	}
	if l.blank {
		l.p.put(dim.of(stamp + "│"))
		l.p.endLine()
	}
	l.p.put(dim.of(stamp + "│ "))
	l.speaking, l.open, l.blank = true, true, false
}

func (l *eventLog) endLine() {
	if l.open {
		l.p.endLine()
	}
	l.open, l.column = false, 0
}

func (l *eventLog) finish() {
	l.say(l.stripper.flush(l.text[:0]))
	l.endLine()
	l.speaking, l.blank = false, false
}
