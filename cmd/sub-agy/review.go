package main

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/acceptance/review"
	"subagy/internal/job"
)

func reviewCommand(kind job.Kind) *cli.Command {
	cmd := &cli.Command{
		Name: string(kind), Category: opinions, ArgsUsage: "[FOCUS]",
		Usage: "Have the agent review your changes, or a job's",
		Description: examples(
			"sub-agy "+string(kind), "sub-agy "+string(kind)+" --base main --fail-on high", "sub-agy "+string(kind)+" --job k3x9 --agent codex",
		),
		Flags: opinionFlags("20m",
			&cli.StringFlag{Name: "scope", Usage: "`WHAT` to review: " + strings.Join(review.Scopes, ", "), Value: review.Auto},
			&cli.StringFlag{Name: "base", Usage: "review the branch since it left `REF`"},
			&cli.StringFlag{Name: "job", Usage: "review the changes of the job with this `ID`"},
			&cli.StringFlag{Name: "fail-on", Usage: "exit 7 for a finding of this `SEVERITY` or worse"},
		),
		Action: actText(func(ctx context.Context, c *call) error { return runReview(ctx, c, kind) }),
	}
	if kind == job.KindAdversarial {
		cmd.Usage = "The same, but challenging the design and its assumptions"
	}
	return cmd
}

func runReview(ctx context.Context, c *call, kind job.Kind) error {
	failOn := c.String("fail-on")
	if c.IsSet("fail-on") && !slices.Contains(job.Severities, failOn) {
		return job.Errorf(job.ExitUsage, "unknown severity %q", failOn).Hintf("Use one of: %s.", strings.Join(job.Severities, ", "))
	}
	for _, pair := range [][]string{{"job", "base"}, {"job", "scope"}, {"fail-on", "background"}} {
		if err := c.exclusive(pair...); err != nil {
			return err
		}
	}
	// An id taken for the focus would have something else reviewed, and perhaps approved.
	if word := c.Args().First(); len(word) >= len("k3x9") {
		if _, err := c.jobs.Find(ctx, c.dir(), word); err == nil && !c.IsSet("job") {
			return job.Errorf(job.ExitUsage, "%s is a job, but an argument is what to focus on", word).Hintf("Use: sub-agy %s --job %s", kind, word)
		}
	}
	req, err := c.opinion(kind)
	if err != nil {
		return err
	}
	p, err := c.project(ctx)
	if err != nil {
		return err
	}
	if c.IsSet("job") {
		req.Review, err = c.jobs.ReviewTarget(ctx, p, c.String("job"))
	} else {
		req.Review, err = review.OfCheckout(ctx, *p, c.String("scope"), c.String("base"))
	}
	if err != nil {
		return err
	}
	for _, warning := range req.Review.Warnings {
		c.view.Notice(warning)
	}
	target := req.Review.Spec
	if target.Parts+len(target.Skipped) == 0 {
		return c.view.NothingToReview(target.Target)
	}

	asked := req.Review.Intent
	asked.Title, asked.Body = job.Clip("Review of "+target.Target, 80), req.Plans[0].Plan.Body
	req.Plans[0].Plan = asked
	result, err := c.consult(ctx, req)
	if err != nil || result == nil || failOn == "" {
		return err
	}
	if review.Reaches(result.Review, failOn) > 0 {
		return exitStatus(job.ExitFindings)
	}
	if unread := review.Unread(result.Review.Skipped); len(unread) > 0 {
		c.view.Notice("--fail-on cannot clear a review that left out: " + job.Few(unread))
		return exitStatus(job.ExitFailure)
	}
	return nil
}
