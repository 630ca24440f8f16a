package main

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Category: finishing, ArgsUsage: "[REF | ID]",
		Usage: "Judge your own changes, a branch or a job, with no agent",
		Description: "It waits, prints a result, and exits as watch --strict does: 0 for a pass, and for work that only lacks proof or checks.\n" +
			examples("sub-agy verify", `sub-agy verify feature --check "go test ./..."`, "sub-agy verify k3x9"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "judge what has changed since `REF`", DefaultText: "your branch, or the main one"},
			&cli.StringFlag{Name: "plan", Usage: "take the scope and checks from the plan in `FILE`", TakesFile: true},
			&cli.StringSliceFlag{Name: "check", Usage: "a further `COMMAND` that must exit 0"},
			proofFlag(),
		},
		ShellComplete: completeJobs,
		Action:        act(verify),
	}
}

func verify(ctx context.Context, c *call) error {
	req, err := c.request(job.KindVerify, job.OfCommit)
	if err != nil {
		return err
	}
	if c.NArg() > 1 || c.NArg() == 1 && c.Args().First() == "" {
		return usage(c.Command, "verify takes one branch or job")
	}
	req.Foreground, req.Thread = true, ""
	waiting, stop := untilInterrupted(ctx)
	defer stop()
	receipts, err := c.startVerify(ctx, req)
	if err != nil {
		return err
	}
	jobs, err := c.queuedJobs(ctx, receipts)
	if err != nil {
		return err
	}
	if c.view.IsLive() {
		_, _ = c.await(waiting, jobs, watching{}) // Attend reports what went wrong
	}
	result, err := c.jobs.Attend(waiting, receipts[0].JobID)
	if err != nil {
		return err
	}
	if err := c.view.Result(result); err != nil || result.Trust >= job.Succeeded {
		return err
	}
	return exitStatus(job.ExitFailure)
}

// startVerify has a job judged again, or makes one of the commits that the arguments name.
func (c *call) startVerify(ctx context.Context, req supervisor.Request) ([]reply.Receipt, error) {
	p, err := c.project(ctx)
	if err != nil {
		return nil, err
	}
	name := c.Args().First()
	if _, branch, _ := p.Resolve(ctx, name); name != "" && (branch == "" || strings.HasPrefix(name, job.BranchPrefix)) {
		if j, err := c.jobs.Find(ctx, c.dir(), name); err == nil {
			if slices.ContainsFunc(c.Flags, func(flag cli.Flag) bool { return flag.IsSet() }) {
				return nil, job.Errorf(job.ExitUsage, "job %s is judged by its own plan", j.ID).Hintf("Change that with: sub-agy amend %s", j.ID)
			}
			return c.jobs.Continue(ctx, []*job.Job{j}, supervisor.Followup{Cause: job.CauseVerify, Caller: req.Caller})
		} else if job.IsID(name) {
			return nil, err
		}
	}
	if req.Commits, err = supervisor.FindCommits(ctx, p, name, c.String("base")); err != nil {
		return nil, err
	}
	source := supervisor.Source{Plan: job.Plan{Title: req.Commits.Title}}
	if c.IsSet("plan") {
		if source, err = c.readPlan(c.String("plan")); err != nil {
			return nil, err
		}
		source.Plan.After, source.Plan.DependsOn = nil, nil // the base says what it builds on
	}
	req.Plans = []supervisor.Source{source}
	prepared, err := c.jobs.Prepare(ctx, p, req)
	if err != nil {
		return nil, err
	}
	return prepared.Dispatch(ctx)
}
