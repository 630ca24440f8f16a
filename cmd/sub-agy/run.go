package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/plan"
	"subagy/supervisor"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Aliases: []string{"execute"}, Category: starting, ArgsUsage: "[TEXT | @FILE]",
		Usage: "Start a job for each plan, in the background",
		Description: examples(
			"sub-agy run --plan plan.md",
			"sub-agy run --plan plans/*.md --wait",
			`sub-agy run "Fix the date picker" --check "npm test"`,
		),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "plan", Usage: "read a plan from `FILE`, or stdin for -", TakesFile: true},
			&cli.StringFlag{Name: "text", Usage: "the plan's `TEXT`, if there is no file"},
			&cli.StringSliceFlag{Name: "check", Usage: "a further `COMMAND` that must exit 0"},
			proofFlag(),
			&cli.StringSliceFlag{Name: "after", Usage: "build on the job with this `ID`"},
			&cli.StringFlag{Name: "base", Usage: "start from `REF` instead of HEAD"},
			&cli.BoolFlag{Name: "dirty", Usage: "start from your uncommitted edits too"},
			&cli.BoolFlag{Name: "no-worktree", Usage: "work in place, in your own folder"},
			&cli.IntFlag{Name: "max-repairs", Usage: "at most `N` automatic rounds after a fail", DefaultText: "max_repairs"},
			&cli.StringFlag{Name: "reviewer", Usage: "have this `AGENT`, as NAME or NAME:MODEL, judge the plan's criteria; or none"},
			&cli.StringSliceFlag{Name: "escalate", Usage: "an `AGENT` that takes over when repairs run out; or none"},
			&cli.IntFlag{Name: "best-of", Usage: "make `N` candidates, and keep the best", DefaultText: "1"},
			waitFlag(),
			&cli.BoolFlag{Name: "background", Hidden: true}, // the default, spelt as the other commands spell it
			&cli.BoolFlag{Name: "dry-run", Usage: "show how each plan is read, and start nothing"},
			&cli.BoolFlag{Name: "no-schema", Hidden: true},
		}, workerFlags("default_timeout")),
		Action: act(runPlans),
	}
}

func runPlans(ctx context.Context, c *call) error {
	req, err := c.request(job.KindRun, job.InWorktree)
	if err != nil {
		return err
	}
	req.After, req.Base, req.Dirty, req.NoSchema = c.StringSlice("after"), c.String("base"), c.Bool("dirty"), c.Bool("no-schema")
	if c.Bool("no-worktree") {
		req.Mode = job.InPlace
	}
	if c.IsSet("max-repairs") {
		if req.MaxRepairs = new(c.Int("max-repairs")); *req.MaxRepairs < 0 {
			return usage(c.Command, "--max-repairs cannot be negative")
		}
	}
	if req.BestOf = c.Int("best-of"); c.IsSet("best-of") && req.BestOf < 1 {
		return usage(c.Command, "--best-of must be at least 1")
	}
	if c.IsSet("reviewer") {
		req.Reviewer = new(c.String("reviewer"))
	}
	for _, names := range c.StringSlice("escalate") {
		req.Escalate = append(req.Escalate, strings.Split(names, ",")...)
	}
	if req.Plans, err = c.plans(); err != nil {
		return err
	}
	prepared, err := c.prepare(ctx, req)
	if err != nil {
		return err
	}
	many := len(req.Plans) > 1
	if c.Bool("dry-run") {
		return c.view.DryRuns(prepared.DryRun(), many)
	}
	receipts, err := prepared.Dispatch(ctx)
	if err != nil {
		return err
	}
	return c.queued(ctx, receipts, many)
}

// request reads the flags that all commands that start a job have.
func (c *call) request(kind job.Kind, mode job.Mode) (req supervisor.Request, err error) {
	req = supervisor.Request{
		Kind: kind, Mode: mode, Caller: c.caller(), Checks: c.StringSlice("check"),
		Agent: c.String("agent"), Model: c.String("model"), Effort: c.String("effort"),
	}
	if req.Effort != "" && !slices.Contains(config.Efforts, req.Effort) {
		return req, job.Errorf(job.ExitUsage, "unknown effort %q", req.Effort).Hintf("Use one of: %s.", strings.Join(config.Efforts, ", "))
	}
	for _, check := range req.Checks {
		if strings.TrimSpace(check) == "" {
			return req, usage(c.Command, "--check is empty, so it could never fail")
		}
		if bad := config.VetCommand(check); bad != nil {
			bad.Code = job.ExitUsage
			return req, about("--check", bad)
		}
	}
	if req.Proof, err = c.proof(); err != nil {
		return req, err
	}
	req.Timeout, err = c.duration("timeout")
	return req, errors.Join(err, c.exclusive("wait", "background"))
}

func (c *call) prepare(ctx context.Context, req supervisor.Request) (*supervisor.Prepared, error) {
	p, err := c.project(ctx)
	if err != nil {
		return nil, err
	}
	return c.jobs.Prepare(ctx, p, req)
}

// plans reads the plans from wherever the command line has them.
func (c *call) plans() ([]supervisor.Source, error) {
	files, args := c.StringSlice("plan"), c.Args().Slice()
	for len(files) > 0 && len(args) > 0 && c.isFile(args[0]) { // as a shell expands --plan *.md
		files, args = append(files, args[0]), args[1:]
	}
	if len(args) > 0 && (len(files) > 0 || c.IsSet("text")) {
		return nil, job.Errorf(job.ExitUsage, "unexpected argument %q", args[0]).Hintf("Give plan files after --plan, or else the task as one text.")
	}
	if file, ok := c.fileArgument(args); ok {
		files = []string{file}
	} else if len(args) > 0 && !slices.ContainsFunc(args, func(arg string) bool { return !c.isFile(arg) }) {
		return nil, job.Errorf(job.ExitUsage, "%s is a file, but an argument is the plan's own text", args[0]).Hintf("Use: sub-agy run --plan %s", strings.Join(args, " "))
	}
	if len(files) == 0 {
		text := c.String("text") + strings.Join(args, " ")
		if strings.TrimSpace(text) == "" {
			return nil, job.Errorf(job.ExitUsage, "there is no plan").Hintf("Give --plan FILE, --plan - for stdin, or the task as text.")
		}
		text, err := plan.Read(strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		parsed, err := plan.Parse(text)
		return []supervisor.Source{{Plan: parsed}}, err
	}

	sources := make([]supervisor.Source, len(files))
	for i, file := range files {
		var err error
		if sources[i], err = c.readPlan(file); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// readPlan reads the plan in a file, or on stdin for "-".
func (c *call) readPlan(file string) (source supervisor.Source, err error) {
	text, err := c.readFile(file)
	if err != nil {
		return source, err
	}
	if source.Plan, err = plan.Parse(text); file != "-" {
		source.File = c.locate(file)
	}
	return source, about(file, err)
}

// queued reports jobs that have just been queued or, with --wait, how they end.
func (c *call) queued(ctx context.Context, receipts []reply.Receipt, many bool) error {
	if !c.Bool("wait") {
		return c.view.Receipts(receipts, many)
	}
	jobs, err := c.queuedJobs(ctx, receipts)
	if err != nil {
		return err
	}
	return c.watch(ctx, jobs, watching{strict: true})
}

// queuedJobs gives the receipts' warnings, and returns their jobs.
func (c *call) queuedJobs(ctx context.Context, receipts []reply.Receipt) ([]*job.Job, error) {
	c.view.Warnings(receipts)
	var ids []string
	for _, receipt := range receipts {
		ids = append(ids, receipt.JobID)
	}
	return c.jobs.Load(ctx, ids...)
}
