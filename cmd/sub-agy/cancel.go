package main

import (
	"context"

	"github.com/urfave/cli/v3"
)

func cancelCommand() *cli.Command {
	return &cli.Command{
		Name: "cancel", Category: following, ArgsUsage: "ID",
		Usage:         "Stop a job, keeping its work so far on its branch",
		Description:   examples("sub-agy cancel k3x9"),
		ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error {
			j, err := c.onlyJob(ctx)
			if err != nil {
				return err
			}
			if j, err = c.jobs.Cancel(ctx, j); err != nil {
				return err
			}
			return c.view.Cancelled(j)
		}),
	}
}
