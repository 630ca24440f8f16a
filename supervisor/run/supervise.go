package run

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
	"subagy/internal/config"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/internal/store"
	"subagy/internal/timing"
	"subagy/queue"
	"subagy/supervisor/track"
	"subagy/supervisor/workspace"
)

var (
	errCancelled  = errors.New("cancelled")
	errTerminated = errors.New("its supervisor was told to stop")
)

// runner is a supervisor's state.
type runner struct {
	record
	handover
	tracker *track.Tracker
	waiter  *queue.Waiter
	clock   *timing.Stopwatch

	spec        *job.Spec
	space       workspace.Workspace
	checker     *acceptance.Checker // made when first needed, and again for another workspace
	stopChecker func()

	guard       *proc.Lock // held from a verdict until it is stored, so that no amendment falls between
	background  sync.WaitGroup
	stopRefresh func()
}

// Supervise does what a detached process reads on input, and returns when that is done.
func Supervise(input io.Reader) error {
	var h handover
	if err := json.NewDecoder(input).Decode(&h); err != nil {
		return job.Errorf(job.ExitUsage, "this command is for sub-agy's own use")
	}
	if h.News != nil {
		h.News.Tell()
		return nil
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
	debug.SetMemoryLimit(28 << 20) // the program's own pages take about 17 MB more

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
	var announcements sync.WaitGroup
	defer announcements.Wait()
	r.tracker.Deliver = func(n *track.News, _ *journal.Journal) { announcements.Go(n.Tell) }
	defer r.store.Close()
	cancels, err := proc.Listen(h.Home.CancelPipe(h.Owner))
	if err != nil {
		return err
	}
	go func() {
		// A request that came before the pipe was there has left its flag.
		if j, err := r.store.Job(h.JobID); err == nil && j.CancelRequested || cancels.Wait() {
			stop(errCancelled)
		}
	}()

	r.background.Go(h.Home.KeepReserve)
	r.logs.Round(r.round)
	ended := r.live(ctx)
	if ended != nil && ctx.Err() != nil && !errors.Is(ended, errUnsaved) {
		ended = context.Cause(ctx)
	}
	stop(nil)
	r.background.Wait()
	r.closeChecker()
	release := r.beginRelease()
	if ended == nil { // before the review is final, when nobody would do it for a supervisor that died
		ended = r.tracker.ApplyReview(context.Background(), r.spec, r.round)
	}
	result, err := r.finish(ended)
	r.guard.Release()
	r.waiter.Leave()
	if err == nil {
		err = r.tracker.PassOn(context.Background(), r.job.ID)
	}
	cancels.Close()
	alive.Release()

	// Nobody waits for the rest.
	defer release()
	if result != nil {
		r.tracker.Announce(r.job, result, r.logs)
	}
	return errors.Join(err, fsutil.RemoveAll(h.Home.Scratch(h.Owner)))
}

func load(h handover, turn *proc.Lock) (*runner, error) {
	db, err := store.Create(h.Home)
	if err != nil {
		return nil, err
	}
	r := &runner{record: record{store: db}, handover: h, stopRefresh: func() {}}
	r.tracker = &track.Tracker{Store: db, Home: h.Home, Config: func() (*config.Config, error) { return h.Config, nil }}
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
	r.clock = timing.Start(r.round.QueuedAt)
	r.waiter = &queue.Waiter{
		Store: db, Job: *r.job, Turn: turn,
		Slots: h.Config.MaxConcurrent, Timeout: h.Config.QueueTimeout, QuotaWait: h.Config.QuotaWait,
	}
	r.openWorkspace()
	r.logs, err = journal.Open(h.Home.Job(h.JobID))
	return r, err
}

// finish records how the job's life ended.
func (r *runner) finish(ended error) (*reply.Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.round.State, r.round.Failure = ending(r.job, ended, r.Config.QueueTimeout)
	r.round.Timing = r.clock.Timing()
	rounds := r.history()
	result, err := r.tracker.Finish(r.job, r.spec, rounds, r.logs)
	if r.round = rounds.current(); err != nil {
		return nil, err
	}
	return result, nil
}

// ending returns the final state and the failure of a job whose life ended with this error.
func ending(j *job.Job, ended error, queueTimeout time.Duration) (job.State, *job.Failure) {
	retry := "sub-agy retry " + j.ID
	failure, explained := errors.AsType[*job.Failure](ended)
	refusal, hinted := errors.AsType[*job.Error](ended)
	switch {
	case ended == nil:
		return job.Done, nil
	case errors.Is(ended, errCancelled):
		return job.Cancelled, nil
	case errors.Is(ended, errTerminated):
		return job.Interrupted, track.Interruption(j, ended.Error())
	case errors.Is(ended, queue.ErrTimeout):
		return job.Errored, &job.Failure{
			Reason: job.QueueTimeout, Message: fmt.Sprintf("no slot came free within %s", queueTimeout),
			Hint: "Raise queue_timeout or max_concurrent in your config, then: " + retry,
		}
	case explained:
		return job.Errored, failure
	case hinted && refusal.Hint != "":
		return job.Errored, &job.Failure{Reason: job.Crashed, Message: refusal.Message, Hint: refusal.Hint + " Then: " + retry}
	}
	return job.Errored, &job.Failure{Reason: job.Crashed, Message: ended.Error(), Hint: "Mend that, then: " + retry}
}
