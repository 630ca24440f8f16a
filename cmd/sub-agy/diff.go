package main

import (
	"context"
	"errors"
	"strings"

	"subagy/supervisor"

	"github.com/urfave/cli/v3"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", Category: finishing, ArgsUsage: "[ID]",
		Usage:         "Show a job's changes since its base",
		Description:   examples("sub-agy diff k3x9", "sub-agy diff k3x9 --stat", "sub-agy diff k3x9 --round 2 --only"),
		Flags:         []cli.Flag{&cli.BoolFlag{Name: "stat", Usage: "list the files instead"}, roundFlag(), &cli.BoolFlag{Name: "only", Usage: "show what that one round changed"}},
		ShellComplete: completeJobs,
		Action: actText(func(ctx context.Context, c *call) error {
			j, err := c.jobOrLatest(ctx)
			if err != nil {
				return err
			}
			options := supervisor.DiffOptions{Round: c.Int("round"), Only: c.Bool("only"), Stat: c.Bool("stat")}
			if !c.view.IsJSON() {
				patch := c.view.Patch()
				return errors.Join(c.jobs.Diff(ctx, patch, j, options), patch.Close())
			}
			var patch strings.Builder
			if err := c.jobs.Diff(ctx, &patch, j, options); err != nil {
				return err
			}
			return c.view.JSON(struct {
				JobID string `json:"job_id"`
				Diff  string `json:"diff"`
			}{j.ID, patch.String()})
		}),
	}
}
