package main

import (
	"context"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"

	"subagy/plan"
	"subagy/plugins"
)

// eachPrompt gives every prompt of every host.
func eachPrompt(t *testing.T, check func(t *testing.T, text string)) {
	t.Helper()
	err := fs.WalkDir(plugins.Files(), ".", func(name string, _ fs.DirEntry, err error) error {
		if text, _ := fs.ReadFile(plugins.Files(), name); strings.HasSuffix(name, ".md") {
			t.Run(name, func(t *testing.T) { check(t, string(text)) })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// parseLine gives a command line to the real parser, and returns the command
// that it would run.
func parseLine(line string) (reached *cli.Command, err error) {
	app := newApp()
	app.Writer, app.ErrWriter = io.Discard, io.Discard
	var disarm func(*cli.Command)
	disarm = func(cmd *cli.Command) {
		cmd.Action = func(_ context.Context, cmd *cli.Command) error {
			if reached = cmd; cmd.ArgsUsage == "" && cmd.Args().Present() {
				return usage(cmd, "stray argument %q", cmd.Args().First())
			}
			return nil
		}
		for _, sub := range cmd.Commands {
			disarm(sub)
		}
	}
	disarm(app)
	app.ConfigureShellCompletionCommand = disarm // which the library adds on running
	words := strings.Fields(line)
	if i := slices.Index(words, "N"); i >= 0 {
		words[i] = "1"
	}
	err = app.Run(context.Background(), words)
	return reached, err
}

func TestParseLineRefusesMistakes(t *testing.T) {
	for _, line := range []string{"sub-agy harvest ID", "sub-agy run --plans FILE", "sub-agy pending ID", "sub-agy diff ID --round", "sub-agy plugin add"} {
		if _, err := parseLine(line); err == nil {
			t.Errorf("%s was accepted", line)
		}
	}
}

func TestPromptsUseRealCommands(t *testing.T) {
	commandLine := regexp.MustCompile("(?m)`(sub-agy [a-z-][^`]*)`|^(sub-agy [a-z-]+ -.*)$")
	loneFlag := regexp.MustCompile("`(--[a-z-]+)")
	hint, flag := regexp.MustCompile(`(?m)^argument-hint:.*`), regexp.MustCompile(`--[a-z-]+`)

	eachPrompt(t, func(t *testing.T, text string) {
		var flags []string // of the commands that this prompt runs
		for _, match := range commandLine.FindAllStringSubmatch(text, -1) {
			line := match[1] + match[2]
			if strings.ContainsAny(line, "$<>|;&\"'") {
				t.Errorf("%s: shell syntax keeps a command inside Codex's sandbox", line)
			}
			cmd, err := parseLine(line)
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			for _, f := range cmd.Flags {
				flags = append(flags, f.Names()...)
			}
		}
		if len(flags) == 0 {
			t.Fatal("no command line was found")
		}
		mentioned := flag.FindAllString(hint.FindString(text), -1)
		for _, match := range loneFlag.FindAllStringSubmatch(text, -1) {
			mentioned = append(mentioned, match[1])
		}
		for _, name := range mentioned {
			if !slices.Contains(flags, name[len("--"):]) {
				t.Errorf("%s belongs to none of the prompt's commands", name)
			}
		}
	})
}

func TestPromptsExamplePlanIsSound(t *testing.T) {
	text, _ := fs.ReadFile(plugins.Files(), "skill/SKILL.md")
	_, example, _ := strings.Cut(string(text), "```markdown\n")
	example, _, _ = strings.Cut(example, "```")
	p, err := plan.Parse(example)
	if warnings := plan.Warnings(p); err != nil || len(warnings) > 0 || len(p.Checks) == 0 || len(p.After) == 0 {
		t.Errorf("got %+v, %v, warnings %q", p, err, warnings)
	}
}
