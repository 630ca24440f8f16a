package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/config"
	"subagy/internal/job"
)

// ourWord returns our command for what other tools, or the plugins, call word.
func ourWord(word string) (string, bool) {
	ours, ok := map[string]string{
		"dispatch": "run", "start": "run", "harvest": "result", "show": "result", "log": "tail", "logs": "tail",
		"ls": "list", "jobs": "list", "ps": "status", "wait": "watch", "stop": "cancel", "kill": "cancel",
		"resume": "retry", "rm": "cleanup", "clean": "cleanup", "version": "--version",
	}[word]
	return ours, ok
}

func noCommand(_ context.Context, cmd *cli.Command) error {
	if cmd.Bool("version") {
		_, err := fmt.Printf("sub-agy %s\n", version())
		return err
	}
	if !cmd.Args().Present() {
		return errors.Join(cli.ShowRootCommandHelp(cmd), exitStatus(job.ExitUsage))
	}
	var names []string
	for _, known := range cmd.VisibleCommands() {
		names = append(names, known.Names()...)
	}
	typed := cmd.Args().First()
	unknown := usage(cmd, "unknown command %q", typed)
	if typed == "merge" {
		return unknown.Hintf("Use `sub-agy land`, or git merge agy/ID.")
	}
	meant, ok := ourWord(typed)
	if !ok {
		meant, ok = config.Nearest(typed, names)
	}
	if ok {
		return unknown.Hintf("Did you mean %s?", meant)
	}
	return unknown
}

// usageError rewords the library's complaint about a flag, which it gives only as text.
func usageError(_ context.Context, cmd *cli.Command, err error, _ bool) error {
	typed, isUnknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !isUnknown {
		return usage(cmd, "%v", err)
	}
	var names []string
	for _, flag := range slices.Concat(cmd.VisibleFlags(), cmd.VisiblePersistentFlags()) {
		names = append(names, flag.Names()[0])
	}
	dashes := "--"[:min(len(typed), 2)]
	unknown := usage(cmd, "%s has no flag %s%s", cmd.Name, dashes, typed)
	if meant, ok := config.Nearest(typed, names); ok {
		return unknown.Hintf("Did you mean --%s?", meant)
	}
	return unknown
}

func usage(cmd *cli.Command, format string, args ...any) *job.Error {
	return job.Errorf(job.ExitUsage, format, args...).Hintf("See: %s --help", cmd.FullName())
}
