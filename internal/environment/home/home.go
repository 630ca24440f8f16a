// Package home gives a project's jobs home folders of their own, so that nothing
// they write is trusted by the user's tools, and says what they may read of the
// user's. A private home holds caches seeded from the user's, copies of tools'
// settings without their credentials, and links to the user's toolchains.
package home

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"subagy/internal/proc"
	"subagy/internal/secret"
	"subagy/worktree"
)

// Options say whose homes to open.
type Options struct {
	Root    string // the folder for the homes of all projects
	Key     string // names the project
	Repo    worktree.Repo
	Env     proc.Env // the user's whole environment
	Granted []string // paths that the user lets a job read or write
}

// Homes are a project's two private homes. What an agent writes in its own, no check reads.
type Homes struct {
	Agents, Checks *Home

	options  Options
	user     User
	dir      string
	inUse    *os.File // locked, so that Reclaim keeps away
	settings []settingsFile
	git      gitSettings
	readable []string
}

// Home is a private home folder, made when it is first needed.
type Home struct {
	Dir string

	homes        *Homes
	prepare      func() error
	prepareSetup func() error
	tools        []string // whose manifests the project has
	lacking      bool     // a cache needs more than to catch up
	seeded       chan struct{}
}

func projectDir(root, key string) string {
	name := strings.TrimLeft(filepath.Base(strings.TrimSuffix(key, "/.git")), ".")
	return filepath.Join(root, fmt.Sprintf("%.20s-%.4x", strings.ReplaceAll(name, " ", "-"), sha256.Sum256([]byte(key))))
}

// Open reads the user's settings, and keeps the project's homes from being reclaimed while it is reachable.
func Open(ctx context.Context, o Options) (*Homes, error) {
	h := &Homes{options: o, user: NewUser(o.Env), dir: projectDir(o.Root, o.Key)}
	var err error
	if h.inUse, err = use(h.dir); err != nil {
		return nil, err
	}
	h.settings = h.user.readSettings(o.Granted)
	if h.git, err = h.flattenGit(ctx); err != nil {
		return nil, err
	}
	h.readable = h.findReadable()
	h.Agents, h.Checks = h.newHome("agents"), h.newHome("checks")
	return h, nil
}

func (h *Homes) newHome(name string) *Home {
	home := &Home{Dir: filepath.Join(h.dir, name), homes: h}
	home.prepare, home.prepareSetup = sync.OnceValue(home.fill), sync.OnceValue(home.fillForSetup)
	return home
}

// Access is what a command is given to use a home.
type Access struct {
	Env         []string
	Writable    []string
	Readable    []string
	Credentials []string // files that are hidden from other commands
}

// ForFilter is for git, and the filters that it runs. They keep the user's HOME,
// so that ~ in a setting means what it did. It needs no seeded caches.
func (h *Home) ForFilter() Access {
	return Access{
		Env:      append(h.variables(true, h.Dir), "GIT_CONFIG_GLOBAL="+h.homes.git.config()),
		Writable: []string{h.Dir},
		Readable: slices.Clone(h.homes.readable),
	}
}

// ForAgent is for an agent, which keeps the user's HOME since its login is there.
// own are the paths of its state, for a program that finds them by an XDG variable.
func (h *Home) ForAgent(own []string) (Access, error) {
	if err := h.prepare(); err != nil {
		return Access{}, err
	}
	h.awaitSeeding()
	access := h.ForFilter()
	// These keep zsh, and a first bash whose input is a socket, from startup files that they cannot read.
	access.Env = append(access.Env, "ZDOTDIR="+h.Dir, "SHLVL=1")
	return h.finish(access), h.linkAll(own)
}

// ForChecks is for the project's commands, whose HOME is the private one.
func (h *Home) ForChecks() (Access, error) {
	if err := h.prepare(); err != nil {
		return Access{}, err
	}
	if h.lacking || h == h.homes.Checks {
		<-h.seeded
	}
	return h.finish(Access{
		Env:      append(h.variables(false, h.Dir), "HOME="+h.Dir),
		Writable: []string{h.Dir},
		Readable: slices.Clone(h.homes.readable),
	}), nil
}

// ForSetup is ForChecks with the user's credentials for package registries.
func (h *Home) ForSetup() (Access, error) {
	access, err := h.ForChecks()
	if err != nil {
		return access, err
	}
	if len(h.homes.withCredentials()) > 0 {
		err = h.prepareSetup()
		access.Env = append(h.variables(true, h.setupDir()), "HOME="+h.setupDir())
		access.Env = append(access.Env, h.toolVariables()...)
		access.Writable = append(access.Writable, h.setupDir())
		access.Credentials = h.homes.Credentials()
	}
	access.Env = append(access.Env, h.homes.registryVariables()...)
	return access, err
}

// finish adds what depends on the project's tools.
func (h *Home) finish(access Access) Access {
	access.Env = slices.Concat(access.Env, h.toolVariables(), h.yarnVariables(), h.miseVariables())
	access.Writable = append(access.Writable, h.pnpmLocks()...)
	return access
}

// findReadable lists what the links and settings in a private home lead to.
func (h *Homes) findReadable() []string {
	paths := slices.Concat([]string{h.sharedDir()}, h.git.Readable, h.user.cacheSources(), h.user.toolchains())
	for _, file := range h.settings {
		if file.searched && len(file.secrets) == 0 {
			paths = append(paths, file.source)
		}
		paths = append(paths, h.user.pathsInSettings(file.clean)...)
	}
	return paths
}

// sharedDir holds files that every command reads and none writes.
func (h *Homes) sharedDir() string { return filepath.Join(h.dir, "shared") }

// Secrets returns the credentials that setup is given, and could print.
func (h *Homes) Secrets() []secret.Secret {
	found := secret.InVariables(h.registryVariables())
	for _, file := range h.withCredentials() {
		found = append(found, file.secrets...)
	}
	return found
}

// UserPath returns the user's own counterpart of a path in a private home, or "".
func (h *Homes) UserPath(path string) string {
	for _, dir := range []string{h.Agents.Dir, h.Checks.Dir, h.Agents.setupDir(), h.Checks.setupDir()} {
		if name, ok := strings.CutPrefix(path, dir+"/"); ok {
			return h.user.path(name)
		}
	}
	return ""
}
