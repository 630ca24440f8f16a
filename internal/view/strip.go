package view

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	bel = 0x07
	esc = 0x1b
	del = 0x7f

	// maxSequence is the length at which a sequence counts as unterminated.
	maxSequence = 2048
)

// Clean makes untrusted text into one line that is safe for a terminal.
func Clean(s string) string {
	if s = cleanText(s); strings.ContainsAny(s, "\n\t") {
		return strings.Join(strings.Fields(s), " ")
	}
	return strings.TrimSpace(s)
}

// cleanText is Clean for text of many lines. It keeps newlines and tabs.
func cleanText(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return isControl(r) || r == utf8.RuneError }) {
		return s
	}
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	var st stripper
	return string(st.flush(st.strip(make([]byte, 0, len(s)), []byte(s))))
}

// isControl reports whether r could move a terminal's cursor, change its
// state or reorder its text.
func isControl(r rune) bool {
	if r < 0xa0 {
		return r >= del || r < ' ' && r != '\n' && r != '\t'
	}
	return r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// place is where a stripper stands in the grammar of ECMA-48.
type place int

const (
	inText      place = iota
	inEscape          // after ESC
	inCharset         // after ESC and an intermediate byte, as in ESC ( B
	inControl         // after CSI
	inString          // after OSC, DCS, SOS, PM or APC
	inStringEnd       // after an ESC inside a string
)

// stripper takes escape sequences and controls out of a stream, wherever the
// stream is cut. Unlike a terminal it gives up on a sequence at the end of the
// line, and the text that an unterminated one held is shown after all.
type stripper struct {
	place   place
	held    []byte // the printable part of the open sequence
	partial []byte // the start of a character that the last piece cut
}

// strip appends to dst what is safe in the next piece of the stream.
func (s *stripper) strip(dst, piece []byte) []byte {
	if len(s.partial) > 0 {
		piece = append(s.partial, piece...)
		s.partial = nil
	}
	for len(piece) > 0 {
		n := 0
		for s.place == inText && n < len(piece) && piece[n] >= ' ' && piece[n] < del {
			n++
		}
		dst, piece = append(dst, piece[:n]...), piece[n:]
		if !utf8.FullRune(piece) {
			s.partial = append(s.partial, piece...)
			break
		}
		r, size := utf8.DecodeRune(piece)
		dst, piece = s.step(dst, r), piece[size:]
	}
	return dst
}

// flush ends the stream, and readies s for another.
func (s *stripper) flush(dst []byte) []byte {
	if len(s.partial) > 0 {
		dst, s.partial = s.step(dst, utf8.RuneError), nil
	}
	return s.giveUp(dst)
}

func (s *stripper) step(dst []byte, r rune) []byte {
	if len(s.held) >= maxSequence {
		dst = s.giveUp(dst)
	}
	switch s.place {
	case inText:
		switch {
		case r == esc:
			s.place = inEscape
		case r >= 0x80 && r < 0xa0: // short for ESC and a letter
			s.place = opens(r - 0x40)
		case !isControl(r):
			dst = utf8.AppendRune(dst, r)
		}
	case inEscape:
		if r <= ' ' || r >= del {
			return s.step(s.giveUp(dst), r)
		}
		s.place = opens(r)
	case inCharset, inControl:
		switch {
		case r < ' ' || r >= del:
			return s.step(s.giveUp(dst), r)
		case r < '0' || r < '@' && s.place == inControl:
			s.held = append(s.held, byte(r))
		default:
			s.end()
		}
	case inString:
		switch {
		case r == bel || r == 0x9c:
			s.end()
		case r == esc:
			s.place = inStringEnd
		case r == '\n':
			return s.step(s.giveUp(dst), r)
		case !isControl(r):
			s.held = utf8.AppendRune(s.held, r)
		}
	case inStringEnd:
		if r != '\\' {
			return s.step(s.step(s.giveUp(dst), esc), r)
		}
		s.end()
	}
	return dst
}

// opens tells what follows ESC r.
func opens(r rune) place {
	switch {
	case r == '[':
		return inControl
	case strings.ContainsRune("]PX^_", r):
		return inString
	case r < '0':
		return inCharset
	}
	return inText
}

func (s *stripper) end() { s.place, s.held = inText, s.held[:0] }

func (s *stripper) giveUp(dst []byte) []byte {
	dst = append(dst, s.held...)
	s.end()
	return dst
}
