package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"
)

// RepoFile is the name of a repository's settings, at the top of its checkout.
const RepoFile = ".subagy.toml"

var (
	// BuiltInAgents are the back ends that need no [agents.NAME] table.
	BuiltInAgents = []string{"agy", "gemini", "codex", "claude", "opencode", "qwen", "kimi"}
	repoKeys      = []string{"checks", "setup", "parallel_checks"}
	userKeys      = []string{
		"default_agent", "default_model", "default_effort", "default_timeout",
		"queue_timeout", "check_timeout", "quota_wait",
		"max_concurrent", "max_retries", "max_repairs",
		"agy_bin", "agents", "sandbox", "sandbox_writable", "sandbox_readable", "env_pass", "notify",
		"reviewer", "escalate", "tree_root", "projects",
	}
)

// Default returns the settings of a user with no file.
func Default() *Config {
	return &Config{
		DefaultAgent:    "agy",
		DefaultTimeout:  30 * time.Minute,
		QueueTimeout:    2 * time.Hour,
		CheckTimeout:    10 * time.Minute,
		QuotaWait:       6 * time.Hour,
		MaxConcurrent:   3,
		MaxRetries:      1,
		MaxRepairs:      2,
		AgyBin:          "agy",
		Agents:          map[string]Agent{},
		Sandbox:         true,
		SandboxWritable: []string{},
		EnvPass:         []string{},
		Notify:          []string{},
	}
}

// Load reads the file at Path over the defaults. The file need not exist.
func Load() (*Config, error) {
	settings, err := readSettings(Path())
	if err != nil {
		return nil, err
	}
	c := Default()
	for _, s := range settings {
		if err := c.set(s); err != nil {
			return nil, err
		}
	}
	for _, s := range settings {
		if err := c.checkAgent(s); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Config) set(s setting) (err error) {
	if s.key[0] == "agents" {
		return c.setAgent(s)
	}
	if s.key[0] == "projects" {
		return c.setProject(s)
	}
	switch key := s.name(); key {
	case "default_agent":
		c.DefaultAgent, err = s.word("codex")
		c.DefaultAgent = cmp.Or(c.DefaultAgent, "agy")
	case "default_model":
		c.DefaultModel, err = s.word("model-name")
	case "default_effort":
		c.DefaultEffort, err = s.effort()
	case "default_timeout":
		c.DefaultTimeout, err = s.duration()
	case "queue_timeout":
		c.QueueTimeout, err = s.duration()
	case "check_timeout":
		c.CheckTimeout, err = s.duration()
	case "quota_wait":
		c.QuotaWait, err = s.duration()
	case "max_concurrent":
		c.MaxConcurrent, err = s.count(1)
	case "max_retries":
		c.MaxRetries, err = s.count(0)
	case "max_repairs":
		c.MaxRepairs, err = s.count(0)
	case "agy_bin":
		if c.AgyBin, err = s.word("~/.local/bin/agy"); err == nil {
			c.AgyBin, err = s.program(cmp.Or(c.AgyBin, "agy"))
		}
	case "sandbox":
		c.Sandbox, err = s.onOff()
	case "sandbox_writable":
		c.SandboxWritable, err = s.folders()
	case "sandbox_readable":
		c.SandboxReadable, err = s.folders()
	case "reviewer":
		c.Reviewer, err = s.word("codex")
	case "escalate":
		c.Escalate, err = s.list(`["claude:opus"]`)
	case "tree_root":
		if c.TreeRoot, err = s.word("~/work/jobs"); err == nil && c.TreeRoot != "" {
			c.TreeRoot, err = s.path(c.TreeRoot)
		}
	case "env_pass":
		c.EnvPass, err = s.variables()
	case "notify":
		c.Notify, err = s.command()
	case "checks", "setup", "parallel_checks":
		return s.errorf("%s is a repository's setting", key).Hintf("Move it to %s at the top of the repository.", RepoFile)
	default:
		return s.unknown(s.key[0], userKeys)
	}
	return err
}

// setAgent takes [agents], [agents.NAME], or a key under one of them.
func (c *Config) setAgent(s setting) error {
	last := s.key[len(s.key)-1]
	switch {
	case len(s.key) < 3 && s.kind == unstable.Table:
		return nil
	case len(s.key) > 1 && slices.Contains(userKeys, last):
		return s.errorf("%s falls under [%s], where it has no meaning", last, s.key[0]).
			Hintf("Move it above the first [agents.NAME] line.")
	case len(s.key) < 3:
		return s.errorf("%s must be a table", s.name()).
			Hintf(`Write a line [agents.NAME], and under it command = ["my-agent", "--flag"].`)
	case len(s.key) > 3 || last != "command" && last != "acp":
		return s.unknown(last, []string{"command", "acp"})
	case c.Agents[s.key[1]].Command != nil:
		return s.errorf("the agent %q has both command and acp", s.key[1]).
			Hintf("Keep acp if the program speaks the Agent Client Protocol, and otherwise command.")
	}
	command, err := s.command()
	c.Agents[s.key[1]] = Agent{Command: command, ACP: last == "acp"}
	return err
}

// checkAgent refuses a setting that names an agent which cannot be run. It
// needs the whole file to have been read.
func (c *Config) checkAgent(s setting) error {
	switch {
	case s.key[0] == "default_agent":
		known := slices.Concat(BuiltInAgents, slices.Sorted(maps.Keys(c.Agents)))
		if slices.Contains(known, c.DefaultAgent) {
			return nil
		}
		err := s.errorf("default_agent: there is no agent %q", c.DefaultAgent)
		if near, ok := Nearest(c.DefaultAgent, known); ok {
			return err.Hintf("Did you mean %s?", near)
		}
		return err.Hintf("Choose from %s, or define it under [agents.NAME].", strings.Join(known, ", "))
	case s.key[0] == "agents" && len(s.key) > 1 && len(c.Agents[s.key[1]].Command) == 0:
		return s.errorf("the agent %q has no command", s.key[1]).Hintf(`Give it one: command = ["my-agent", "--flag"]`)
	}
	return nil
}

// LoadRepo reads RepoFile in the checkout whose top is root. The file need not exist.
func LoadRepo(root string) (Repo, error) {
	settings, err := readSettings(filepath.Join(root, RepoFile))
	if err != nil {
		return Repo{}, err
	}
	repo := Repo{Checks: []string{}, Setup: []string{}}
	for _, s := range settings {
		switch key := s.name(); {
		case key == "checks":
			repo.Checks, err = s.commands(`["go vet ./...", "go test ./..."]`)
		case key == "setup":
			repo.Setup, err = s.commands(`["npm ci"]`)
		case key == "parallel_checks":
			repo.ParallelChecks, err = s.count(1)
		case slices.Contains(userKeys, s.key[0]):
			err = s.errorf("a repository may not set %s, only checks, setup and parallel_checks", s.key[0]).Hintf("Move it to %s.", Path())
		default:
			err = s.unknown(s.key[0], repoKeys)
		}
		if err != nil {
			return Repo{}, err
		}
	}
	return repo, nil
}
