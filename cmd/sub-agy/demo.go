package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"subagy/internal/config"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/plan"
	"subagy/supervisor"
	"subagy/worktree"
)

//go:embed demo
var demoFiles embed.FS

func demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Category: upkeep,
		Usage:  "Watch four jobs go through, with a scripted agent and no account",
		Action: demo,
	}
}

// demo drives the real pipeline in a temporary home, so none of the user's state is touched.
func demo(ctx context.Context, cmd *cli.Command) error {
	dir, err := os.MkdirTemp("", "sub-agy-demo-")
	if err != nil {
		return err
	}
	defer fsutil.RemoveAll(dir) //nolint:errcheck // it is in the temporary folder
	files, _ := fs.Sub(demoFiles, "demo")
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	// The scripted agent is ours, so it can do without a sandbox where there is none.
	sandbox := map[bool]string{true: "on", false: "off"}[proc.SandboxAvailable() == nil]
	settings := fmt.Sprintf("sandbox = %q\ndefault_agent = 'scripted'\n[agents.scripted]\ncommand = ['bash', %q]\n", sandbox, filepath.Join(dir, "agent.sh"))
	if err := os.WriteFile(filepath.Join(dir, "config.toml"), []byte(settings), 0o600); err != nil {
		return err
	}
	for name, value := range map[string]string{
		"HOME": filepath.Join(dir, "home"), "XDG_STATE_HOME": "", "XDG_CACHE_HOME": "", "XDG_CONFIG_HOME": "",
		"GIT_CONFIG_GLOBAL": os.DevNull, config.PathVariable: filepath.Join(dir, "config.toml"),
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return actText(func(ctx context.Context, c *call) error { return showDemo(ctx, c, dir, files) })(ctx, cmd)
}

func showDemo(ctx context.Context, c *call, dir string, files fs.FS) error {
	project := filepath.Join(dir, "project")
	if err := worktree.Init(ctx, project, "Start a small library"); err != nil {
		return err
	}
	req := supervisor.Request{Kind: job.KindRun, Mode: job.InWorktree}
	names, _ := fs.Glob(files, "plans/*.md")
	for _, name := range names {
		text, _ := fs.ReadFile(files, name) // embedded
		parsed, err := plan.Parse(string(text))
		if err != nil {
			return err
		}
		req.Plans = append(req.Plans, supervisor.Source{Plan: parsed})
	}
	p, err := c.jobs.Project(ctx, project)
	if err != nil {
		return err
	}
	prepared, err := c.jobs.Prepare(ctx, p, req)
	if err != nil {
		return err
	}
	waiting, stop := untilInterrupted(ctx)
	defer stop()
	receipts, err := prepared.Dispatch(ctx)
	if err != nil {
		return err
	}
	c.view.DemoIntro()
	jobs, err := c.queuedJobs(ctx, receipts)
	if err != nil {
		return err
	}
	_, err = c.await(waiting, jobs, watching{})

	_, _ = c.jobs.Cancel(ctx, jobs...) // only after Ctrl-C is there anything to stop
	stories := make([][]*reply.Result, len(jobs))
	for i, j := range jobs {
		for n := 1; err == nil && n <= j.Round; n++ {
			var result *reply.Result
			result, err = c.jobs.Result(ctx, j, n)
			stories[i] = append(stories[i], result)
		}
	}
	if err != nil {
		return err
	}
	return c.view.Demo(stories)
}
