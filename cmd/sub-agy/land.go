package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/supervisor"
)

func landCommand() *cli.Command {
	return &cli.Command{
		Name: "land", Category: finishing, ArgsUsage: "[ID...]",
		Usage: "Put jobs on your branch, one commit each, once they pass together",
		Description: "With no id it takes every job that passed or was accepted. It lands all of them, or nothing and exits 1. It pushes nothing.\n" +
			examples("sub-agy land", "sub-agy land --branch feature/login", "sub-agy land k3x9 --dry-run"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "branch", Usage: "make a new branch with this `NAME`, and leave your checkout alone", OnlyOnce: true},
			&cli.BoolFlag{Name: "dry-run", Usage: "run the checks, and move nothing"},
		},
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
			landing, err := c.jobs.Land(ctx, p, jobs, supervisor.Landing{Branch: c.String("branch"), DryRun: c.Bool("dry-run")}, c.view.CheckProgress())
			if err != nil {
				return err
			}
			if err := c.view.Landing(landing); err != nil || landing.OK {
				return err
			}
			return exitStatus(job.ExitFailure)
		}),
	}
}
