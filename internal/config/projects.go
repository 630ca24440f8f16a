package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Project is the user's settings for the projects at or under one folder.
type Project struct {
	EnvPass         []string // as are the next two, added to those of every project
	SandboxWritable []string
	SandboxReadable []string
	CheckTimeout    *time.Duration
}

var projectKeys = []string{"env_pass", "sandbox_writable", "sandbox_readable", "check_timeout"}

// setProject takes [projects], [projects."PATH"], or a key under one of them.
func (c *Config) setProject(s setting) error {
	const form = `Write a line [projects."~/work/app"], and under it env_pass = ["DATABASE_URL"].`
	last := s.key[len(s.key)-1]
	switch {
	case len(s.key) == 1 && s.kind == unstable.Table:
		return nil
	case len(s.key) < 3 && s.kind != unstable.Table:
		return s.errorf("%s must be a table", s.name()).Hintf(form)
	case !filepath.IsAbs(s.key[1]) && !strings.HasPrefix(s.key[1]+"/", "~/"):
		return s.errorf("%s: a project is named by its whole path, or one that starts with ~/", s.name()).Hintf(form)
	case len(s.key) == 2:
		return nil
	case slices.Contains(userKeys, last) && !slices.Contains(projectKeys, last):
		return s.errorf("%s falls under [projects], where it has no meaning", last).Hintf("Move it above the first line in brackets.")
	case len(s.key) > 3 || !slices.Contains(projectKeys, last):
		return s.unknown(last, projectKeys)
	}
	dir, err := s.path(s.key[1])
	if err != nil {
		return err
	}
	project := c.Projects[dir]
	switch last {
	case "env_pass":
		project.EnvPass, err = s.variables()
	case "sandbox_writable":
		project.SandboxWritable, err = s.folders()
	case "sandbox_readable":
		project.SandboxReadable, err = s.folders()
	case "check_timeout":
		project.CheckTimeout = new(time.Duration)
		*project.CheckTimeout, err = s.duration()
	}
	if c.Projects == nil {
		c.Projects = map[string]Project{}
	}
	c.Projects[dir] = project
	return err
}

// For returns the settings of one project, given the real paths of its checkout and its git folder.
func (c *Config) For(paths ...string) *Config {
	own := *c
	own.Projects = nil
	for _, dir := range slices.Sorted(maps.Keys(c.Projects)) { // outer folders first
		real, err := filepath.EvalSymlinks(dir)
		if err != nil || !slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path+"/", strings.TrimSuffix(real, "/")+"/") }) {
			continue
		}
		project := c.Projects[dir]
		own.EnvPass = slices.Concat(own.EnvPass, project.EnvPass)
		own.SandboxWritable = slices.Concat(own.SandboxWritable, project.SandboxWritable)
		own.SandboxReadable = slices.Concat(own.SandboxReadable, project.SandboxReadable)
		if project.CheckTimeout != nil {
			own.CheckTimeout = *project.CheckTimeout
		}
	}
	return &own
}
