package queue

import (
	"context"

	"subagy/internal/proc"
	"subagy/internal/store"
)

// watcher waits on other jobs' locks, with one thread a lock however often it is asked.
type watcher struct {
	waiter  *Waiter
	watched map[string]bool
	freed   chan freedLock
}

type freedLock struct {
	path string
	peer store.Peer
}

func newWatcher(w *Waiter) *watcher {
	return &watcher{w, map[string]bool{}, make(chan freedLock, store.MaxWaiting)}
}

// any blocks until a watched lock is freed, having added these peers' locks of
// the given role. If its holder died, it settles that job before returning.
func (w *watcher) any(ctx context.Context, role string, peers ...store.Peer) error {
	if len(peers) == 0 {
		return context.Cause(ctx)
	}
	for _, peer := range peers {
		path := w.waiter.Store.Home.Lock(peer.Place, role)
		if !w.watched[path] {
			w.watched[path] = true
			go func() {
				<-proc.Freed(path)
				w.freed <- freedLock{path, peer}
			}()
		}
	}
	select {
	case lock := <-w.freed:
		delete(w.watched, lock.path)
		return w.waiter.Recover(lock.peer.ID)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
