package queue

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
)

const patience = time.Minute

func TestMain(m *testing.M) {
	// Each case makes real commits to disk. -rapid.checks asks for more.
	_ = flag.Set("rapid.checks", "25") // rapid defines it
	m.Run()
}

// standing is where a job is, in the model and in the store.
type standing string

const (
	waiting standing = "waiting"
	running standing = "running"
	held    standing = "held"
)

// member is a goroutine that stands in for a supervisor, on real locks.
type member struct {
	*Waiter
	ctx    context.Context
	stop   context.CancelFunc
	result chan error // of the wait under way; nil if there is none
	dead   atomic.Bool
	is     standing // by the model
}

// line is a project's queue, and a plain model of it.
type line struct {
	store   *store.Store
	project string
	slots   int
	count   int
	members []*member       // active, in order of arrival
	walls   map[string]bool // of the dead, whom nobody has reason to recover
	byID    atomic.Pointer[map[string]*member]
}

func newStore(t *testing.T) *store.Store {
	s, err := store.Create(store.Home(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func newLine(s *store.Store, slots int) *line {
	l := &line{store: s, project: proc.NewToken(), slots: slots, walls: map[string]bool{}}
	l.byID.Store(&map[string]*member{})
	return l
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func (l *line) add(t rapid.TB, mode job.Mode, quota string) *member {
	l.count++
	j := job.Job{ID: fmt.Sprint(l.project, "-", l.count), Project: l.project, Mode: mode, Quota: l.project + quota, Owner: proc.NewToken()}
	place, turn, err := Reserve(l.store.Home)
	must(t, err)
	j.Place = place
	must(t, l.store.Insert([]store.Entry{{Job: &j, Spec: new(job.Spec), Round: &job.Round{Number: 1}}}))
	m := &member{is: waiting, Waiter: &Waiter{
		Store: l.store, Job: j, Turn: turn, Slots: l.slots, QuotaWait: 2 * time.Hour, OnHead: func() {}, OnHold: func(bool) {},
		Recover: func(id string) error {
			if other := (*l.byID.Load())[id]; other.dead.Load() {
				return l.finish(id, other.Job.Owner)
			}
			return nil
		},
	}}
	m.ctx, m.stop = context.WithCancel(context.Background())
	byID := maps.Clone(*l.byID.Load())
	byID[j.ID] = m
	l.byID.Store(&byID)
	l.members = append(l.members, m)
	return m
}

func (l *line) finish(id, owner string) error {
	err := l.store.Finish(&job.Job{ID: id, Owner: owner}, &job.Round{Number: 1, State: job.Done, FinishedAt: time.Now()})
	if errors.Is(err, store.ErrMoved) { // another recovered it first
		return nil
	}
	return err
}

func (m *member) begin(wait func(context.Context) error) {
	result := make(chan error, 1)
	m.result = result
	go func() { result <- wait(m.ctx) }()
}

func (m *member) end() (err error) {
	if m.result != nil {
		err, m.result = <-m.result, nil
	}
	return err
}

// remove ends a job as its supervisor would, or if it is killed only frees its locks.
func (l *line) remove(t rapid.TB, m *member, killed bool) {
	m.stop()
	if err := m.end(); !errors.Is(err, context.Canceled) {
		must(t, err)
	}
	if m.dead.Store(killed); !killed {
		must(t, l.finish(m.Job.ID, m.Job.Owner))
	} else if m.is == held {
		l.walls[m.Job.Quota] = true
	}
	m.Leave()
	l.members = slices.DeleteFunc(l.members, func(other *member) bool { return other == m })
}

func (l *line) those(is standing) []*member {
	return slices.DeleteFunc(slices.Clone(l.members), func(m *member) bool { return m.is != is })
}

// advance moves the model on as far as the rules allow.
func (l *line) advance() {
	for _, head := range l.those(waiting) {
		active := l.those(running)
		switch {
		case l.walls[head.Job.Quota] || slices.ContainsFunc(l.those(held), func(m *member) bool { return m.Job.Quota == head.Job.Quota }):
			head.is = held
		case len(active) == l.slots,
			head.Job.Mode == job.InPlace && slices.ContainsFunc(active, func(m *member) bool { return m.Job.Mode == job.InPlace }):
			return
		default:
			head.is = running
		}
	}
}

// agree waits for the store to show what the model does. A lost wake-up never gets there.
func (l *line) agree(t rapid.TB) {
	l.advance()
	deadline := time.Now().Add(patience)
	for _, m := range l.members {
		for {
			j, err := l.store.Job(m.Job.ID)
			must(t, err)
			is := waiting
			if j.State == job.Running {
				is = running
			} else if !j.HeldUntil.IsZero() {
				is = held
			}
			if is == m.is {
				break
			}
			if m.is == waiting || time.Now().After(deadline) {
				t.Fatalf("%s is %s, and should be %s", j.ID, is, m.is)
			}
			time.Sleep(time.Millisecond)
		}
		if m.is == running {
			must(t, m.end())
		}
	}
}

func TestTheQueueFollowsItsModel(t *testing.T) {
	t.Parallel()
	s := newStore(t)
	rapid.Check(t, func(t *rapid.T) {
		l := newLine(s, rapid.IntRange(1, 3).Draw(t, "slots"))
		defer func() {
			for _, m := range slices.Backward(slices.Clone(l.members)) {
				l.remove(t, m, false)
			}
		}()
		for range rapid.IntRange(5, 20).Draw(t, "steps") {
			action := rapid.SampledFrom([]string{"add", "add", "add", "end", "kill", "quota"}).Draw(t, "action")
			from := l.members
			if action == "quota" {
				from = l.those(running)
			}
			if action == "add" || len(from) == 0 {
				mode := rapid.SampledFrom([]job.Mode{job.InWorktree, job.InWorktree, job.InPlace}).Draw(t, "mode")
				m := l.add(t, mode, rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "quota"))
				m.begin(m.Acquire)
			} else if m := from[rapid.IntRange(0, len(from)-1).Draw(t, "job")]; action == "quota" {
				m.is = held
				m.begin(func(ctx context.Context) error { return m.Pause(ctx, time.Now().Add(time.Hour)) })
			} else {
				l.remove(t, m, action == "kill")
			}
			l.agree(t)
		}
	})
}

func TestAHoldDoesNotCountTowardTheTimeout(t *testing.T) {
	t.Parallel()
	l := newLine(newStore(t), 1)
	first, second := l.add(t, job.InWorktree, "a"), l.add(t, job.InWorktree, "b")
	first.Timeout, second.Timeout = time.Millisecond, time.Millisecond
	must(t, first.Acquire(t.Context()))
	if err := second.Acquire(t.Context()); !errors.Is(err, ErrTimeout) {
		t.Errorf("with no slot free: %v", err)
	}
	l.remove(t, second, false)
	must(t, first.Pause(t.Context(), time.Now().Add(20*time.Millisecond)))
	l.remove(t, first, false)
}
