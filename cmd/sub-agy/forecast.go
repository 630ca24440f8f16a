package main

import (
	"context"

	"github.com/urfave/cli/v3"
)

func forecastCommand() *cli.Command {
	return &cli.Command{
		Name: "forecast", Category: finishing, ArgsUsage: "[ID...]",
		Usage:         "Trial-merge finished jobs, and give an order to merge them in",
		Description:   examples("sub-agy forecast", "sub-agy forecast --check"),
		Flags:         []cli.Flag{&cli.BoolFlag{Name: "check", Usage: "also run their checks on all of them together"}},
		ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error {
			ctx, stop := untilInterrupted(ctx)
			defer stop()
			p, err := c.project(ctx)
			if err != nil {
				return err
			}
			jobs, err := c.named(ctx)
			if err != nil {
				return err
			}
			forecast, err := c.jobs.Forecast(ctx, p, jobs, c.Bool("check"))
			if err != nil {
				return err
			}
			return c.view.Forecast(forecast)
		}),
	}
}
