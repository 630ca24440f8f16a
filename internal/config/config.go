// Package config reads the user's settings and a repository's .subagy.toml.
package config

import "time"

// Config is the user's settings, with defaults filled in.
type Config struct {
	DefaultAgent   string
	DefaultModel   string
	DefaultEffort  string
	DefaultTimeout time.Duration // 0 is none, as for the other timeouts
	QueueTimeout   time.Duration
	CheckTimeout   time.Duration
	QuotaWait      time.Duration // 0 never waits
	MaxConcurrent  int
	MaxRetries     int
	MaxRepairs     int

	Reviewer string // NAME or NAME:MODEL, as is each of Escalate
	Escalate []string
	TreeRoot string // "" is the usual place; see Trees

	AgyBin string // a name to look up, or an absolute path
	Agents map[string]Agent

	Sandbox         bool
	SandboxWritable []string // absolute
	SandboxReadable []string // absolute
	EnvPass         []string
	Notify          []string

	Projects map[string]Project // by absolute path; see For
}

// Agent is an [agents.NAME] table.
type Agent struct {
	Command []string
	ACP     bool // the program speaks the Agent Client Protocol
}

// Repo is a repository's .subagy.toml.
type Repo struct {
	Checks []string
	Setup  []string

	ParallelChecks int // how many jobs may run their checks at once; 0 if it does not say
}
