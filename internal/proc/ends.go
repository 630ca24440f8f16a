package proc

import (
	"fmt"
	"slices"
)

// Ends is a writer that keeps the start and the end of what it is given, so
// that a flood of output costs bounded memory.
type Ends struct {
	half       int
	head, tail []byte
	total      int64
}

// NewEnds returns an Ends that keeps about limit bytes.
func NewEnds(limit int) *Ends { return &Ends{half: limit / 2} }

func (e *Ends) Write(p []byte) (int, error) {
	e.total += int64(len(p))
	room := min(e.half-len(e.head), len(p))
	e.head = append(e.head, p[:room]...)
	e.tail = append(e.tail, p[room:]...)
	if len(e.tail) > 2*e.half {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.half:]...)
	}
	return len(p), nil
}

// Bytes returns what was kept, with a line in place of what was not.
func (e *Ends) Bytes() []byte {
	tail := e.tail[max(0, len(e.tail)-e.half):]
	var gap []byte
	if cut := e.total - int64(len(e.head)+len(tail)); cut > 0 {
		gap = fmt.Appendf(nil, "\n[%d bytes left out]\n", cut)
	}
	return slices.Concat(e.head, gap, tail)
}
