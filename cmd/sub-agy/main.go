// Command sub-agy hands plans to a worker agent, and checks its work.
//
// Each command has a file, in which flags go in, one call is made, and a view comes out.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/urfave/cli/v3"

	"subagy/internal/job"
	"subagy/internal/view"
	"subagy/supervisor/run"
)

func commands() []*cli.Command {
	return []*cli.Command{
		initCommand(), runCommand(), feedbackCommand(), amendCommand(), retryCommand(), syncCommand(), cancelCommand(),
		statusCommand(), watchCommand(), tailCommand(), listCommand(), pendingCommand(),
		resultCommand(), diffCommand(), verifyCommand(), acceptCommand(), landCommand(), forecastCommand(), cleanupCommand(), purgeCommand(),
		askCommand(), reviewCommand(job.KindReview), reviewCommand(job.KindAdversarial), rescueCommand(),
		demoCommand(), doctorCommand(), quotaCommand(), timingCommand(), pluginCommand(), hookCommand(),
	}
}

func main() { os.Exit(execute(os.Args)) }

// execute is the one place that prints errors and picks exit codes.
func execute(args []string) (code int) {
	defer func() {
		if crash := recover(); crash != nil { // Go would exit 2, which hosts read as "block"
			fmt.Fprintf(os.Stderr, "sub-agy: internal error: %v\n%s", crash, debug.Stack())
			code = job.ExitFailure
		}
	}()
	var err error
	if len(args) == 3 && args[1] == run.Command {
		err = run.Supervise(os.Stdin)
	} else {
		cli.HelpPrinter = printHelp
		app := newApp()
		err = app.Run(context.Background(), shieldText(app, args))
	}
	if status, quiet := errors.AsType[exitStatus](err); quiet {
		return int(status)
	}
	if unknownTopic, ok := errors.AsType[cli.ExitCoder](err); ok {
		err = job.Errorf(job.ExitUsage, "%v", unknownTopic).Hintf("See: sub-agy --help")
	}
	if err != nil { // it came before a command could make its view
		flags := args[:slices.Index(append(slices.Clip(args), "--"), "--")]
		options := view.Detect(os.Stdout, slices.Contains(flags, "--json"), slices.Contains(flags, "--pretty"))
		view.New(os.Stdout, os.Stderr, options).Error(err)
	}
	return job.ExitCode(err)
}

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func newApp() *cli.Command {
	app := &cli.Command{
		Name:  "sub-agy",
		Usage: "Hand plans to a worker agent, and check its work",
		Description: examples(
			"sub-agy demo                 # see it work, with no account",
			"sub-agy run --plan plan.md   # start a job in the background",
			"sub-agy watch                # wait for it",
			"sub-agy result               # read the verdict",
			"sub-agy land                 # put the work on your branch",
		),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "cwd", Usage: "work as if started in `DIR`", TakesFile: true},
			&cli.BoolFlag{Name: "json", Usage: "print JSON (the default when piped)"},
			&cli.BoolFlag{Name: "pretty", Usage: "print for people (the default on a terminal)"},
			&cli.BoolFlag{Name: "version", Usage: "print the version", Local: true},
		},
		Commands:                        commands(),
		Action:                          noCommand,
		HideVersion:                     true,
		EnableShellCompletion:           true,
		ConfigureShellCompletionCommand: configureCompletion,
		ShellComplete:                   completer(nil),
		OnUsageError:                    usageError,
		ExitErrHandler:                  func(context.Context, *cli.Command, error) {},
	}
	adopt(app.Commands...)
	return app
}

// adopt gives commands, and theirs, the behaviour that all share.
func adopt(commands ...*cli.Command) {
	for _, cmd := range commands {
		// An argument may be the word "help", and a check may hold a comma.
		cmd.OnUsageError, cmd.HideHelpCommand, cmd.DisableSliceFlagSeparator = usageError, true, true
		cmd.ShellComplete = completer(cmd.ShellComplete)
		adopt(cmd.Commands...)
	}
}
