package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/worktree"
)

func pendingCommand() *cli.Command {
	return &cli.Command{
		Name: "pending", Category: following,
		Usage:       "List finished jobs whose result nobody has read",
		Description: examples("sub-agy pending", "sub-agy pending --under ~/src"),
		Flags:       []cli.Flag{&cli.StringFlag{Name: "under", Usage: "look in every project in or below `DIR`", TakesFile: true}},
		Action: act(func(ctx context.Context, c *call) error {
			jobs, err := pending(ctx, c)
			if err != nil {
				return err
			}
			return c.view.Pending(jobs, c.IsSet("under"))
		}),
	}
}

func pending(ctx context.Context, c *call) ([]*job.Job, error) {
	finished := func(j *job.Job) bool { return !j.State.Active() && !j.Harvested }
	if !c.IsSet("under") {
		return c.query(ctx, c.jobs.Store.Unharvested, finished)
	}
	if err := c.exclusive("under", "cwd"); err != nil {
		return nil, err
	}
	dir, err := worktree.RealDir(c.String("under"))
	if err != nil {
		return nil, usage(c.Command, "there is no folder %s", c.String("under"))
	}
	jobs, err := c.jobs.Store.UnharvestedUnder(dir)
	if err != nil {
		return nil, err
	}
	return c.jobs.Settle(ctx, jobs, finished)
}
