package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/view"
)

func tailCommand() *cli.Command {
	return &cli.Command{
		Name: "tail", Category: following, ArgsUsage: "[ID]",
		Usage:       "Follow what a job's agent says and does; Ctrl-C leaves it running",
		Description: examples("sub-agy tail", "sub-agy tail k3x9 -n 20 --no-follow"),
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "lines", Aliases: []string{"n"}, Usage: "start at the last `N` events", Value: -1, DefaultText: "all"},
			&cli.BoolFlag{Name: "raw", Usage: "print the agent's own event stream"},
			&cli.BoolFlag{Name: "no-follow", Usage: "print what is there, and stop"},
		},
		ShellComplete: completeJobs,
		Action:        actText(tail),
	}
}

func tail(ctx context.Context, c *call) error {
	j, err := c.jobOrLatest(ctx)
	if err != nil {
		return err
	}
	jobs := []*job.Job{j}
	var ended chan struct{}
	var waitErr error
	if j.State.Active() && !c.Bool("no-follow") {
		ended = make(chan struct{})
		go func() {
			defer close(ended)
			waitErr = c.jobs.Await(ctx, jobs, nil)
		}()
	}

	logs, log := c.jobs.Logs(j.ID), ""
	var out io.WriteCloser
	if c.Bool("raw") {
		log, out = logs.Events, c.view.Untrusted()
	} else {
		log, out = logs.Activity, newEventWriter(c.view.Events())
	}
	if err := errors.Join(journal.Follow(ctx, log, journal.LastLines(c.Int("lines")), ended, out), out.Close()); err != nil {
		return err
	}
	return waitErr
}

// eventWriter prints the lines of a job's readable log.
type eventWriter struct {
	journal.Lines
	printer *view.EventPrinter
	err     error
}

func newEventWriter(printer *view.EventPrinter) *eventWriter {
	w := &eventWriter{printer: printer}
	w.Each = func(line []byte) {
		var event job.Event
		if json.Unmarshal(line, &event) != nil || w.err != nil { // a crash may have cut a line short
			return
		}
		w.err = printer.Print(event)
	}
	return w
}

func (w *eventWriter) Close() error { return errors.Join(w.err, w.printer.Close()) }
