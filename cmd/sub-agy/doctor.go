package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"subagy/internal/doctor"
	"subagy/internal/job"
	"subagy/supervisor"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Aliases: []string{"setup"}, Category: upkeep,
		Usage:       "Check the agents, git, the sandbox and your config",
		Description: examples("sub-agy doctor", "sub-agy setup --enable-review-gate"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "enable-review-gate", Usage: "review uncommitted changes here whenever a planner stops"},
			&cli.BoolFlag{Name: "strict", Usage: "with that, block the stop when the reviewer fails too"},
			&cli.BoolFlag{Name: "disable-review-gate", Usage: "turn that off"},
		},
		Action: act(func(ctx context.Context, c *call) error {
			if err := setGate(ctx, c); err != nil {
				return err
			}
			report := doctor.Examine(ctx, c.jobs, c.dir())
			report.Version = version()
			if err := c.view.Doctor(report); err != nil || report.OK {
				return err
			}
			return exitStatus(job.ExitFailure)
		}),
	}
}

func setGate(ctx context.Context, c *call) error {
	enable, disable := c.Bool("enable-review-gate"), c.Bool("disable-review-gate")
	if c.Bool("strict") && !enable {
		return usage(c.Command, "--strict needs --enable-review-gate")
	}
	if enable == disable {
		return c.exclusive("enable-review-gate", "disable-review-gate")
	}
	p, err := c.project(ctx)
	if err != nil {
		return err
	}
	if p.Plain {
		return job.Errorf(job.ExitNoRepository, "the review gate belongs to a repository, and %s is not in one", p.Dir).Hintf("Run this in a checkout.")
	}
	if disable {
		return c.jobs.SetGate(p, nil)
	}
	return c.jobs.SetGate(p, &supervisor.Gate{Strict: c.Bool("strict")})
}
