package supervisor

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"subagy/internal/agent"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/store"
	"subagy/queue"
)

// eventless is a stream in which no line means anything.
type eventless struct{ agent.Stream }

func (eventless) Line([]byte) []job.Event { return nil }

func TestASilentAgentIsStoppedLongBeforeItsTimeout(t *testing.T) {
	const timeout = time.Hour
	for name, c := range map[string]struct {
		announces, speaks bool
		after             time.Duration
	}{
		"it should have spoken": {announces: true, after: 2 * time.Minute},
		"it has spoken":         {announces: true, speaks: true, after: timeout},
		"it need not speak":     {after: timeout},
	} {
		t.Run(name, func(t *testing.T) {
			logs, err := journal.Open(store.Folder(t.TempDir()))
			if err != nil {
				t.Fatal(err)
			}
			defer logs.Close()
			synctest.Test(t, func(t *testing.T) {
				running, stop := context.WithCancelCause(t.Context())
				defer stop(nil)
				ear := &listener{
					runner: &runner{logs: logs, waiter: new(queue.Waiter)}, stream: eventless{}, stop: stop,
					redact: func(line []byte) []byte { return line },
				}
				began := time.Now()
				ear.setTimers(timeout, agent.Launch{Announces: c.announces})
				defer ear.stopTimers()
				if c.speaks {
					ear.line([]byte("{}"))
				}

				<-running.Done()
				cause, waited := context.Cause(running), time.Since(began)
				if waited != c.after || !errors.Is(cause, errDeadline) || errors.Is(cause, errSilent) != (c.after < timeout) {
					t.Errorf("stopped after %s as %q; want after %s", waited, cause, c.after)
				}
			})
		})
	}
}
