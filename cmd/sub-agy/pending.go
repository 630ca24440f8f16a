package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/supervisor"
	"subagy/worktree"
)

func pendingCommand() *cli.Command {
	return &cli.Command{
		Name: "pending", Category: following,
		Usage:       "List finished jobs whose result nobody has read",
		Description: examples("sub-agy pending", "sub-agy pending --under ~/src"),
		Flags:       []cli.Flag{&cli.StringFlag{Name: "under", Usage: "look in every project in or below `DIR`", TakesFile: true}},
		Action: act(func(ctx context.Context, c *call) error {
			jobs, err := unread(ctx, c)
			if err != nil {
				return err
			}
			jobs = slices.DeleteFunc(jobs, func(j *job.Job) bool { return j.State.Active() || j.Harvested })
			return c.view.Pending(jobs, c.IsSet("under"))
		}),
	}
}

func unread(ctx context.Context, c *call) ([]*job.Job, error) {
	if !c.IsSet("under") {
		return c.jobs.Jobs(ctx, c.dir(), supervisor.Query{Unread: true})
	}
	if err := c.exclusive("under", "cwd"); err != nil {
		return nil, err
	}
	dir, err := worktree.RealDir(c.String("under"))
	if err != nil {
		return nil, usage(c.Command, "there is no folder %s", c.String("under"))
	}
	return c.jobs.UnreadUnder(ctx, dir)
}
