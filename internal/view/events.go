package view

import (
	"encoding/json"
	"sync"
	"time"

	"subagy/internal/job"
)

// flushDelay is how long printed events may wait for others to share a write.
const flushDelay = 5 * time.Millisecond

// EventPrinter prints a job's events as they come. It must be closed.
type EventPrinter struct {
	mu    sync.Mutex
	p     *page
	form  eventForm
	timer *time.Timer // set while output waits to be flushed
}

// eventForm is a way of showing events on the printer's page.
type eventForm interface {
	print(job.Event) error
	finish()
}

// Events returns the printer of `tail`: a readable log, or a JSON line for each event.
func (v *View) Events() *EventPrinter {
	p := v.page(v.out)
	if v.opts.JSON {
		return &EventPrinter{p: p, form: jsonLines{newEncoder(p.w)}}
	}
	return &EventPrinter{p: p, form: &eventLog{p: p, v: v}}
}

// Words returns the printer of `ask`: the agent's words alone on stdout, and
// its tool calls on stderr if a person is watching. In JSON mode it prints
// nothing, since stdout is for the result.
func (v *View) Words() *EventPrinter {
	p := v.page(v.out)
	return &EventPrinter{p: p, form: &words{p: p, v: v}}
}

// Print shows an event within a few milliseconds, so that a long log costs few
// writes. A failed write is reported by a later call.
func (e *EventPrinter) Print(event job.Event) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.form.print(event); err != nil {
		return err
	}
	if e.timer == nil {
		e.timer = time.AfterFunc(flushDelay, e.flush)
	}
	_, err := e.p.w.Write(nil)
	return err
}

func (e *EventPrinter) flush() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.timer = nil
	_ = e.p.w.Flush() // the writer keeps the error
}

// Wrote reports whether a printer from Words has had any words to print.
func (e *EventPrinter) Wrote() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	w, ok := e.form.(*words)
	return ok && w.wrote
}

// Close ends the last line and writes all that is left.
func (e *EventPrinter) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.timer != nil {
		e.timer.Stop()
	}
	e.form.finish()
	return e.p.w.Flush()
}

type jsonLines struct{ enc *json.Encoder }

func (j jsonLines) print(e job.Event) error {
	e.At = e.At.UTC()
	return j.enc.Encode(&e)
}

func (jsonLines) finish() {}
