package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/supervisor"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", Category: following, ArgsUsage: "[ID]",
		Usage:       "Show a job, or the project's active and unharvested jobs",
		Description: examples("sub-agy status", "sub-agy status k3x9", "sub-agy status --all --state error"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "show every job of the project"},
			stateFlag(),
			&cli.BoolFlag{Name: "wait", Usage: "wait until they have ended"},
			&cli.StringFlag{Name: "timeout", Usage: "with --wait, give up after `DURATION`", Value: "60m"},
		},
		ShellComplete: completeJobs,
		Action:        act(status),
	}
}

func status(ctx context.Context, c *call) (err error) {
	var jobs []*job.Job
	one := c.NArg() > 0 && !c.Bool("all")
	switch {
	case one:
		jobs = make([]*job.Job, 1)
		jobs[0], err = c.onlyJob(ctx)
	case c.Bool("all") || c.IsSet("state"):
		jobs, err = c.listed(ctx)
	default:
		jobs, err = c.jobs.Jobs(ctx, c.dir(), supervisor.Query{Unread: true})
	}
	if err != nil {
		return err
	}

	timedOut := false
	if c.Bool("wait") {
		timeout, err := c.duration("timeout")
		if err != nil {
			return err
		}
		if timedOut, err = c.await(ctx, jobs, watching{timeout: *timeout}); err != nil {
			return err
		}
	}
	if one {
		err = c.view.Status(jobs[0])
	} else {
		if err = c.view.Statuses(jobs); !c.view.IsJSON() {
			c.view.Space(c.jobs.Space())
		}
	}
	if err == nil && timedOut {
		return exitStatus(job.ExitTimeout)
	}
	return err
}
