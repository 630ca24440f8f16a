package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/supervisor"
)

func stateFlag() cli.Flag {
	return &cli.StringFlag{Name: "state", Usage: "only jobs in this `STATE`: queued, running, done, error, cancelled or interrupted"}
}

func listCommand() *cli.Command {
	return &cli.Command{
		Name: "list", Category: following,
		Usage:       "List every job of the project",
		Description: examples("sub-agy list", "sub-agy list --state done"),
		Flags:       []cli.Flag{stateFlag()},
		Action: act(func(ctx context.Context, c *call) error {
			jobs, err := c.listed(ctx)
			if err != nil {
				return err
			}
			c.jobs.MarkLanded(ctx, jobs)
			return c.view.List(jobs)
		}),
	}
}

// listed returns the project's jobs, or those in --state.
func (c *call) listed(ctx context.Context) ([]*job.Job, error) {
	state := job.State(c.String("state"))
	if c.IsSet("state") && !slices.Contains(job.States, state) {
		return nil, job.Errorf(job.ExitUsage, "unknown state %q", state).Hintf("Use one of: queued, running, done, error, cancelled, interrupted.")
	}
	return c.jobs.Jobs(ctx, c.dir(), supervisor.Query{State: state})
}
