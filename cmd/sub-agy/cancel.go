package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"subagy/supervisor"
)

func cancelCommand() *cli.Command {
	return &cli.Command{
		Name: "cancel", Category: following, ArgsUsage: "(ID... | --all)",
		Usage:         "Stop jobs, keeping their work so far on their branches",
		Description:   examples("sub-agy cancel k3x9", "sub-agy cancel --all"),
		Flags:         []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "stop every active job of the project"}},
		ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error {
			if c.Bool("all") == (c.NArg() > 0) {
				return usage(c.Command, "cancel needs either job ids or --all")
			}
			jobs, err := c.named(ctx)
			if c.Bool("all") {
				jobs, err = c.jobs.Jobs(ctx, c.dir(), supervisor.Query{Active: true})
			}
			if err == nil {
				jobs, err = c.jobs.Cancel(ctx, jobs...)
			}
			if err != nil {
				return err
			}
			if c.NArg() == 1 {
				return c.view.Cancelled(jobs[0])
			}
			return c.view.AllCancelled(jobs)
		}),
	}
}
