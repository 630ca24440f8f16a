package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"subagy/internal/job"
	"subagy/internal/view"
	"subagy/plugins"
)

func pluginCommand() *cli.Command {
	verb := func(name, usage string, flags ...cli.Flag) *cli.Command {
		return &cli.Command{
			Name: name, Usage: usage, ArgsUsage: "[claude|codex|kimi|skill]...", ShellComplete: completeHosts,
			Flags: append(flags, &cli.StringFlag{Name: "dir", Usage: "the `DIR` that holds SKILL.md, for the host \"skill\"", TakesFile: true}),
			// Not act: the plugins need neither the jobs nor a valid config.
			Action: func(ctx context.Context, cmd *cli.Command) error {
				options := view.Detect(os.Stdout, cmd.Bool("json"), cmd.Bool("pretty"))
				return managePlugins(ctx, &call{Command: cmd, view: view.New(os.Stdout, os.Stderr, options)})
			},
		}
	}
	return &cli.Command{
		Name: "plugin", Category: upkeep,
		Usage: "Set up the plugins for Claude Code, Codex and Kimi Code",
		Description: examples(
			"sub-agy plugin install   # every host on PATH",
			"sub-agy plugin install skill --dir ~/.agents/skills/sub-agy   # any other host",
		),
		Commands: []*cli.Command{
			verb("install", "Install or update the plugins", &cli.BoolFlag{Name: "yes", Usage: "agree to Codex's allow rule"}),
			verb("uninstall", "Remove the plugins, and Codex's allow rule"),
			verb("status", "Show where the plugins are installed"),
		},
		Action: func(_ context.Context, cmd *cli.Command) error {
			return usage(cmd, "plugin needs `install`, `uninstall` or `status`")
		},
	}
}

func managePlugins(ctx context.Context, c *call) error {
	hosts, err := c.hosts()
	if err != nil {
		return err
	}
	installer, err := plugins.NewInstaller()
	if err != nil {
		return err
	}
	installer.Confirm = c.confirmRule
	skill := plugins.Skill(c.String("dir"))
	if !filepath.IsAbs(string(skill)) {
		skill = plugins.Skill(filepath.Join(c.dir(), string(skill)))
	}
	forHost, forSkill := installer.Status, skill.Status
	switch c.Name {
	case "install":
		forHost, forSkill = installer.Install, skill.Install
	case "uninstall":
		forHost, forSkill = installer.Uninstall, skill.Uninstall
	}

	var all []plugins.Status
	for _, host := range hosts {
		if host == "skill" {
			all = append(all, forSkill())
		} else {
			all = append(all, forHost(ctx, host))
		}
	}
	err = c.view.Plugins(all)
	if err == nil && slices.ContainsFunc(all, func(s plugins.Status) bool { return s.Error != "" }) {
		return exitStatus(job.ExitFailure)
	}
	return err
}

// hosts returns those named, or else all that the command can apply to.
func (c *call) hosts() ([]string, error) {
	hosts := c.Args().Slice()
	for _, host := range hosts {
		if host != "skill" && !slices.Contains(plugins.Hosts, host) {
			return nil, usage(c.Command, "unknown host %q: choose claude, codex, kimi or skill", host)
		}
	}
	switch {
	case slices.Contains(hosts, "skill") != (c.String("dir") != ""):
		return nil, usage(c.Command, "skill and --dir go together")
	case len(hosts) > 0:
		return hosts, nil
	case c.Name != "install":
		return plugins.Hosts, nil
	}
	if hosts = slices.DeleteFunc(slices.Clone(plugins.Hosts), func(host string) bool { return !plugins.Found(host) }); len(hosts) == 0 {
		return nil, job.Errorf(job.ExitFailure, "none of claude, codex and kimi is on PATH").
			Hintf("For another host: sub-agy plugin install skill --dir DIR")
	}
	return hosts, nil
}

// confirmRule takes consent from --yes or from a person, never from a pipe.
func (c *call) confirmRule(explanation string) bool {
	if c.Bool("yes") || !term.IsTerminal(int(os.Stdin.Fd())) {
		c.view.Notice(explanation)
		return c.Bool("yes")
	}
	fmt.Fprintf(os.Stderr, "%s\n\nAdd the rule? [y/N] ", explanation)
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
