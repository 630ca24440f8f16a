package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v3"

	"subagy/internal/environment"
	"subagy/internal/hook"
	"subagy/internal/job"
	"subagy/supervisor"
)

const payloadLimit = 16 << 20

func hookCommand() *cli.Command {
	return &cli.Command{
		Name: "hook", Category: upkeep,
		Usage: "What the plugins' hooks run, with the host's payload on stdin",
		Commands: []*cli.Command{
			{
				Name: "stop", Usage: "Print a reason and exit 10 if the planner should not stop yet",
				Action: hookAction(hook.StopReason, job.ExitBlockStop),
			},
			{
				Name: "start", Usage: "Mention the jobs that earlier sessions left in the project",
				Action: hookAction(hook.StartNotice, 0),
			},
		},
		Action: func(_ context.Context, cmd *cli.Command) error { return usage(cmd, "hook needs `stop` or `start`") },
	}
}

// hookAction prints what ask has to say, if anything, and then exits with code. Any
// trouble of its own exits 0, so that it never keeps a planner from stopping.
func hookAction(ask func(context.Context, *supervisor.Service, hook.Input) (string, error), code int) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		var in hook.Input
		if os.Getenv(environment.WorkerVariable) != "" || json.NewDecoder(io.LimitReader(os.Stdin, payloadLimit)).Decode(&in) != nil {
			return nil
		}
		if in.Session == "" && in.Dir == "" {
			return nil
		}
		in.Dir = cmp.Or(in.Dir, cmd.String("cwd"), os.Getenv("PWD"))

		ctx, stop := untilInterrupted(ctx) // a host that gives up on the hook ends the gate's review too
		defer stop()
		var text string
		jobs, err := supervisor.Open()
		if err == nil {
			defer jobs.Close()
			text, err = ask(ctx, jobs, in)
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "sub-agy: %q\n", err.Error())
		}
		if err != nil || text == "" {
			return nil
		}
		fmt.Println(text)
		return exitStatus(code)
	}
}
