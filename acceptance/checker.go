package acceptance

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"subagy/acceptance/checktree"
	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/internal/store"
)

// Checker judges the commits of one job, or of one command.
type Checker struct {
	life    context.Context
	end     context.CancelFunc
	project *environment.Project
	store   *store.Store
	memory  memory

	stopBase context.CancelFunc
	warming  sync.WaitGroup
}

// NewChecker returns a Checker, which must be closed. ctx bounds what it does in the background.
func NewChecker(ctx context.Context, project *environment.Project, db *store.Store) *Checker {
	k := &Checker{project: project, store: db, memory: newMemory(project.State, project.Key), stopBase: func() {}}
	k.life, k.end = context.WithCancel(ctx)
	return k
}

// Close returns once nothing of the Checker's is running.
func (k *Checker) Close() {
	k.end()
	k.warming.Wait()
}

// headStart is how long an agent has worked before the checks start on the
// base. One that exits sooner would only have to wait for them to be stopped.
const headStart = 250 * time.Millisecond

// StartBase starts what needs only the base, and returns at once. It is called while
// the agent works, so c has no Head and nothing that follows from one. It gives
// way to every verdict, and whatever goes wrong in it comes up again in Judge.
func (k *Checker) StartBase(c Case) {
	commands := Commands(c.Spec, c.Prefix)
	if len(commands) == 0 {
		return
	}
	k.stopBase()
	ctx, stop := context.WithCancel(k.life)
	k.stopBase = stop
	due := time.After(headStart)
	k.warming.Go(func() {
		base := baseOf(c.Base, c.BaseTrusted)
		// Setting up is of use to the verdict too, so only Close cuts it short.
		err := k.idle(ctx, c, func(t *trials) error { _, err := t.show(k.life, base); return err })
		select {
		case <-due:
		case <-ctx.Done():
		}
		for again := err == nil || errors.Is(err, checktree.ErrGaveWay); again && ctx.Err() == nil; again = errors.Is(err, checktree.ErrGaveWay) {
			err = k.idle(ctx, c, func(t *trials) error {
				known := k.recall(c.Base, commands, false)
				// What was missing may have been installed since.
				if len(known) == len(commands) && !slices.ContainsFunc(known, func(run baseRun) bool { return run.Fault.Kind == environment.Missing }) {
					return nil
				}
				_, err := k.runBase(ctx, t, base, commands)
				return err
			})
		}
	})
}

// idle calls use in a turn that no verdict is waiting for.
func (k *Checker) idle(ctx context.Context, c Case, use func(*trials) error) error {
	turn, err := checktree.New(k.project, c.Sparse).AcquireIdle(ctx)
	if err != nil {
		return err
	}
	defer turn.Release()
	t, err := k.newTrials(turn, c.Logs, nil, func(string) {})
	if err != nil {
		return err
	}
	t.logs += "/early"
	return use(t)
}

// crowded reports whether another job of the project is running, whose agent may be running its tests.
func (k *Checker) crowded() bool {
	active, _ := k.store.Active(k.project.Key) // not knowing excuses nothing
	return slices.ContainsFunc(active, func(j *job.Job) bool { return j.ID != k.project.Job && j.State == job.Running })
}
