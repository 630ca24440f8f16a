package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"subagy/internal/doctor"
	"subagy/internal/job"
)

func quotaCommand() *cli.Command {
	return &cli.Command{
		Name: "quota", Category: upkeep,
		Usage:       "Show how much of agy's quota is left, at no cost",
		Description: examples("sub-agy quota", "sub-agy quota --oneline"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "oneline", Usage: "print one line of text"}},
		Action: action(func(ctx context.Context, c *call) error {
			quota, err := doctor.Quota(ctx, c.jobs)
			switch {
			case err != nil:
				c.view.QuotaError(err)
				return exitStatus(job.ExitCode(err))
			case c.Bool("oneline") && !c.view.IsJSON():
				return c.view.QuotaLine(quota)
			}
			return c.view.Quota(quota)
		}, func(cmd *cli.Command) bool { return cmd.Bool("oneline") }),
	}
}
