package main

import (
	"context"

	"subagy/acceptance"
	"subagy/internal/job"

	"github.com/urfave/cli/v3"
)

func forecastCommand() *cli.Command {
	return &cli.Command{
		Name: "forecast", Category: finishing, ArgsUsage: "[ID...]",
		Usage:         "Trial-merge finished jobs, and give an order to merge them in",
		Description:   examples("sub-agy forecast", "sub-agy forecast --check"),
		Flags:         []cli.Flag{&cli.BoolFlag{Name: "check", Usage: "also run their checks on all of them together, and exit 1 if that fails"}},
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
			var progress acceptance.Progress
			if c.Bool("check") {
				progress = c.view.CheckProgress()
			}
			forecast, err := c.jobs.Forecast(ctx, p, jobs, progress)
			if err != nil {
				return err
			}
			if err := c.view.Forecast(forecast); err != nil || forecast.Combined == nil || forecast.Combined.Verdict != job.Fail {
				return err
			}
			return exitStatus(job.ExitFailure)
		}),
	}
}
