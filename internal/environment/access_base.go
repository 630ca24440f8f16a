package environment

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"subagy/internal/config"
	"subagy/internal/environment/home"
	"subagy/internal/proc"
	"subagy/worktree"
)

// baseAccess is what any command of a job gets.
type baseAccess struct {
	env   proc.Env
	lfs   proc.Env    // more of that, where the git folder cannot be written
	rules *proc.Rules // nil with the sandbox off
	homes *home.Homes // likewise
	user  home.User

	agentTemp, checksTemp string
}

// initAccess settles the base access. It makes scratch folders for what
// commands need to write, where the usual place is closed to them.
func (p *Project) initAccess() (err error) {
	cfg, base := p.Config, &p.base
	base.user = home.NewUser(os.Environ())
	base.env = proc.AllowedEnv(cfg.EnvPass).With(WorkerVariable + "=1")
	base.agentTemp, base.checksTemp = os.TempDir(), os.TempDir()
	if !cfg.Sandbox {
		return nil
	}
	base.env = home.WithoutRegistryPasswords(base.env, cfg.EnvPass)
	named := make(chan []string, 1)
	go func() { named <- base.user.Named(base.env) }()
	granted := slices.Concat(cfg.SandboxReadable, cfg.SandboxWritable)
	base.homes, err = home.Open(context.Background(), home.Options{Root: p.State.Homes(), Key: p.Key, Repo: p.Repo, Env: os.Environ(), Granted: granted})
	if err != nil {
		return err
	}
	go home.Reclaim(p.State.Homes(), time.Now())
	base.rules = p.closedRules().Reading(p.installations(<-named)...).Unhiding(granted...).Writing(cfg.SandboxWritable...)

	// Tools keep caches there too, so an agent has a temporary folder that no check reads.
	base.agentTemp = filepath.Join(p.Scratch(), "t")
	if !base.rules.Grants(base.checksTemp) { // it holds something of the user's
		base.checksTemp = filepath.Join(p.Scratch(), "tmp")
	}
	made := []string{base.agentTemp, base.checksTemp}
	if !p.Plain && p.Repo.ReadyLFS() {
		lfs := filepath.Join(p.Scratch(), "lfs")
		base.lfs, made = []string{worktree.LFSStorage(lfs)}, append(made, lfs)
		base.rules = base.rules.Writing(lfs)
	}
	for _, dir := range made {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// closedRules shut the home folder, the checkout and other jobs, and leave the git folder readable.
func (p *Project) closedRules() *proc.Rules {
	user, repo := p.base.user, p.Repo
	trees, _ := p.Config.TreesRoot() // with none, there is none to close
	closed := []string{repo.Root, strings.TrimSuffix(repo.Common, "/.git"), string(p.State), trees}
	rules := proc.BaseRules(append([]string{p.Key, config.Path(), filepath.Dir(config.Path())}, append(closed, user.Home)...)...)
	rules.Protected = slices.DeleteFunc(rules.Protected, func(path string) bool { return path == user.Home }) // so that sandbox_writable can name it
	rules = rules.Hiding(closed...).Hiding(user.Home).Hiding(user.Logins()...).Hiding(p.neighboursSecrets()...)
	for _, file := range p.base.homes.Credentials() {
		if !proc.Within(file, repo.Root) {
			rules = rules.Hiding(file)
		}
	}
	objects := objectFolders(filepath.Join(repo.Common, "objects"), 5)
	rules.Touchable = objects // git touches an object that it would have written, so that none is pruned
	self, _ := os.Executable()
	return rules.Unhiding(repo.Common).Reading(objects...).Reading(self)
}

// objectFolders returns a repository's, and those that it borrows from.
func objectFolders(dir string, depth int) []string {
	dirs := []string{dir}
	list, _ := os.ReadFile(filepath.Join(dir, "info", "alternates"))
	for line := range strings.Lines(string(list)) {
		if other := strings.TrimSpace(line); other != "" && other[0] != '#' && depth > 0 {
			if !filepath.IsAbs(other) {
				other = filepath.Join(dir, other)
			}
			dirs = append(dirs, objectFolders(other, depth-1)...)
		}
	}
	return dirs
}

// installations leaves out the paths that hold the checkout, and so perhaps other projects.
func (p *Project) installations(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return proc.Within(p.Repo.Root, path) })
}
