package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"subagy/acceptance"
	"subagy/internal/agent"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/internal/timing"
	"subagy/queue"
	"subagy/worktree"
)

var (
	errCancelled  = errors.New("cancelled")
	errTerminated = errors.New("its supervisor was told to stop")
)

// runner is a supervisor: the one process that has a job, from its dispatch or
// feedback to its final state.
type runner struct {
	*Service
	handover handover
	spec     *job.Spec
	agent    *agent.Agent
	logs     *journal.Journal
	waiter   *queue.Waiter

	mu  sync.Mutex // guards job's Work and Progress, which only note and post change
	job *job.Job
	due *time.Timer // to store what post changed

	past  []job.Round
	round *job.Round
	watch *timing.Stopwatch

	prepared   func() error // readies space, once
	space      *workspace
	byHand     worktree.PathSet // what a person changed between rounds
	lab        *acceptance.Checker
	background sync.WaitGroup
	stopSettle func()
	unsaved    bool // the last save failed
}

// commission is what a detached process reads: a job to supervise or, from a
// command that recovered one, only news to deliver.
type commission struct {
	handover
	News *news
}

// Supervise runs the job that input hands over, and returns when it is final.
func Supervise(input io.Reader) error {
	var c commission
	if err := json.NewDecoder(input).Decode(&c); err != nil {
		return job.Errorf(job.ExitUsage, "this command is for sub-agy's own use")
	}
	if c.News != nil {
		c.News.deliver(c.Home, c.Config)
		return nil
	}
	err := supervise(c.handover)
	if err != nil {
		fmt.Fprintln(os.Stderr, "--- the supervisor failed:", err) // the job's log; it has no stdout
	}
	return err
}

func supervise(h handover) error {
	alive := proc.Inherit(0, h.Home.Alive(h.Owner))
	defer alive.Release()
	var turn *proc.Lock
	if h.Place != "" {
		turn = proc.Inherit(1, queue.TurnPath(h.Home, h.Place))
	}
	proc.Supervise(h.Owner)
	debug.SetMemoryLimit(32 << 20)

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		<-signals
		stop(errTerminated)
	}()

	r, err := load(h, turn)
	if err != nil {
		return err
	}
	r.errands = new(sync.WaitGroup)
	defer r.errands.Wait()
	defer r.Store.Close()
	bell, err := proc.Listen(h.Home.Bell(h.Owner))
	if err != nil {
		return err
	}
	go func() {
		// The flag decides, so a request that came before the bell was hung counts too.
		for listening := true; listening; listening = bell.Wait() {
			if j, err := r.Store.Job(h.JobID); err == nil && j.CancelRequested {
				stop(errCancelled)
			}
		}
	}()

	ended := r.live(ctx)
	// Work that could not be saved is the news, whatever stopped the job.
	if ended != nil && ctx.Err() != nil && !r.unsaved {
		ended = context.Cause(ctx)
	}
	stop(nil)
	r.awaitBackground()
	result, err := r.finish(ended)
	bell.Close()
	r.waiter.Leave()
	alive.Release()

	// Nobody waits for the rest.
	if err == nil && !h.Foreground {
		r.announce(r.job, result, r.logs)
	}
	return errors.Join(err, fsutil.RemoveAll(h.Home.Scratch(h.Owner)))
}

func load(h handover, turn *proc.Lock) (*runner, error) {
	db, err := store.Create(h.Home)
	if err != nil {
		return nil, err
	}
	r := &runner{Service: &Service{Home: h.Home, Store: db, config: h.Config}, handover: h, stopSettle: func() {}}
	if r.job, err = db.Job(h.JobID); err != nil {
		return nil, err
	}
	if r.spec, err = db.Spec(h.JobID); err != nil {
		return nil, err
	}
	if r.past, err = db.Rounds(h.JobID); err != nil {
		return nil, err
	}
	r.past, r.round = r.past[:len(r.past)-1], new(r.past[len(r.past)-1])
	r.watch = timing.Start(r.round.QueuedAt)
	r.waiter = &queue.Waiter{
		Store: db, Job: *r.job, Turn: turn,
		Slots: h.Config.MaxConcurrent, Timeout: h.Config.QueueTimeout, QuotaWait: h.Config.QuotaWait,
	}
	r.logs, err = journal.Open(h.Home.Job(h.JobID))
	return r, err
}
