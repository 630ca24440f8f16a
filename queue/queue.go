// Package queue decides whose turn it is. The store says who stands where, and
// file locks wake a waiter the moment the job that it waits for moves on or dies.
//
// A place in the line has two locks:
//
//	turn    held while it waits; the job behind blocks on it
//	slot    held while it runs; the head of the line blocks on these
package queue

import (
	"context"
	"errors"
	"slices"
	"time"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
)

// The roles of a place's locks.
const (
	turn = "turn"
	slot = "slot"
)

// ErrTimeout means that a job waited longer for a slot than it may.
var ErrTimeout = errors.New("waited too long for a slot")

// Reserve returns a new place and its turn lock, which must be held from
// before the store shows the place.
func Reserve(home store.Home) (string, *proc.Lock, error) {
	place := proc.NewToken()
	lock, err := proc.Acquire(TurnPath(home, place))
	return place, lock, err
}

// TurnPath is the file of a place's turn lock.
func TurnPath(home store.Home, place string) string { return home.Lock(place, turn) }

// LockPaths lists the files that a place leaves if its supervisor is killed.
func LockPaths(home store.Home, place string) []string {
	return []string{home.Lock(place, turn), home.Lock(place, slot)}
}

// Waiter is one job's standing in its project's line.
type Waiter struct {
	Store     *store.Store
	Job       job.Job    // its ID, Owner, Mode, Quota, Place and Ticket
	Turn      *proc.Lock // of Job.Place; nil if it has yet to join
	Slots     int
	Timeout   time.Duration // for each wait in line, holds apart; 0 is none
	QuotaWait time.Duration // the longest hold that another job's spent quota may impose

	// Recover settles the job with this id if its supervisor has died. Until
	// it returns, that job's slot stays taken.
	Recover func(id string) error
	// OnHead is called when nobody is left ahead, and OnHold when a hold begins or ends.
	OnHead func()
	OnHold func(held bool)

	slot    *proc.Lock
	running bool // in a slot
}

// Acquire blocks until the job has a slot and is running.
func (w *Waiter) Acquire(ctx context.Context) error {
	if w.running {
		return nil
	}
	if w.Turn == nil {
		place, lock, err := Reserve(w.Store.Home)
		if err != nil {
			return err
		}
		w.Job.Place, w.Turn = place, lock
		if w.Job.Ticket, err = w.Store.Join(&w.Job, place); err != nil {
			return err
		}
	}
	for {
		until, err := w.waitInLine(ctx)
		if err != nil || until.IsZero() {
			return err
		}
		if err := w.hold(ctx, until); err != nil {
			return err
		}
	}
}

// waitInLine returns with a slot, or with the time at which its spent quota resets.
func (w *Waiter) waitInLine(ctx context.Context) (until time.Time, err error) {
	if w.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, w.Timeout, ErrTimeout)
		defer cancel()
	}
	watch := newWatcher(w)
	for {
		ahead, err := w.Store.Ahead(&w.Job)
		if err != nil {
			return until, err
		}
		if ahead != nil {
			if err := watch.any(ctx, turn, *ahead); err != nil {
				return until, err
			}
			continue
		}

		claimed, running, until, err := w.claim()
		if err != nil || !until.IsZero() {
			return until, err
		}
		if w.OnHead(); claimed {
			return until, nil
		}
		if err := watch.any(ctx, slot, running...); err != nil {
			return until, err
		}
	}
}

// claim takes a slot if it may. If not, it returns when its spent quota resets, or else the jobs to wait for.
func (w *Waiter) claim() (claimed bool, running []store.Peer, until time.Time, err error) {
	if w.slot == nil {
		if w.slot, err = proc.Acquire(w.Store.Home.Lock(w.Job.Place, slot)); err != nil {
			return false, nil, until, err
		}
	}
	claimed, running, err = w.Store.Claim(&w.Job, func(running []store.Peer, resets time.Time) bool {
		if !resets.IsZero() && time.Until(resets) <= w.QuotaWait {
			until = resets
			return false
		}
		// Jobs in place share the user's folder, so they run one at a time.
		crowded := w.Job.Mode == job.InPlace && slices.ContainsFunc(running, func(p store.Peer) bool { return p.InPlace })
		return len(running) < w.Slots && !crowded
	})
	if claimed {
		w.running = true
		w.Turn.Release()
	}
	return claimed, running, until, err
}

// Yield gives up the slot, if the job has one, while it does what needs none.
// Acquire then puts it back in line, ahead of every job that came later.
func (w *Waiter) Yield() error {
	if !w.running {
		return nil
	}
	if err := w.Store.Yield(&w.Job); err != nil {
		return err
	}
	w.Leave()
	return nil
}

// Pause gives up the slot until a quota resets, and then waits for one again,
// ahead of every job that came later.
func (w *Waiter) Pause(ctx context.Context, until time.Time) error {
	if err := w.hold(ctx, until); err != nil {
		return err
	}
	return w.Acquire(ctx)
}

// hold moves the job to a new place, since freeing the old one's locks is what
// wakes the others, and sleeps.
func (w *Waiter) hold(ctx context.Context, until time.Time) error {
	place, lock, err := Reserve(w.Store.Home)
	if err != nil {
		return err
	}
	w.OnHold(true)
	if err := w.Store.Hold(&w.Job, place, until); err != nil {
		lock.Release()
		return err
	}
	w.Leave()
	w.Job.Place, w.Turn = place, lock

	// Timers stand still while a laptop sleeps, so look at the clock now and then.
	for until = until.Round(0); time.Now().Before(until); {
		select {
		case <-time.After(min(time.Until(until), 5*time.Minute)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	w.OnHold(false)
	return nil
}

// Leave frees the place. The store must already show the job elsewhere, or
// those woken will take it for dead.
func (w *Waiter) Leave() {
	w.slot.Release()
	w.Turn.Release()
	w.slot, w.Turn, w.running = nil, nil, false
}
