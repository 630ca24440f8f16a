package checktree

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"subagy/internal/proc"
)

// line is the queue for a project's check trees. It is a folder of file locks,
// so the kernel wakes a waiter even when the job ahead is killed:
//
//	guard           held while anyone reads or changes the rest
//	RANK-N.waiting  one for each waiter; their names sort in the order of service
//	N.lock          held by whoever has tree N
//	N.holder        who that is; it outlasts a holder that is killed
//	N.wanted        a FIFO by which an idle holder is asked to give way
type line struct {
	dir   string
	trees int
}

// holder is who has, or wants, a tree.
type holder struct {
	Job   string `json:"job"`
	Owner string `json:"owner"` // the token that marks its processes
	Idle  bool   `json:"idle"`  // no verdict waits on it
}

// lease is the use of one tree.
type lease struct {
	number  int
	killed  *holder       // the last holder, if it never released the tree
	wanted  chan struct{} // closed once an idle holder should give way
	release func()
}

// giveWayTime is how long an idle holder has to give way before the wait for it is reported.
const giveWayTime = time.Second

func (l line) path(number int, role string) string {
	return filepath.Join(l.dir, strconv.Itoa(number)+"."+role)
}

func (l line) guarded(f func() error) error {
	for {
		if err := os.MkdirAll(l.dir, 0o700); err != nil {
			return err
		}
		guard, err := proc.Acquire(filepath.Join(l.dir, "guard"))
		if errors.Is(err, fs.ErrNotExist) { // the empty folder has just been discarded
			continue
		} else if err != nil {
			return err
		}
		defer guard.Release()
		return f()
	}
}

// acquire blocks until who has a tree. It calls waiting with the job that is in the way, whenever that changes.
func (l line) acquire(ctx context.Context, who holder, waiting func(job string)) (*lease, error) {
	var (
		ticket  *proc.Lock
		name    string
		told    *holder
		watched = map[string]bool{}
		freed   = make(chan string)
	)
	defer func() { ticket.Release() }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	overdue, late := time.After(giveWayTime), false
	for {
		var got *lease
		var ahead obstacle
		err := l.guarded(func() (err error) {
			if ticket == nil {
				if name, ticket, err = l.join(who); err != nil {
					return err
				}
			}
			if got, ahead, err = l.try(who, name); got != nil {
				ticket.Release()
			}
			return err
		})
		if got != nil || err != nil {
			return got, err
		}
		if h := ahead.holder; h != nil && waiting != nil && (!h.Idle || late) && (told == nil || told.Job != h.Job) {
			told = h
			waiting(h.Job)
		}
		for _, lock := range ahead.locks {
			if !watched[lock] {
				watched[lock] = true
				go func() {
					<-proc.Freed(lock)
					select {
					case freed <- lock:
					case <-ctx.Done():
					}
				}()
			}
		}
		select {
		case lock := <-freed:
			delete(watched, lock)
		case <-overdue:
			late = true
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// join takes a place behind every waiter, or ahead of the idle ones if who is not.
func (l line) join(who holder) (name string, ticket *proc.Lock, err error) {
	waiters, err := l.waiters()
	if err != nil {
		return "", nil, err
	}
	rank, last := 0, 0
	if who.Idle {
		rank = 1
	}
	for _, waiter := range waiters {
		_, digits, _ := strings.Cut(strings.TrimSuffix(waiter, waitingSuffix), "-")
		number, _ := strconv.Atoi(digits)
		last = max(last, number)
	}
	name = fmt.Sprintf("%d-%09d%s", rank, last+1, waitingSuffix)
	ticket, err = proc.Acquire(filepath.Join(l.dir, name))
	return name, ticket, err
}

// obstacle is why a waiter must go on waiting.
type obstacle struct {
	locks  []string // it should try again when any of these is freed
	holder *holder  // of a tree; nil if one is free
}

// try takes a tree if the waiter with this name is first and one is free.
func (l line) try(who holder, name string) (*lease, obstacle, error) {
	first, err := l.first()
	if err != nil {
		return nil, obstacle{}, err
	}
	var ahead obstacle
	idle := 0
	for number := 1; number <= l.trees; number++ {
		if !proc.Held(l.path(number, "lock")) {
			if first == name {
				got, err := l.take(number, who)
				return got, obstacle{}, err
			}
			ahead.holder = nil
			break
		}
		ahead.locks = append(ahead.locks, l.path(number, "lock"))
		if h := l.holder(number); h != nil && idle == 0 {
			if ahead.holder = h; h.Idle {
				idle = number
			}
		}
	}
	if first != name {
		ahead.locks = []string{filepath.Join(l.dir, first)}
	} else if idle > 0 && !who.Idle {
		proc.Wake(l.path(idle, "wanted"))
	}
	return nil, ahead, nil
}

const waitingSuffix = ".waiting"

func (l line) waiters() ([]string, error) { return fs.Glob(os.DirFS(l.dir), "*"+waitingSuffix) }

// first returns the name of the first waiter that is still alive.
func (l line) first() (string, error) {
	waiters, err := l.waiters()
	for _, waiter := range waiters {
		ticket := filepath.Join(l.dir, waiter)
		if proc.Held(ticket) {
			return waiter, nil
		}
		os.Remove(ticket)
	}
	return "", fmt.Errorf("the queue in %s was removed: %w", l.dir, cmp.Or(err, fs.ErrNotExist))
}

func (l line) holder(number int) (h *holder) {
	text, _ := os.ReadFile(l.path(number, "holder"))
	_ = json.Unmarshal(text, &h) // there is none
	return h
}

// take leases a tree that is free. The guard must be held.
func (l line) take(number int, who holder) (*lease, error) {
	lock, err := proc.Acquire(l.path(number, "lock"))
	if err != nil {
		return nil, err
	}
	got := &lease{number: number, killed: l.holder(number), wanted: make(chan struct{})}
	var request *proc.Wakeup
	got.release = func() {
		if request != nil {
			request.Close()
		}
		os.Remove(l.path(number, "holder"))
		lock.Release()
	}
	text, _ := json.Marshal(who)
	os.Remove(l.path(number, "wanted"))
	if err = os.WriteFile(l.path(number, "holder"), text, 0o600); err == nil && who.Idle {
		request, err = proc.Listen(l.path(number, "wanted"))
	}
	if err != nil {
		got.release()
		return nil, err
	}
	if request != nil {
		go func() {
			if request.Wait() {
				close(got.wanted)
			}
		}()
	}
	return got, nil
}
