// Package view prints everything that people and scripts see: JSON for pipes,
// and pages that fit the terminal for people. Text from agents, plans and
// checks never reaches a terminal with its escape sequences or controls.
package view

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"subagy/internal/job"
)

const defaultWidth, defaultHeight = 80, 24

// Options says how a View prints. The zero value is plain text, 80 columns wide.
type Options struct {
	JSON   bool
	Indent bool // of JSON
	Color  bool
	Width  func() int // asked at each use, so that a resize is followed; 0 is unknown
	Height func() int
	Now    func() time.Time // its zone is the one that people are shown
	Live   bool             // out is a terminal

	dumb bool // that terminal cannot move its cursor
}

// Detect picks the options that suit out. With both flags, JSON is indented.
func Detect(out *os.File, forceJSON, forcePretty bool) Options {
	fd := int(out.Fd())
	live, dumb := term.IsTerminal(fd), os.Getenv("TERM") == "dumb"
	return Options{
		JSON:   forceJSON || !live && !forcePretty,
		Indent: live || forcePretty,
		Color:  live && !dumb && os.Getenv("NO_COLOR") == "",
		Width:  func() int { width, _, _ := term.GetSize(fd); return width },
		Height: func() int { _, height, _ := term.GetSize(fd); return height },
		Live:   live,
		dumb:   dumb,
	}
}

// View prints data on one stream and notices on another. It is for one
// goroutine at a time.
type View struct {
	out, errOut io.Writer
	opts        Options
	board       *Board // on the screen, and to be erased before anything else is printed
}

// New returns a View of the two streams.
func New(out, errOut io.Writer, o Options) *View {
	if o.Now == nil {
		o.Now = time.Now
	}
	return &View{out: out, errOut: errOut, opts: o}
}

// IsJSON reports whether the reader is a script.
func (v *View) IsJSON() bool { return v.opts.JSON }

// IsLive reports whether a person is watching, for whom a Board is worth drawing.
func (v *View) IsLive() bool { return v.opts.Live && !v.opts.JSON }

// Error prints err, with the hint and state of a *job.Error inside it.
func (v *View) Error(err error) { v.fail(err, nil) }

// QuotaError is Error for `quota`, whose JSON always says whether it is ok.
func (v *View) QuotaError(err error) { v.fail(err, new(false)) }

func (v *View) fail(err error, ok *bool) {
	shape := struct {
		OK    *bool     `json:"ok,omitempty"`
		Error string    `json:"error"`
		Hint  string    `json:"hint"`
		State job.State `json:"state,omitempty"`
	}{OK: ok, Error: err.Error()}
	if known, ok := errors.AsType[*job.Error](err); ok {
		shape.Hint, shape.State = known.Hint, known.State
	}
	if !v.opts.JSON || v.JSON(shape) != nil {
		v.say("sub-agy: " + shape.Error + "\n" + shape.Hint)
	}
}

// Notice prints a warning on stderr.
func (v *View) Notice(text string) {
	if !v.opts.JSON {
		v.say("warning: " + text)
		return
	}
	_ = newEncoder(v.errOut).Encode(struct { // there is nowhere left to report a failure
		Warning string `json:"warning"`
	}{text})
}

// say leaves lines unwrapped, so that the commands and paths in them can be copied.
func (v *View) say(text string) {
	v.board.Close()
	fmt.Fprintln(v.errOut, strings.TrimSpace(cleanText(text)))
}

// show prints value for a script, or what draw makes of it for a person.
func (v *View) show(value any, draw func(*page)) error {
	if v.opts.JSON {
		return v.JSON(value)
	}
	return v.print(v.out, draw)
}

func (v *View) print(w io.Writer, draw func(*page)) error {
	v.board.Close()
	p := v.page(w)
	draw(p)
	return p.w.Flush()
}

func (v *View) page(w io.Writer) *page {
	return &page{
		w:     bufio.NewWriterSize(w, bufferSize),
		width: measure(v.opts.Width, defaultWidth),
		color: v.opts.Color,
		now:   v.opts.Now(),
	}
}

func measure(size func() int, unknown int) int {
	if size != nil {
		if n := size(); n > 0 {
			return n
		}
	}
	return unknown
}

// oneOrMany is the JSON of a command that takes one argument or several.
func oneOrMany[T any](items []T, many bool) any {
	if !many && len(items) == 1 {
		return items[0]
	}
	return job.OrEmpty(items)
}
