package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor"
)

// frameTime is how often the live table is drawn, for its clocks to run.
const frameTime = 500 * time.Millisecond

func watchCommand() *cli.Command {
	return &cli.Command{
		Name: "watch", Category: following, ArgsUsage: "[ID...]",
		Usage:       "Wait for jobs to end; with no id, for all that are active or unread",
		Description: examples("sub-agy watch", "sub-agy watch k3x9 --strict && echo good", "sub-agy watch --any"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "any", Usage: "return when the first ends"},
			&cli.BoolFlag{Name: "strict", Usage: "exit 1 unless each passed, was accepted, or lacks only checks or proof"},
			&cli.StringFlag{Name: "timeout", Usage: "exit 124 after `DURATION`; 0 is none", Value: "60m"},
			&cli.FloatFlag{Name: "interval", Hidden: true}, // nothing polls
		},
		ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error {
			timeout, err := c.duration("timeout")
			if err != nil {
				return err
			}
			jobs, err := c.named(ctx)
			if c.NArg() == 0 {
				jobs, err = c.jobs.Jobs(ctx, c.dir(), supervisor.Query{Unread: true})
			}
			if err != nil {
				return err
			}
			how := watching{any: c.Bool("any"), strict: c.Bool("strict"), timeout: *timeout}
			if c.NArg() == 0 { // those that have ended are shown, but are not what --any waits for
				how.endedBefore = countEnded(jobs)
			}
			return c.watch(ctx, jobs, how)
		}),
	}
}

type watching struct {
	any, strict bool
	timeout     time.Duration
	endedBefore int
}

func countEnded(jobs []*job.Job) (n int) {
	for _, j := range jobs {
		if !j.State.Active() {
			n++
		}
	}
	return n
}

func (c *call) watch(ctx context.Context, jobs []*job.Job, how watching) error {
	timedOut, err := c.await(ctx, jobs, how)
	if err != nil {
		return err
	}
	watched, allGood := make([]reply.Watched, len(jobs)), true
	for i, j := range jobs {
		logs := c.jobs.Logs(j.ID)
		watched[i] = reply.Watched{Job: j, ResultPath: logs.Result, EventsPath: logs.Events}
		if j.State.Active() {
			continue
		}
		allGood = allGood && j.Trust() >= job.Succeeded
		if rounds, err := c.jobs.Rounds(j); err == nil { // a purged or damaged job has none to show
			watched[i].Round = &rounds[len(rounds)-1]
		}
	}
	switch err := c.view.Watched(watched); {
	case err != nil:
		return err
	case timedOut:
		return exitStatus(job.ExitTimeout)
	case how.strict && !allGood:
		return exitStatus(job.ExitFailure)
	}
	return nil
}

// await waits for jobs to end, with a live table on a terminal, and leaves them up to date.
func (c *call) await(ctx context.Context, jobs []*job.Job, how watching) (timedOut bool, err error) {
	limited := ctx
	if how.timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, how.timeout)
		defer cancel()
	}
	shown, ended := slices.Clone(jobs), make(chan error, 1)
	go func() {
		ended <- c.jobs.Await(limited, jobs, func() bool {
			return how.any && countEnded(jobs) > how.endedBefore
		})
	}()

	var frames <-chan time.Time
	board := c.view.Board()
	defer board.Close()
	if c.view.IsLive() {
		ticker := time.NewTicker(frameTime)
		defer ticker.Stop()
		frames = ticker.C
		board.Draw(shown)
	}
	for {
		select {
		case <-frames:
			_ = c.refresh(ctx, shown) // Await reports a store that fails
			board.Draw(shown)
		case err := <-ended:
			if timedOut = errors.Is(err, context.DeadlineExceeded); err != nil && !timedOut {
				return false, err
			}
			return timedOut, c.refresh(ctx, jobs)
		}
	}
}

func (c *call) refresh(ctx context.Context, jobs []*job.Job) error {
	for i, j := range jobs {
		if j.State.Active() {
			fresh, err := c.jobs.Refresh(ctx, j)
			if err != nil {
				return err
			}
			jobs[i] = fresh
		}
	}
	return nil
}
