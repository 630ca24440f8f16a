package view

import (
	"bytes"
	"io"
)

// Untrusted returns stdout for patches and raw logs: exact in a pipe, and
// stripped on a terminal. Close prints what was held back, and leaves stdout open.
func (v *View) Untrusted() io.WriteCloser { return v.untrusted(nil) }

// Patch is Untrusted with the colours of a diff.
func (v *View) Patch() io.WriteCloser {
	if !v.opts.Color {
		return v.Untrusted()
	}
	return v.untrusted(&diffColors{})
}

func (v *View) untrusted(colors *diffColors) io.WriteCloser {
	if !v.opts.Live {
		return exactWriter{v.out}
	}
	return &safeWriter{w: v.out, colors: colors}
}

type exactWriter struct{ io.Writer }

func (exactWriter) Close() error { return nil }

type safeWriter struct {
	w        io.Writer
	stripper stripper
	colors   *diffColors // nil for none
	text     []byte
}

func (s *safeWriter) Write(p []byte) (int, error) {
	if err := s.send(s.stripper.strip(s.text[:0], p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (s *safeWriter) Close() error { return s.send(s.stripper.flush(s.text[:0])) }

func (s *safeWriter) send(text []byte) error {
	if s.text = text; s.colors != nil {
		text = s.colors.paint(text)
	}
	_, err := s.w.Write(text)
	return err
}

// diffColors colours a git patch piece by piece. A line's first byte decides,
// so no line is held back however long it is.
type diffColors struct {
	style    style // of the current line
	midLine  bool
	inHeader bool // between "diff --git" and the first hunk
	painted  []byte
}

func (d *diffColors) paint(text []byte) []byte {
	out := d.painted[:0]
	for line := range bytes.Lines(text) {
		if !d.midLine {
			d.style = d.styleOf(line[0])
		}
		body, ended := bytes.CutSuffix(line, []byte("\n"))
		out = d.style.append(out, string(body))
		if d.midLine = !ended; ended {
			out = append(out, '\n')
		}
	}
	d.painted = out
	return out
}

func (d *diffColors) styleOf(first byte) style {
	d.inHeader = first == 'd' || d.inHeader && first != '@'
	switch {
	case d.inHeader:
		return bold
	case first == '@':
		return cyan
	case first == '+':
		return green
	case first == '-':
		return red
	}
	return plain
}
