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
	lab        *acceptance.Lab
	background sync.WaitGroup
	stopSettle func()
	unsaved    bool // the last save failed
}

// Supervise runs the job that input hands over, and returns when it is final.
func Supervise(input io.Reader) error {
	var h handover
	if err := json.NewDecoder(input).Decode(&h); err != nil {
		return job.Errorf(job.ExitUsage, "this command is for sub-agy's own use")
	}
	err := supervise(h)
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
	defer r.Close()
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
	if err == nil {
		r.announce(result)
	}
	return errors.Join(err, worktree.RemoveAll(h.Home.Scratch(h.Owner)))
}

func load(h handover, turn *proc.Lock) (*runner, error) {
	db, err := store.Create(h.Home)
	if err != nil {
		return nil, err
	}
	r := &runner{Service: &Service{h.Home, db, h.Config}, handover: h, stopSettle: func() {}}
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

// live is the life of a job. It returns nil if the last round ran to its end.
func (r *runner) live(ctx context.Context) error {
	r.logs.Round(r.round)
	r.prepared = sync.OnceValue(func() error { return r.prepare(ctx) })
	if err := r.awaitPrerequisites(ctx); err != nil {
		return err
	}
	if err := r.awaitSlot(ctx); err != nil {
		return err
	}
	if err := r.prepared(); err != nil {
		return err
	}
	if err := r.findAgent(); err != nil {
		return err
	}
	if r.job.Mode == job.ReadOnly {
		return r.consult(ctx)
	}

	for repairs := 0; ; repairs++ {
		if err := r.work(ctx); err != nil {
			return err
		}
		if err := r.judge(ctx); err != nil {
			return err
		}
		// A sync that found nothing to merge has yet to give the agent its turn.
		stuck := r.round.Head == r.round.Start && r.round.Attempts > 0
		if !r.round.Judgement.Repairable || stuck || repairs >= r.spec.MaxRepairs && r.round.Attempts > 0 {
			return nil
		}
		if err := r.nextRound(); err != nil {
			return err
		}
	}
}

// awaitSlot waits in line. The head of the line readies its tree meanwhile.
func (r *runner) awaitSlot(ctx context.Context) (err error) {
	r.waiter.Recover = func(id string) error { return r.recoverIfDead(ctx, id) }
	r.waiter.OnHead = sync.OnceFunc(func() {
		if r.job.Mode == job.InWorktree {
			r.background.Go(func() { _ = r.prepared() }) // live gets the error
		}
	})
	r.waiter.OnHold = func(held bool) {
		phase := job.AwaitingSlot
		if held {
			phase = job.AwaitingQuota
		}
		_ = r.note(func(j *job.Job) { j.Progress.Phase, j.Progress.Activity = phase, "" }) // the hold itself reports a store that fails
	}
	r.watch.Lap(job.SegQueue, time.Now())
	if r.handover.Foreground {
		err = r.Store.Begin(r.job)
	} else {
		idle := time.AfterFunc(200*time.Millisecond, debug.FreeOSMemory) // hundreds may wait for hours
		err = r.waiter.Acquire(ctx)
		idle.Stop()
	}
	r.watch.Lap(job.SegQueue, time.Now())
	if err == nil {
		r.post(func(j *job.Job) { j.Progress.Phase = job.Preparing })
	}
	return err
}

// findAgent goes by the program that the dispatch found, whatever PATH says now.
func (r *runner) findAgent() (err error) {
	if r.agent, err = agent.Find(r.job.Agent, r.config); err == nil && exists(r.handover.AgentPath) {
		r.agent.Path = r.handover.AgentPath
	}
	if missing, ok := errors.AsType[*job.Error](err); ok {
		return &job.Failure{Reason: job.NotInstalled, Message: missing.Message, Hint: missing.Hint}
	}
	return err
}

// work is a round up to its verdict: merge if asked to, let the agent work,
// and save what is there however that ended.
func (r *runner) work(ctx context.Context) error {
	r.round.Start = r.job.Work.Head
	callAgent := true
	if r.round.Cause == job.CauseSync {
		conflicts, err := r.mergeTarget(ctx)
		if err != nil {
			return err
		}
		callAgent = conflicts
	}
	var err error
	if callAgent {
		err = r.converse(ctx, r.brief(), r.reportSchema())
	} else {
		r.waiter.Launched()
	}
	if saveErr := r.save(ctx); saveErr != nil {
		r.unsaved = true
		return saveErr
	}
	return err
}

func (r *runner) nextRound() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.round.State, r.round.FinishedAt, r.round.Timing = job.Done, time.Now().UTC(), r.watch.Timing()
	next := &job.Round{Number: r.round.Number + 1, Cause: job.CauseRepair, State: job.Running, QueuedAt: r.round.FinishedAt}
	r.job.Progress.Phase, r.job.Progress.Checks, r.job.Progress.Summary = job.Working, nil, ""
	if err := r.Store.NextRound(r.job, r.round, next); err != nil {
		return fmt.Errorf("record round %d: %w", r.round.Number, err)
	}
	r.past, r.round, r.job.Round = append(r.past, *r.round), next, next.Number
	r.watch = timing.Start(next.QueuedAt)
	r.logs.Round(next)
	return nil
}

func (r *runner) awaitBackground() {
	r.background.Wait()
	if r.lab != nil {
		_ = r.lab.Wait() // it mattered only if a check needed it
	}
}
