package view

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"subagy/internal/job"
)

const (
	eraseLine  = "\x1b[2K"
	eraseBelow = "\x1b[J"
	// eraseBoard starts from the second column, since tmux keeps a screen that
	// is erased from its corner in the scrollback.
	eraseBoard = "\r" + eraseLine + "\x1b[C" + eraseBelow + "\r"
)

// Board is the live table of `watch` and `run --wait`. Between frames the
// cursor rests at its top, so redrawing does not depend on how a terminal
// reflowed its lines in a resize.
type Board struct {
	v *View
}

// Board returns a live table that is not yet on the screen. Printing anything
// else erases it until the next Draw.
func (v *View) Board() *Board { return &Board{v} }

// Draw shows the jobs in place of the last frame. Its clocks move only when it
// is called, so call it every second as well as on news.
func (b *Board) Draw(jobs []*job.Job) {
	v := b.v
	if !v.opts.Live || v.opts.JSON || v.opts.dumb {
		return
	}
	var lines bytes.Buffer
	p := v.page(&lines)
	rows := measure(v.opts.Height, defaultHeight) - 1 // the cursor passes below the last
	if len(jobs) == 0 || rows < 1 {
		b.Close()
		return
	}
	p.board(jobs, rows)
	_ = p.w.Flush() // into memory

	frame, height := []byte("\r"), 0
	for line := range bytes.Lines(lines.Bytes()) {
		frame, height = append(append(frame, eraseLine...), line...), height+1
	}
	_, _ = v.out.Write(fmt.Appendf(frame, "%s\x1b[%dA", eraseBelow, height)) // the final view reports a dead terminal
	v.board = b
}

// Close erases the board.
func (b *Board) Close() {
	if b != nil && b.v.board == b {
		b.v.board = nil
		fmt.Fprint(b.v.out, eraseBoard)
	}
}

// board prints at most rows lines. When the jobs need more, those that are
// running come first and alone keep their details.
func (p *page) board(jobs []*job.Job, rows int) {
	r := newJobTable(p, jobs, shorten(jobs, jobID), false)
	room, needed := rows-2, 0 // less the header and the tally
	for i := 0; i < len(jobs) && needed <= room; i++ {
		needed += 1 + len(r.details(jobs[i]))
	}
	if needed <= room {
		r.detailed(jobs)
		p.line(dim.of(tally(jobs)))
		return
	}
	jobs = slices.Clone(jobs)
	slices.SortStableFunc(jobs, func(a, b *job.Job) int { return cmp.Compare(urgency(b), urgency(a)) })
	if room > 0 {
		r.header()
	}
	shown := 0
	for ; shown < len(jobs) && room > 0; shown++ {
		var details [][]span
		if j := jobs[shown]; j.State == job.Running {
			details = r.details(j)
			details = details[:min(len(details), room-1)]
		}
		r.entry(jobs[shown], details)
		room -= 1 + len(details)
	}
	hidden := ""
	if shown < len(jobs) {
		hidden = fmt.Sprintf("%d not shown", len(jobs)-shown)
	}
	p.line(dim.of(join(" · ", hidden, tally(jobs))))
}

func urgency(j *job.Job) int {
	switch {
	case j.State == job.Running:
		return 3
	case j.State == job.Queued:
		return 1
	case j.Trust() < job.Succeeded:
		return 2
	}
	return 0
}
