package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/reply"
	"subagy/supervisor"
)

func opinionFlags(timeout string, more ...cli.Flag) []cli.Flag {
	more = append(more,
		&cli.StringFlag{Name: "prompt-file", Usage: "read the text from `FILE`", TakesFile: true},
		&cli.BoolFlag{Name: "background", Usage: "queue it and return at once"},
		&cli.BoolFlag{Name: "wait", Usage: "stay for the answer (the default)"},
	)
	return append(more, workerFlags(timeout)...)
}

func askCommand() *cli.Command {
	return &cli.Command{
		Name: "ask", Category: opinions, ArgsUsage: "(TEXT | -)",
		Usage:       "Ask the agent about the project, which it can read but not change",
		Description: examples(`sub-agy ask "Where are retries handled?"`, "sub-agy ask --agent codex --prompt-file question.md"),
		Flags:       opinionFlags("5m"),
		Action: actText(func(ctx context.Context, c *call) error {
			req, err := c.opinion(job.KindAsk)
			if err != nil {
				return err
			}
			_, err = c.consult(ctx, req)
			return err
		}),
	}
}

// opinion reads the request of ask, rescue or a review. Its text is taken as
// it is, never as a plan with a header.
func (c *call) opinion(kind job.Kind) (req supervisor.Request, err error) {
	if req, err = c.request(kind, job.ReadOnly); err != nil {
		return req, err
	}
	req.Foreground = !c.Bool("background")
	text := strings.Join(c.Args().Slice(), " ")
	switch {
	case c.IsSet("prompt-file") && text != "":
		return req, usage(c.Command, "give the text as an argument or with --prompt-file, not both")
	case c.IsSet("prompt-file"):
		text, err = c.readFile(c.String("prompt-file"))
	case text == "-", c.NArg() == 0 && !kind.Reviews() && !term.IsTerminal(int(os.Stdin.Fd())):
		text, err = c.readFile("-")
	}
	if err == nil && strings.TrimSpace(text) == "" && !kind.Reviews() {
		err = usage(c.Command, "%s needs some text", c.Name)
	}
	title, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	req.Plans = []supervisor.Source{{Plan: job.Plan{Title: job.Clip(title, 80), Body: text}}}
	return req, err
}

// consult starts a job and, unless it is for the background, stays for its result.
func (c *call) consult(ctx context.Context, req supervisor.Request) (*reply.Result, error) {
	prepared, err := c.prepare(ctx, req)
	if err != nil {
		return nil, err
	}
	return c.attend(ctx, req.Kind, 0, func() ([]reply.Receipt, error) { return prepared.Dispatch(ctx) })
}

// attend calls start, and shows the round that it starts, whose events begin at
// the offset from. Ctrl-C cancels the job.
func (c *call) attend(ctx context.Context, kind job.Kind, from int64, start func() ([]reply.Receipt, error)) (*reply.Result, error) {
	waiting, stop := untilInterrupted(ctx)
	defer stop()
	receipts, err := start()
	if err != nil {
		return nil, err
	}
	if c.Bool("background") {
		return nil, c.view.Receipts(receipts, false)
	}
	c.view.Warnings(receipts)

	var result *reply.Result
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		result, err = c.jobs.Attend(waiting, receipts[0].JobID)
	}()
	streamed := false
	if !kind.Reviews() && !c.view.IsJSON() && !c.Bool("write") {
		words := newEventWriter(c.view.Words())
		failed := errors.Join(journal.Follow(ctx, c.jobs.Logs(receipts[0].JobID).Activity, journal.Offset(from), ended, words), words.Close())
		streamed = failed == nil && words.printer.Wrote()
	}
	if <-ended; err != nil {
		return nil, err
	}

	switch err := c.view.Answer(result, streamed); {
	case err != nil:
		return nil, err
	case result.Failure != nil && result.Failure.Reason == job.Timeout:
		return nil, exitStatus(job.ExitTimeout)
	case result.Failure != nil && result.Failure.Reason == job.NotInstalled:
		return nil, exitStatus(job.ExitNoAgent)
	case result.Trust < job.Succeeded:
		return nil, exitStatus(job.ExitFailure)
	}
	return result, nil
}
