package journal

import "bytes"

// lineLimit is the longest line that is read; the rest of a longer one is dropped.
const lineLimit = 4 << 20

// Lines is a writer that hands on what it is given a line at a time.
type Lines struct {
	// Each must not keep the line, which has no newline.
	Each    func(line []byte)
	partial []byte
}

func (l *Lines) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		line, after, whole := bytes.Cut(rest, []byte{'\n'})
		if rest = after; whole && len(l.partial) == 0 {
			l.Each(line[:min(len(line), lineLimit)])
			continue
		}
		l.keep(line[:min(len(line), lineLimit-len(l.partial))])
		if whole {
			l.Flush()
		}
	}
	return len(p), nil
}

// keep grows the line by doubling, where append would leave five times its size in garbage.
func (l *Lines) keep(piece []byte) {
	if need := len(l.partial) + len(piece); need > cap(l.partial) {
		l.partial = append(make([]byte, 0, min(2*need, lineLimit)), l.partial...)
	}
	l.partial = append(l.partial, piece...)
}

// Flush hands on a last line that has no newline.
func (l *Lines) Flush() {
	if len(l.partial) > 0 {
		l.Each(l.partial)
		l.partial = l.partial[:0]
	}
}
