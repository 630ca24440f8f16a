package environment

import (
	"os"
	"path/filepath"
	"slices"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/proc"
	"subagy/worktree"
)

// Role is the kind of command that runs, which decides what it may reach.
type Role int

// The roles of a project's own commands.
const (
	ForSetup Role = iota // setup, and our own installs
	ForChecks
)

// baseAccess is what any command of a job gets.
type baseAccess struct {
	env   proc.Env
	lfs   proc.Env    // more of that, where the git folder cannot be written
	rules *proc.Rules // nil with the sandbox off
}

// initAccess settles the base access. It makes scratch folders for what
// commands need to write, where the usual place is closed to them.
func (p *Project) initAccess() error {
	cfg, base := p.Config, &p.base
	if cfg.Sandbox {
		base.rules = proc.BaseRules([]string{p.Repo.Root, p.Key, string(p.State), config.Path(), filepath.Dir(config.Path())}, cfg.SandboxWritable)
	}
	var made []string
	temp := os.TempDir()
	if !base.rules.Grants(temp) { // it holds something of the user's
		temp = filepath.Join(p.Scratch(), "tmp")
		made = append(made, temp)
	}
	base.env = proc.AllowedEnv(cfg.EnvPass).With(WorkerVariable+"=1", "TMPDIR="+temp)
	if cfg.Sandbox && !p.Plain && p.Repo.ReadyLFS() {
		lfs := filepath.Join(p.Scratch(), "lfs")
		base.lfs, made = []string{worktree.LFSStorage(lfs)}, append(made, lfs)
	}
	for _, dir := range made {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	base.rules = base.rules.With(made...)
	return nil
}

// filterAccess is for git's calls on the tree's files.
func (t *Tree) filterAccess() (proc.Env, *proc.Rules) {
	p := t.Project
	env, rules := p.base.env.With(p.base.lfs...), p.base.rules
	switch t.Use {
	case AgentInPlace: // there the agent may commit, and LFS must keep what it does
		return p.base.env, rules.Opening(p.Repo.Root, p.Key)
	case Checks:
		for _, needs := range p.Agents {
			rules = rules.Hiding(slices.Concat(needs.Dirs, needs.Files)...)
		}
		if worktrees := p.State.Worktree(""); !proc.Within(p.Repo.Root, worktrees) {
			rules = rules.Hiding(worktrees)
		}
	}
	return env, rules
}

// access is for the project's own commands in the tree.
func (t *Tree) access(Role) (proc.Env, *proc.Rules, error) { return t.writing(t.Files.Env) }

func (t *Tree) writing(env proc.Env) (proc.Env, *proc.Rules, error) {
	if err := os.MkdirAll(t.Spare, 0o700); err != nil {
		return nil, nil, err
	}
	env, err := redirect(t.Files, env, t.Spare)
	return env, t.Files.Sandbox.With(t.Files.Dir, t.Spare), err
}

// AgentAccess gives an agent what any command in the tree has, and its own
// sign-in and state. It can also write the folder scratch, and read files.
func (t *Tree) AgentAccess(needs agent.Needs, scratch, files string) (env proc.Env, rules *proc.Rules, err error) {
	for _, dir := range needs.Dirs {
		_ = os.MkdirAll(dir, 0o700) // if it matters, the agent will say so
	}
	env, rules = proc.AllowedEnv(needs.Env).With(t.Files.Env...), t.Files.Sandbox
	if t.Use != AgentReads {
		if env, rules, err = t.writing(env); err != nil {
			return nil, nil, err
		}
	}
	own := slices.Concat(needs.Dirs, needs.Files)
	return env, rules.With(own...).With(scratch).Revealing(own...).Revealing(needs.Reads...).Revealing(files), nil
}
