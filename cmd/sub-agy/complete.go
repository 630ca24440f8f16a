package main

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/acceptance/review"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/view"
	"subagy/plugins"
	"subagy/supervisor"
)

// A shell's script runs the words before the cursor with completionFlag added,
// and the word being typed in wordVariable. We print what may stand there, a
// "word<tab>meaning" a line. If there is nothing, the shell offers files.
const (
	completionFlag = "--generate-shell-completion"
	wordVariable   = "SUB_AGY_WORD"
	jobsOffered    = 50
)

// scripts replace the library's, whose bash script evaluates the half-typed
// line and whose fish script offers no files.
//
//go:embed completions
var scripts embed.FS

func configureCompletion(cmd *cli.Command) {
	cmd.Hidden, cmd.Category, cmd.Usage = false, upkeep, "Print the completion script for bash, zsh or fish"
	cmd.Description = "It completes commands, flags, their values, and job ids with their titles.\n" +
		examples(`eval "$(sub-agy completion bash)"`, "source <(sub-agy completion zsh)", "sub-agy completion fish | source")
	cmd.Action = func(context.Context, *cli.Command) error {
		return usage(cmd, "completion needs `bash`, `zsh` or `fish`")
	}
	cmd.Commands = slices.DeleteFunc(cmd.Commands, func(shell *cli.Command) bool { return shell.Name == "pwsh" })
	for _, shell := range cmd.Commands {
		shell.Usage = "Print the script for " + shell.Name
		shell.Action = func(context.Context, *cli.Command) error {
			script, err := scripts.ReadFile("completions/" + shell.Name)
			if err == nil {
				_, err = os.Stdout.Write(script)
			}
			return err
		}
	}
	adopt(cmd)
}

// completer offers flags, their values and subcommands, and leaves a command's
// own arguments to the function given, which may be nil.
func completer(arguments cli.ShellCompleteFunc) cli.ShellCompleteFunc {
	return func(ctx context.Context, cmd *cli.Command) {
		previous, isFlag := flagName(os.Args[len(os.Args)-2])
		switch {
		case isFlag && takesValue(previous, cmd, cmd.Root()):
			completeValue(ctx, cmd, previous)
		case strings.HasPrefix(os.Getenv(wordVariable), "-"):
			for _, flag := range flagEntries(slices.Concat(cmd.VisibleFlags(), cmd.VisiblePersistentFlags())) {
				offer(strings.Fields(flag.Name)[0], flag.Meaning)
			}
		case arguments != nil:
			arguments(ctx, cmd)
		default:
			for _, sub := range cmd.VisibleCommands() {
				offer(sub.Name, sub.Usage)
			}
		}
	}
}

func completeValue(ctx context.Context, cmd *cli.Command, flag string) {
	switch flag {
	case "after", "job", "resume":
		completeJobs(ctx, cmd)
	case "agent", "reviewer", "escalate":
		offerEach(config.BuiltInAgents)
		if settings, err := config.Load(); err == nil {
			offerEach(slices.Sorted(maps.Keys(settings.Agents)))
		}
	case "effort":
		offerEach(config.Efforts)
	case "fail-on":
		offerEach(job.Severities)
	case "kind":
		offerEach(job.Kinds)
	case "scope":
		if cmd.Category == opinions { // elsewhere it is a path
			offerEach(review.Scopes)
		}
	case "state":
		offerEach(job.States)
	}
}

func completeHosts(context.Context, *cli.Command) {
	offerEach(slices.Concat(plugins.Hosts, []string{"skill"}))
}

// completeJobs offers the project's latest jobs with their titles: by the short
// ids that the views show, unless a whole one is being typed.
func completeJobs(ctx context.Context, cmd *cli.Command) {
	service, err := supervisor.Open()
	if err != nil {
		return
	}
	defer service.Close()
	jobs, _ := service.Latest(ctx, cmp.Or(cmd.String("cwd"), "."), jobsOffered) // a shell has no use for an error
	short := view.ShortIDs(jobs)
	for i, j := range jobs {
		if strings.HasPrefix(os.Getenv(wordVariable), "j-") {
			offer(j.ID, j.Title)
		} else {
			offer(short[i], j.Title)
		}
	}
}

func offerEach[Word ~string](words []Word) {
	for _, word := range words {
		offer(string(word), "")
	}
}

func offer(word, meaning string) {
	if strings.HasPrefix(word, os.Getenv(wordVariable)) {
		fmt.Println(strings.TrimSpace(word + "\t" + view.Clean(meaning)))
	}
}
