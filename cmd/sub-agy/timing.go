package main

import (
	"context"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/internal/timing"
	"subagy/supervisor"
)

// How many rounds are read unless the user says, so that neither grows with history.
const usualHistory, usualStats = 20, 1000

func timingCommand() *cli.Command {
	return &cli.Command{
		Name: "timing", Category: upkeep, ArgsUsage: "[ID]",
		Usage:       "Show where the time of a job's rounds went",
		Description: examples("sub-agy timing k3x9", "sub-agy timing --stats --kind review --since 7d"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "history", Usage: "list the project's latest rounds (the default)"},
			&cli.BoolFlag{Name: "stats", Usage: "give percentiles over them, and how each agent fared"},
			&cli.StringFlag{Name: "kind", Usage: "only this `KIND` of job: run, ask, review, adversarial-review, rescue or verify"},
			&cli.IntFlag{Name: "last", Usage: "only the last `N` rounds", DefaultText: "20, or 1000 for --stats"},
			&cli.StringFlag{Name: "since", Usage: "only the last `DURATION`, or from a date like 2027-01-31"},
		},
		ShellComplete: completeJobs,
		Action: act(func(ctx context.Context, c *call) error {
			if c.NArg() > 0 {
				return jobTiming(ctx, c)
			}
			return projectTiming(ctx, c)
		}),
	}
}

func jobTiming(ctx context.Context, c *call) error {
	if c.Bool("history") || c.Bool("stats") {
		return usage(c.Command, "give a job's id, --history or --stats, but only one")
	}
	if c.IsSet("kind") || c.IsSet("last") || c.IsSet("since") {
		return usage(c.Command, "--kind, --last and --since are for --history and --stats, not for one job")
	}
	j, err := c.onlyJob(ctx)
	if err != nil {
		return err
	}
	rounds, err := c.jobs.Rounds(j)
	if err != nil {
		return err
	}
	report := &reply.JobTiming{JobID: j.ID, Rounds: []reply.RoundTiming{}}
	for _, round := range rounds {
		if !round.State.Active() {
			report.Rounds = append(report.Rounds, timing.Of(j.ID, j.Kind, &round))
		}
	}
	return c.view.Timing(report)
}

func projectTiming(ctx context.Context, c *call) error {
	if err := c.exclusive("history", "stats"); err != nil {
		return err
	}
	p, err := c.project(ctx)
	if err != nil {
		return err
	}
	history := supervisor.RoundFilter{Project: p.Key, Kind: job.Kind(c.String("kind")), Last: c.Int("last")}
	switch {
	case history.Kind != "" && !slices.Contains(job.Kinds, history.Kind):
		return usage(c.Command, "unknown kind %q", history.Kind)
	case c.IsSet("last") && history.Last < 1:
		return usage(c.Command, "--last must be at least 1")
	case c.IsSet("last") || c.IsSet("since"):
	case c.Bool("stats"):
		history.Last = usualStats
	default:
		history.Last = usualHistory
	}
	if history.Since, err = c.since(); err != nil {
		return err
	}

	var stats timing.Stats
	var agents timing.Agents
	rounds := []reply.RoundTiming{}
	add := stats.Add
	if !c.Bool("stats") {
		add = func(r reply.RoundTiming) { rounds = append(rounds, r) }
	}
	err = c.jobs.EachRound(history, func(id string, kind job.Kind, r *job.Round) {
		add(timing.Of(id, kind, r))
		agents.Add(id, r)
	})
	if err != nil {
		return err
	}
	if c.Bool("stats") {
		summary := stats.Summary()
		summary.Agents = agents.Summary()
		return c.view.TimingStats(summary)
	}
	return c.view.TimingHistory(rounds)
}

func (c *call) since() (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, c.String("since"), time.Local); err == nil {
			return t, nil
		}
	}
	age, err := c.duration("since")
	if age == nil {
		return time.Time{}, err
	}
	return time.Now().Add(-*age), nil
}
