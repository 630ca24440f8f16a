// Package journal writes a job's logs within bounds, and follows them.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"subagy/internal/job"
	"subagy/internal/store"
)

// The most of a job's logs that its agent may fill. Our own lines always go in.
const (
	eventsLimit   = 128 << 20
	activityLimit = 32 << 20
	stderrLimit   = 16 << 20
)

// textLimit is the most characters of one event that are kept for reading. As
// JSON they may take six times the room.
const textLimit = 64 << 10

// Journal appends to a job's logs. A log that cannot be written does not stop
// the job, so its methods return no errors. It is safe for concurrent use.
type Journal struct {
	mu                       sync.Mutex
	events, activity, stderr log
}

type log struct {
	file *os.File
	room int64
}

// Open opens the logs in a job's folder, making them if need be.
func Open(folder store.Folder) (*Journal, error) {
	if err := os.MkdirAll(string(folder), 0o700); err != nil {
		return nil, err
	}
	j := new(Journal)
	err := errors.Join(
		j.events.open(folder.Events(), eventsLimit),
		j.activity.open(folder.Activity(), activityLimit),
		j.stderr.open(folder.Stderr(), stderrLimit),
	)
	if err != nil {
		j.Close()
		return nil, err
	}
	return j, nil
}

func (l *log) open(path string, limit int64) (err error) {
	if l.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	info, err := l.file.Stat()
	if err == nil {
		l.room = limit - info.Size()
	}
	return err
}

func (l *log) write(line []byte) {
	l.room -= int64(len(line)) + 1
	if len(line) > textLimit { // too long to copy for the sake of a single write
		_, _ = l.file.Write(line)
		line = nil
	}
	_, _ = l.file.Write(append(slices.Clip(line), '\n'))
}

// Close closes the logs.
func (j *Journal) Close() {
	j.events.file.Close()
	j.activity.file.Close()
	j.stderr.file.Close()
}

// StderrFile is where a supervisor's own stderr should go.
func (j *Journal) StderrFile() *os.File { return j.stderr.file }

// Raw logs a line of the agent's output as it came.
func (j *Journal) Raw(line []byte) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.events.room > 0 {
		if j.events.write(line); j.events.room <= 0 {
			j.events.write([]byte(`{"type":"log_full"}`))
		}
	}
}

// Stderr logs text about an attempt.
func (j *Journal) Stderr(text []byte) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stderr.room > 0 && len(text) > 0 {
		j.stderr.write(text)
	}
}

// Heard logs an event of the agent's.
func (j *Journal) Heard(event job.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.activity.room > 0 {
		if j.event(event); j.activity.room <= 0 {
			j.event(job.Event{Kind: job.EventNote, Text: "the log is full; the rest of the agent's output is not kept"})
		}
	}
}

// Tell logs an event of ours.
func (j *Journal) Tell(event job.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.event(event)
}

// Round marks the start of a round.
func (j *Journal) Round(r *job.Round) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events.write(fmt.Appendf(nil, `{"type":"round","n":%d}`, r.Number))
	j.event(job.Event{Kind: job.EventRound, Text: fmt.Sprintf("round %d (%s)", r.Number, r.Cause)})
}

func (j *Journal) event(event job.Event) {
	event.At, event.Text = time.Now().UTC(), job.Clip(event.Text, textLimit)
	line, _ := json.Marshal(event) // a plain struct
	j.activity.write(line)
}
