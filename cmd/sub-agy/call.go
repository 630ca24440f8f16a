package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/view"
	"subagy/supervisor"
)

// call is one run of a command: its flags, the user's jobs, and where its output goes.
type call struct {
	*cli.Command
	jobs *supervisor.Service
	view *view.View
}

type handler func(context.Context, *call) error

// act makes the action of a command that prints JSON when piped.
func act(h handler) cli.ActionFunc { return action(h, func(*cli.Command) bool { return false }) }

// actText makes the action of a command that prints text unless given --json.
func actText(h handler) cli.ActionFunc { return action(h, func(*cli.Command) bool { return true }) }

func action(h handler, isText func(*cli.Command) bool) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		asJSON := cmd.Bool("json")
		c := &call{Command: cmd, view: view.New(os.Stdout, os.Stderr, view.Detect(os.Stdout, asJSON, cmd.Bool("pretty") || isText(cmd) && !asJSON))}
		var err error
		if cmd.ArgsUsage == "" && cmd.Args().Present() {
			err = usage(cmd, "%s takes no argument, but got %q", cmd.Name, cmd.Args().First())
		} else if flag := c.emptyFlag(); flag != "" {
			err = usage(cmd, "--%s is empty", flag)
		} else if c.jobs, err = supervisor.Open(); err == nil {
			err = h(ctx, c)
			c.jobs.Close()
		}
		if _, quiet := errors.AsType[exitStatus](err); err == nil || quiet {
			return err
		}
		c.view.Error(err)
		return exitStatus(job.ExitCode(err))
	}
}

// emptyFlag names a flag that was given no value, as by a shell variable that was never
// set, where the default would move the user's branch or judge something else. It may be "".
func (c *call) emptyFlag() string {
	for _, flag := range []string{"base", "branch", "job", "onto", "resume", "reviewer"} {
		if c.IsSet(flag) && c.Value(flag) == "" {
			return flag
		}
	}
	return ""
}

func (c *call) dir() string { return cmp.Or(c.String("cwd"), ".") }

func (c *call) project(ctx context.Context) (*supervisor.Project, error) {
	return c.jobs.Project(ctx, c.dir())
}

// job finds the job that the first argument names.
func (c *call) job(ctx context.Context) (*job.Job, error) {
	if c.Args().First() == "" {
		return nil, usage(c.Command, "%s needs a job's id", c.Name)
	}
	return c.jobs.Find(ctx, c.dir(), c.Args().First())
}

// onlyJob is job for a command that takes nothing else.
func (c *call) onlyJob(ctx context.Context) (*job.Job, error) {
	if c.NArg() > 1 {
		return nil, usage(c.Command, "%s takes one job's id", c.Name)
	}
	return c.job(ctx)
}

// jobOrLatest is onlyJob, or with no argument the project's latest.
func (c *call) jobOrLatest(ctx context.Context) (*job.Job, error) {
	if c.NArg() == 0 {
		return c.jobs.Find(ctx, c.dir(), "")
	}
	return c.onlyJob(ctx)
}

// someJobs is named for a command that needs at least one.
func (c *call) someJobs(ctx context.Context) ([]*job.Job, error) {
	if c.NArg() == 0 {
		return nil, usage(c.Command, "%s needs a job's id", c.Name)
	}
	return c.named(ctx)
}

// named finds the job that each argument names.
func (c *call) named(ctx context.Context) ([]*job.Job, error) {
	var jobs []*job.Job
	for _, name := range c.Args().Slice() {
		if name == "" {
			return nil, usage(c.Command, "a job's id is empty")
		}
		j, err := c.jobs.Find(ctx, c.dir(), name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(jobs, func(other *job.Job) bool { return other.ID == j.ID }) {
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

// duration reads a flag, and returns nil if it has no value.
func (c *call) duration(flag string) (*time.Duration, error) {
	if c.String(flag) == "" && !c.IsSet(flag) {
		return nil, nil
	}
	d, err := config.ParseDuration(c.String(flag))
	if err != nil {
		return nil, usage(c.Command, "--%s: %v", flag, err)
	}
	return &d, nil
}

// exclusive refuses more than one of the flags.
func (c *call) exclusive(flags ...string) error {
	if set := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !c.IsSet(flag) }); len(set) > 1 {
		return usage(c.Command, "--%s does not go with --%s", set[0], set[1])
	}
	return nil
}

// caller tells which host session, if any, is running this command.
func (c *call) caller() supervisor.Caller {
	const codex = "CODEX_SESSION_ID"
	variable := proc.Innermost(codex, "KIMI_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ID")
	caller := supervisor.Caller{Session: cmp.Or(c.String("session"), os.Getenv(variable))}
	if variable == codex && !c.Bool("wait") {
		caller.Thread = cmp.Or(os.Getenv("CODEX_THREAD_ID"), os.Getenv(codex))
	}
	return caller
}

// untilInterrupted returns a context that Ctrl-C ends, for a command that has something to tidy up.
func untilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends us at once
	return ctx, stop
}
