package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Category: starting,
		Usage:       "Find the project's checks, try them, and write .subagy.toml",
		Description: "It calls no agent. If the file exists, it only tries what is in it.\n" + examples("sub-agy init"),
		Action: act(func(ctx context.Context, c *call) error {
			ctx, stop := untilInterrupted(ctx)
			defer stop()
			p, err := c.project(ctx)
			if err != nil {
				return err
			}
			found, err := c.jobs.Init(ctx, p, c.view.CheckProgress())
			if err != nil {
				return err
			}
			if err := c.view.Init(found); err != nil || found.OK {
				return err
			}
			return exitStatus(job.ExitFailure)
		}),
	}
}
