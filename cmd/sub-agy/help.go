package main

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"subagy/internal/view"
)

// The groups of commands in --help.
const (
	starting  = "Start work"
	following = "Follow it"
	finishing = "Finish it"
	opinions  = "Second opinions"
	upkeep    = "Set up and measure"
)

var groups = []string{starting, following, finishing, opinions, upkeep}

const examplesHeading = "Examples:\n"

// examples ends a command's Description.
func examples(lines ...string) string { return examplesHeading + strings.Join(lines, "\n") }

// printHelp replaces the library's pages, which do not wrap.
func printHelp(w io.Writer, _ string, command any) {
	_ = view.New(w, w, view.Detect(os.Stdout, false, true)).Help(helpOf(command.(*cli.Command))) // the library takes no error
}

// helpOf describes a command, for --help and for the reference.
func helpOf(cmd *cli.Command) view.Help {
	details, shown, _ := strings.Cut(cmd.Description, examplesHeading)
	h := view.Help{
		Synopsis: strings.TrimSpace(cmd.FullName() + " " + cmd.ArgsUsage), Summary: cmd.Usage, Details: details, Aliases: cmd.Aliases,
		Examples: strings.FieldsFunc(shown, func(r rune) bool { return r == '\n' }), Everyday: cmd == cmd.Root(),
	}
	add := func(title string, entries []view.Entry) {
		if len(entries) > 0 {
			h.Sections = append(h.Sections, view.Section{Title: title, Entries: entries})
		}
	}
	for _, group := range groups {
		add(group, commandsIn(cmd, group))
	}
	if cmd != cmd.Root() {
		add("Commands", commandsIn(cmd, ""))
	}
	if len(h.Sections) > 0 {
		h.Synopsis = cmd.FullName() + " COMMAND"
	}
	add("Flags", flagEntries(cmd.VisibleFlags()))
	if cmd != cmd.Root() {
		add("Flags of every command", flagEntries(cmd.VisiblePersistentFlags()))
	}
	return h
}

func commandsIn(cmd *cli.Command, group string) (entries []view.Entry) {
	for _, sub := range cmd.VisibleCommands() {
		if sub.Category == group {
			entries = append(entries, view.Entry{Name: sub.Name, Meaning: sub.Usage})
		}
	}
	return entries
}

func flagEntries(flags []cli.Flag) (entries []view.Entry) {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), "help") {
			continue
		}
		name, meaning, _ := strings.Cut(flag.String(), "\t")
		name, _, repeats := strings.Cut(name, " [")
		if repeats {
			meaning += "; may be repeated"
		}
		entries = append(entries, view.Entry{Name: name, Meaning: meaning})
	}
	return entries
}
