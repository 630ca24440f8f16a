package main

import (
	"context"
	"time"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor"
)

func cleanupCommand() *cli.Command {
	return &cli.Command{
		Name: "cleanup", Category: finishing, ArgsUsage: "(ID... | --merged | --caches)",
		Usage:       "Remove jobs' worktrees, but never the only copy of anything",
		Description: examples("sub-agy cleanup k3x9", "sub-agy cleanup --merged --delete-branch"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "merged", Usage: "take every merged job, squash merges too"},
			&cli.BoolFlag{Name: "delete-branch", Usage: "delete the branch too"},
			&cli.BoolFlag{Name: "purge", Usage: "delete the record and logs too"},
			&cli.BoolFlag{Name: "caches", Usage: "remove the project's check trees and caches instead"},
			&cli.BoolFlag{Name: "force", Usage: "cancel an active job, and destroy unsaved or unmerged work"},
		},
		ShellComplete: completeJobs,
		Action:        act(cleanup),
	}
}

func cleanup(ctx context.Context, c *call) error {
	if c.Bool("caches") {
		return discardCaches(ctx, c)
	}
	how := supervisor.Cleaning{DeleteBranch: c.Bool("delete-branch"), Purge: c.Bool("purge"), Force: c.Bool("force")}
	if c.Bool("merged") == (c.NArg() > 0) {
		return usage(c.Command, "cleanup needs either job ids or --merged")
	}
	jobs, err := c.named(ctx)
	if c.Bool("merged") {
		var p *supervisor.Project
		if p, err = c.project(ctx); err == nil {
			jobs, err = c.jobs.Cleaner().Merged(ctx, p, how.DeleteBranch)
		}
	}
	if err != nil {
		return err
	}
	defer c.sweep(how.Purge)

	many, status := c.NArg() != 1, error(nil)
	cleaned := make([]reply.Cleaned, len(jobs))
	for i, j := range jobs {
		if cleaned[i], err = c.jobs.Cleaner().Clean(ctx, j, how); err != nil && !many {
			return err
		} else if err != nil {
			cleaned[i].Kept, status = err.Error(), exitStatus(job.ExitFailure)
		}
	}
	if err := c.view.Cleaned(cleaned, many); err != nil {
		return err
	}
	return status
}

func discardCaches(ctx context.Context, c *call) error {
	if c.NArg() > 0 || c.Bool("merged") || c.Bool("delete-branch") || c.Bool("purge") {
		return usage(c.Command, "--caches is for the whole project, and removes nothing of a job's")
	}
	p, err := c.project(ctx)
	if err == nil {
		err = c.jobs.DiscardCaches(p)
	}
	if err != nil {
		return err
	}
	return c.view.CachesDiscarded()
}

func purgeCommand() *cli.Command {
	return &cli.Command{
		Name: "purge", Category: finishing,
		Usage:       "Delete old jobs, sparing the active, unharvested and unmerged",
		Description: examples("sub-agy purge --dry-run", "sub-agy purge --older-than 7d"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "older-than", Usage: "only jobs that ended over `DURATION` ago", Value: "30d"},
			&cli.BoolFlag{Name: "dry-run", Usage: "say what would go, and delete nothing"},
		},
		Action: act(func(ctx context.Context, c *call) error {
			age, err := c.duration("older-than")
			if err != nil {
				return err
			}
			p, err := c.project(ctx)
			if err != nil {
				return err
			}
			purge, err := c.jobs.Cleaner().Purge(ctx, p, time.Now().Add(-*age), c.Bool("dry-run"))
			if err != nil {
				return err
			}
			defer c.sweep(!purge.DryRun && len(purge.Purged) > 0)
			return c.view.Purge(purge)
		}),
	}
}

func (c *call) sweep(purged bool) {
	if err := c.jobs.Cleaner().Sweep(purged); err != nil {
		c.view.Notice("The database's files may hold traces of what was purged, until the next purge: " + err.Error())
	}
}
