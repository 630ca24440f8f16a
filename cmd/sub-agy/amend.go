package main

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/reply"
	"subagy/supervisor"
)

func amendCommand() *cli.Command {
	return &cli.Command{
		Name: "amend", Category: starting, ArgsUsage: "ID",
		Usage: "Change a job's plan, scope or checks",
		Description: "It also reads .subagy.toml again. A finished job is judged again, and its agent is called only if the task, acceptance or constraints changed.\n" +
			examples("sub-agy amend k3x9 --scope src --scope index.js", `sub-agy amend k3x9 --check "npm test"`, "sub-agy amend k3x9 --plan plan.md"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "plan", Usage: "take the whole plan from `FILE`, or stdin for -", TakesFile: true},
			&cli.StringSliceFlag{Name: "scope", Usage: "a `PATTERN` of the new scope"},
			&cli.StringSliceFlag{Name: "check", Usage: "a `COMMAND` of the plan's new checks"},
			&cli.StringSliceFlag{Name: "changes-tests", Usage: "a `PATTERN` for the old tests that it may rewrite"},
			proofFlag(), waitFlag(), sessionFlag(),
		},
		ShellComplete: completeJobs,
		Action:        act(amend),
	}
}

func amend(ctx context.Context, c *call) error {
	req, err := c.request("", "")
	if err != nil {
		return err
	}
	a := supervisor.Amendment{Scope: c.StringSlice("scope"), Checks: req.Checks, ChangesTests: c.StringSlice("changes-tests"), Proof: req.Proof, Caller: req.Caller}
	if slices.ContainsFunc(slices.Concat(a.Scope, a.ChangesTests), func(pattern string) bool { return strings.TrimSpace(pattern) == "" }) {
		return usage(c.Command, "a pattern is empty")
	}
	if c.IsSet("plan") {
		source, err := c.readPlan(c.String("plan"))
		if err != nil {
			return err
		}
		a.Plan = &source.Plan
	}
	j, err := c.onlyJob(ctx)
	if err != nil {
		return err
	}
	receipt, err := c.jobs.Amend(ctx, j, a)
	if err != nil {
		return err
	}
	return c.queued(ctx, []reply.Receipt{receipt}, false)
}
