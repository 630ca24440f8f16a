package main

import (
	"context"

	"github.com/urfave/cli/v3"
)

func roundFlag() cli.Flag {
	return &cli.IntFlag{Name: "round", Usage: "as of round `N`", DefaultText: "the last"}
}

func resultCommand() *cli.Command {
	return &cli.Command{
		Name: "result", Category: finishing, ArgsUsage: "[ID]",
		Usage:         "Read a finished job's report, and mark it harvested",
		Description:   examples("sub-agy result", "sub-agy result k3x9 --round 1 --json"),
		Flags:         []cli.Flag{roundFlag(), &cli.BoolFlag{Name: "events", Usage: "add the path of the agent's event log"}},
		ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error {
			j, err := c.jobOrLatest(ctx)
			if err != nil {
				return err
			}
			result, err := c.jobs.Result(ctx, j, c.Int("round"))
			if err != nil {
				return err
			}
			if c.Bool("events") {
				result.EventsPath = c.jobs.Logs(j.ID).Events
			}
			if err := c.view.Result(result); err != nil || result.Round != j.Round || j.Harvested {
				return err
			}
			if err := c.jobs.Harvest(j); err != nil {
				c.view.Notice("The job is not marked as harvested: " + err.Error())
			}
			return nil
		}),
	}
}
