package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor"
)

func followupFlags() []cli.Flag {
	return append(tuningFlags("the job's"), &cli.BoolFlag{Name: "wait", Usage: "wait, as watch --strict does"})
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
			return c.followUp(ctx, c.job, job.CauseFeedback, message)
		}),
	}
}

func retryCommand() *cli.Command {
	return &cli.Command{
		Name: "retry", Category: starting, ArgsUsage: "ID",
		Usage:       "Go on with a job that failed, was cancelled or was interrupted",
		Description: examples("sub-agy retry k3x9", "sub-agy retry k3x9 --timeout 1h"),
		Flags:       followupFlags(), ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error { return c.followUp(ctx, c.onlyJob, job.CauseFeedback, "") }),
	}
}

func syncCommand() *cli.Command {
	return &cli.Command{
		Name: "sync", Category: starting, ArgsUsage: "ID",
		Usage:       "Merge your branch's tip into a job, and check it again",
		Description: examples("sub-agy sync k3x9 --wait"),
		Flags:       followupFlags(), ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error { return c.followUp(ctx, c.onlyJob, job.CauseSync, "") }),
	}
}

func (c *call) followUp(ctx context.Context, find func(context.Context) (*job.Job, error), cause job.Cause, message string) error {
	req, err := c.request("", "")
	if err != nil {
		return err
	}
	j, err := find(ctx)
	if err != nil {
		return err
	}
	receipt, err := c.jobs.Continue(ctx, j, followup(req, cause, message))
	if err != nil {
		return err
	}
	return c.queued(ctx, []reply.Receipt{receipt}, false)
}

func followup(req supervisor.Request, cause job.Cause, message string) supervisor.Followup {
	return supervisor.Followup{Cause: cause, Message: message, Caller: req.Caller, Model: req.Model, Effort: req.Effort, Timeout: req.Timeout}
}
