package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/supervisor"
)

func followupFlags() []cli.Flag {
	return append(tuningFlags("the job's"), waitFlag())
}

func feedbackCommand() *cli.Command {
	return &cli.Command{
		Name: "feedback", Category: starting, ArgsUsage: "ID (MESSAGE | @FILE | -)",
		Usage:       "Send a finished job another round, in the same conversation",
		Description: examples(`sub-agy feedback k3x9 "Handle the empty list too"`, "sub-agy feedback k3x9 @notes.md"),
		Flags:       followupFlags(), ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) (err error) {
			message := strings.Join(c.Args().Tail(), " ")
			if file, ok := c.fileArgument(c.Args().Tail()); ok {
				if message, err = c.readFile(file); err != nil {
					return err
				}
			}
			if strings.TrimSpace(message) == "" {
				return job.Errorf(job.ExitUsage, "feedback needs a job's id and a message").Hintf("To go on with nothing to add: sub-agy retry ID")
			}
			j, err := c.job(ctx)
			if err != nil {
				return err
			}
			return c.followUp(ctx, []*job.Job{j}, supervisor.Followup{Cause: job.CauseFeedback, Message: message})
		}),
	}
}

func retryCommand() *cli.Command {
	return &cli.Command{
		Name: "retry", Category: starting, ArgsUsage: "ID...",
		Usage:       "Go on with jobs that failed, were cancelled or were interrupted",
		Description: examples("sub-agy retry k3x9", "sub-agy retry k3x9 --timeout 1h"),
		Flags:       followupFlags(), ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error {
			jobs, err := c.someJobs(ctx)
			if err != nil {
				return err
			}
			return c.followUp(ctx, jobs, supervisor.Followup{Cause: job.CauseFeedback})
		}),
	}
}

func syncCommand() *cli.Command {
	return &cli.Command{
		Name: "sync", Category: starting, ArgsUsage: "ID...",
		Usage:         "Merge your branch's tip into jobs, and check them again",
		Description:   examples("sub-agy sync k3x9 --wait", "sub-agy sync k3x9 --onto release"),
		Flags:         append(followupFlags(), &cli.StringFlag{Name: "onto", Usage: "follow `BRANCH` from now on, not the one that the job started from"}),
		ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error {
			jobs, err := c.someJobs(ctx)
			if err != nil {
				return err
			}
			f := supervisor.Followup{Cause: job.CauseSync}
			if c.IsSet("onto") {
				p, err := c.project(ctx)
				if err != nil {
					return err
				}
				if _, f.Onto, _ = p.Resolve(ctx, c.String("onto")); f.Onto == "" { // whatever git's trouble, it found none
					return job.Errorf(job.ExitUsage, "there is no branch named %s", c.String("onto")).Hintf("See: git branch --all")
				}
			}
			return c.followUp(ctx, jobs, f)
		}),
	}
}

func (c *call) followUp(ctx context.Context, jobs []*job.Job, f supervisor.Followup) error {
	req, err := c.request("", "")
	if err != nil {
		return err
	}
	receipts, err := c.jobs.Continue(ctx, jobs, tuned(f, req))
	if err != nil {
		return err
	}
	return c.queued(ctx, receipts, len(jobs) > 1)
}

// tuned gives a follow-up the caller and the flags of a request.
func tuned(f supervisor.Followup, req supervisor.Request) supervisor.Followup {
	f.Caller, f.Model, f.Effort, f.Timeout = req.Caller, req.Model, req.Effort, req.Timeout
	return f
}
