package agent

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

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
			synctest.Test(t, func(t *testing.T) {
				running, stop := context.WithCancelCause(t.Context())
				defer stop(nil)
				began := time.Now()
				limits := startLimits(timeout, Launch{Announces: c.announces}, stop)
				defer limits.stop()
				if c.speaks {
					limits.spoke()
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
