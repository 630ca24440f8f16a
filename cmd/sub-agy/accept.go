package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
)

func acceptCommand() *cli.Command {
	return &cli.Command{
		Name: "accept", Category: finishing, ArgsUsage: "ID [REASON]",
		Usage: "Give your word that a job's commit will do, whatever its verdict",
		Description: "The verdict stays, but the job may land, and those built on it are no longer in doubt. A new commit voids it.\n" +
			examples(`sub-agy accept k3x9 "the test was meant to change"`),
		ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error {
			j, err := c.job(ctx)
			if err != nil {
				return err
			}
			reason := c.Args().Tail()
			if len(reason) > 0 && len(reason[0]) >= len("k3x9") {
				if _, err := c.jobs.Find(ctx, c.dir(), reason[0]); err == nil {
					return usage(c.Command, "accept takes one job at a time, and %s is another", reason[0])
				}
			}
			accepted, err := c.jobs.Accept(ctx, j, job.Clip(strings.Join(reason, " "), 2000), c.caller())
			if err != nil {
				return err
			}
			return c.view.Accepted(accepted)
		}),
	}
}
