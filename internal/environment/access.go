package environment

import (
	"os"
	"path/filepath"
	"slices"

	"subagy/internal/agent"
	"subagy/internal/environment/home"
	"subagy/internal/proc"
)

// Role is the kind of command that runs, which decides what it may reach.
type Role int

// The roles of a project's own commands.
const (
	ForSetup Role = iota // setup, and our own installs
	ForChecks
)

// home is the private home of the tree's commands. There is none with the sandbox off.
func (t *Tree) home() *home.Home {
	switch homes := t.Project.base.homes; {
	case homes == nil:
		return nil
	case t.Use == Checks:
		return homes.Checks
	default:
		return homes.Agents
	}
}

// common is what any command in the tree gets, given its access to a private home.
func (t *Tree) common(private home.Access) (proc.Env, *proc.Rules) {
	p, files := t.Project, t.Files
	env, rules, temp := p.base.env, p.base.rules, p.base.agentTemp
	switch t.Use {
	case AgentInPlace: // there the agent may commit, and LFS must keep what it does
		rules = rules.Unprotecting(p.Repo.Root, p.Key)
	case Checks:
		temp = p.base.checksTemp
		for _, needs := range p.Agents {
			rules = rules.Hiding(slices.Concat(needs.Dirs, needs.Files)...)
		}
		fallthrough
	default:
		env = env.With(p.base.lfs...)
	}
	rules = rules.Writing(private.Writable...).Writing(temp).Reading(p.installations(private.Readable)...).Reading(files.GitDir)
	return env.With("TMPDIR=" + temp).With(private.Env...), rules
}

// filterAccess is for git's calls on the tree's files.
func (t *Tree) filterAccess() (proc.Env, *proc.Rules) {
	if t.home() == nil {
		return t.common(home.Access{})
	}
	env, rules := t.common(t.home().ForFilter())
	return env, rules.Unhiding(t.Files.Dir)
}

// access is for the project's own commands in the tree.
func (t *Tree) access(role Role) (env proc.Env, rules *proc.Rules, err error) {
	var private home.Access
	switch {
	case t.home() == nil:
	case role == ForSetup:
		private, err = t.home().ForSetup()
	default:
		private, err = t.home().ForChecks()
	}
	if err != nil {
		return nil, nil, t.Project.State.Unusable(err)
	}
	env, rules = t.common(private)
	return t.writing(env, rules.Unhiding(private.Credentials...))
}

// writing lets a command write the tree, and read what the tree borrows.
func (t *Tree) writing(env proc.Env, rules *proc.Rules) (proc.Env, *proc.Rules, error) {
	if err := os.MkdirAll(t.Overlay, 0o700); err != nil {
		return nil, nil, err
	}
	env, err := t.redirect(env)
	if rules == nil || err != nil {
		return env, nil, err
	}
	user := t.Project.base.user
	rules = rules.Writing(t.Files.Dir, t.Overlay).Reading(user.SettingsAbove(t.Files.Dir)...)
	for _, path := range t.Borrowed() {
		rules = rules.Reading(path).Reading(user.Installation(filepath.Join(path, "bin", "python"))...).Hiding(envFilesIn(path)...)
	}
	return env, rules, nil
}

// AgentAccess gives an agent what any command in the tree has, and its own
// program, sign-in and state. It can also write the folder scratch, and read files.
func (t *Tree) AgentAccess(needs agent.Needs, scratch, files string) (env proc.Env, rules *proc.Rules, err error) {
	for _, dir := range needs.Dirs {
		_ = os.MkdirAll(dir, 0o700) // if it matters, the agent will say so
	}
	p, own := t.Project, slices.Concat(needs.Dirs, needs.Files)
	var private home.Access
	if t.home() != nil {
		if private, err = t.home().ForAgent(slices.Concat(own, needs.Reads)); err != nil {
			return nil, nil, p.State.Unusable(err)
		}
	}
	env, rules = t.common(private)
	signIn := proc.Env(os.Environ()).Only(needs.Env)
	if t.Use == AgentReads {
		rules, err = t.reading(rules)
	} else {
		env, rules, err = t.writing(env, rules)
	}
	programs := p.base.user.Named(signIn)
	for _, word := range needs.Command {
		for _, path := range p.base.user.PathsIn(word) {
			programs = append(programs, p.base.user.Installation(path)...)
		}
	}
	rules = rules.Reading(p.installations(programs)...).Reading(files).Reading(t.ownLogs()...)
	rules = rules.Writing(own...).Writing(scratch).UnhidingAllIn(own...).Unhiding(needs.Reads...)
	sealed := slices.DeleteFunc(slices.Clone(needs.Settings), func(path string) bool { return slices.Contains(p.Config.SandboxWritable, path) })
	return signIn.With(env...), rules.Reading(needs.Settings...).Sealing(sealed...), err
}

// ownLogs are the prompts and the checks' logs of the job's rounds so far.
func (t *Tree) ownLogs() (dirs []string) {
	p := t.Project
	if p.Job == "" || t.Use == AgentReads {
		return nil
	}
	for n := 1; ; n++ {
		dir := p.State.Job(p.Job).Round(n)
		if _, err := os.Stat(dir); err != nil {
			return dirs
		}
		dirs = append(dirs, dir)
	}
}

// reading lets an agent read the tree, but not the secrets that git ignores there.
func (t *Tree) reading(rules *proc.Rules) (*proc.Rules, error) {
	p, dir := t.Project, t.Files.Dir
	if rules == nil || dir == p.base.user.Home {
		return rules, nil
	}
	rules = rules.Unhiding(dir).Reading(p.base.user.SettingsAbove(dir)...)
	if dir != p.Repo.Root {
		return rules, nil
	}
	secrets, err := p.secretFiles()
	return rules.Hiding(secrets...).Unhiding(p.Config.SandboxReadable...), err
}
