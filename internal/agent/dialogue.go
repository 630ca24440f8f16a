package agent

import (
	"cmp"
	"context"
	"os"
	"sync"
	"time"

	"subagy/internal/job"
	"subagy/internal/proc"
)

const (
	// cancelGrace is how long a program has to end its turn before it is signalled.
	cancelGrace = time.Second
	// maxUnread is how many replies may wait for a program that does not read them.
	maxUnread = 1024
)

// speaker is a Stream that writes a Dialogue's replies to the program's stdin.
// It never waits for the program to read, since the program may be waiting for us to.
type speaker struct {
	stdin, pipe *os.File // the program's end, and ours
	queue       chan []byte
	finished    chan struct{} // closed along with queue

	mu       sync.Mutex
	dialogue Dialogue
}

// newSpeaker starts writing d's replies. The caller must Close it.
func newSpeaker(d Dialogue) (*speaker, error) {
	stdin, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s := &speaker{dialogue: d, stdin: stdin, pipe: pipe, queue: make(chan []byte, maxUnread), finished: make(chan struct{})}
	go func() {
		for lines := range s.queue {
			_, _ = pipe.Write(lines) // a program that has gone is judged by its exit
		}
		pipe.Close()
	}()
	s.reply(false)
	return s, nil
}

// reply queues what the dialogue has to say. The caller holds mu.
func (s *speaker) reply(closing bool) {
	lines, last := s.dialogue.Replies()
	select {
	case <-s.finished:
		return
	default:
	}
	if len(lines) > 0 {
		s.queue <- lines // there is room, as a full queue is closed
	}
	if closing || last || len(s.queue) == cap(s.queue) {
		close(s.queue)
		close(s.finished)
	}
}

func (s *speaker) Line(line []byte) []job.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.reply(false)
	return s.dialogue.Line(line)
}

func (s *speaker) End(exit Exit) Outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dialogue.End(exit)
}

// wait is p.Wait, but when ctx ends the program is first asked to end its turn,
// which lets it save the conversation.
func (s *speaker) wait(ctx context.Context, p *proc.Process) (int, error) {
	later, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() {
		if s.cancel() {
			select {
			case <-s.finished:
			case <-time.After(cancelGrace):
			}
		}
		stop()
	})()
	code, err := p.Wait(later)
	return code, cmp.Or(context.Cause(ctx), err)
}

func (s *speaker) cancel() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.reply(false)
	return s.dialogue.Cancel()
}

// Close gives up what the program has not read.
func (s *speaker) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reply(true)
	s.stdin.Close()
	s.pipe.Close()
}
