package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor"
)

func rescueCommand() *cli.Command {
	return &cli.Command{
		Name: "rescue", Aliases: []string{"task"}, Category: opinions, ArgsUsage: "(TEXT | -)",
		Usage: "Have the agent diagnose a stuck task or, with --write, fix it on a branch",
		Description: examples(
			`sub-agy rescue "Why does the upload test hang?"`,
			`sub-agy rescue --resume-last --write "Apply that fix" --check "go test ./..."`,
		),
		Flags: opinionFlags("default_timeout",
			&cli.BoolFlag{Name: "write", Usage: "let it edit, on a branch that starts from your uncommitted state"},
			&cli.StringSliceFlag{Name: "check", Usage: "with --write, a `COMMAND` that must exit 0"},
			proofFlag(),
			&cli.StringFlag{Name: "resume", Usage: "go on with the conversation of the job with this `ID`"},
			&cli.BoolFlag{Name: "resume-last", Usage: "go on with this session's last rescue"},
			&cli.BoolFlag{Name: "fresh", Usage: "start a new conversation (the default)"},
		),
		Action: actText(rescue),
	}
}

func rescue(ctx context.Context, c *call) error {
	if err := c.exclusive("resume", "resume-last", "fresh"); err != nil {
		return err
	}
	req, err := c.opinion(job.KindRescue)
	if err != nil {
		return err
	}
	if c.Bool("write") {
		req.Mode, req.Dirty = job.InWorktree, true
	} else if len(req.Checks) > 0 || c.IsSet("proof") {
		return usage(c.Command, "--check and --proof need --write")
	}
	earlier, err := c.resumed(ctx, req.Session)
	switch {
	case err != nil:
		return err
	case earlier == nil:
	case req.Agent != "" && req.Agent != earlier.Agent:
		return usage(c.Command, "job %s is a conversation with %s, which %s cannot go on with", earlier.ID, earlier.Agent, req.Agent)
	case earlier.Mode != job.ReadOnly && !c.Bool("write"):
		return job.Errorf(job.ExitUsage, "job %s edits files, and a rescue does so only with --write", earlier.ID).Hintf("Add --write, or use --fresh.")
	case earlier.Mode != job.ReadOnly && (len(req.Checks) > 0 || c.IsSet("proof")):
		return job.Errorf(job.ExitUsage, "job %s keeps the checks that it started with", earlier.ID).Hintf("Change them with: sub-agy amend %s", earlier.ID)
	case earlier.Mode != job.ReadOnly || !c.Bool("write") && !earlier.Kind.Reviews():
		return c.rescueFurther(ctx, earlier, req)
	default: // a job of another sort, which takes up the conversation
		result, err := c.jobs.Result(ctx, earlier, 0)
		if err != nil {
			return err
		}
		req.Resume, req.Agent = earlier, earlier.Agent
		req.Plans[0].Plan.Context = "What you found earlier, about \"" + earlier.Title + "\":\n" + result.Response
	}
	_, err = c.consult(ctx, req)
	return err
}

func (c *call) resumed(ctx context.Context, session string) (*job.Job, error) {
	if c.IsSet("resume") {
		return c.jobs.Find(ctx, c.dir(), c.String("resume"))
	}
	if !c.Bool("resume-last") {
		return nil, nil
	}
	p, err := c.project(ctx)
	if err != nil {
		return nil, err
	}
	return c.jobs.LastRescue(ctx, p, session)
}

// rescueFurther makes the request another round of the earlier job.
func (c *call) rescueFurther(ctx context.Context, earlier *job.Job, req supervisor.Request) error {
	var logged int64
	if info, err := os.Stat(c.jobs.Logs(earlier.ID).Activity); err == nil {
		logged = info.Size()
	}
	_, err := c.attend(ctx, earlier.Kind, logged, func() ([]reply.Receipt, error) {
		return c.jobs.Continue(ctx, []*job.Job{earlier}, tuned(supervisor.Followup{Cause: job.CauseFeedback, Message: req.Plans[0].Plan.Body}, req))
	})
	return err
}
