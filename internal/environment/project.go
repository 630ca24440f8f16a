// Package environment makes a tree into a place where the project runs. It
// brings in what git does not hold, and runs commands there under the sandbox.
package environment

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/worktree"
)

// WorkerVariable is set for all that a job runs, so that our hooks keep out of it.
const WorkerVariable = "SUB_AGY_WORKER"

// Options say whose commands will run, and for which checkout.
type Options struct {
	Config *config.Config
	State  store.Home
	Repo   worktree.Repo
	Key    string // what the project's jobs are stored under
	Trees  string // the folder for all trees of this project; it may not exist yet
	Plain  bool   // the project is a folder outside git
	Prefix string // the folder that the plan is relative to
	Origin string // the commit that the checkout's dependencies match, or ""
	Base   string // the commit that the job starts from, if that is known
	Setup  []string
	Checks int // how many jobs' checks may run at once; 0 is 1

	Job   string // its id, or "" for a command's own checks
	Owner string // the token of this process, which names its scratch folder and marks what it starts

	Agents []agent.Needs // of the job's agents, whose state the checks must not read
}

// Project holds what all trees of one job share.
type Project struct {
	Options
	// Dependencies looks through the checkout once, however many trees there are.
	Dependencies func() (*Dependencies, error)
	// Terms is a digest of all, beside the commit, that decides what a tree holds
	// and how commands fare in it: setup, settings and the checkout's dependencies.
	Terms func() (string, error)

	base    baseAccess
	secrets projectSecrets
}

// New returns the project's environment. ctx bounds what it does in the background.
func New(ctx context.Context, o Options) (*Project, error) {
	o.Config = o.Config.For(o.Repo.Root, o.Key)
	p := &Project{Options: o}
	p.Dependencies = sync.OnceValues(func() (*Dependencies, error) { return findDependencies(ctx, o) })
	p.Terms = sync.OnceValues(p.terms)
	if err := p.initAccess(); err != nil {
		return nil, o.State.Unusable(err)
	}
	return p, nil
}

func (p *Project) terms() (string, error) {
	dependencies, err := p.Dependencies()
	if err != nil {
		return "", err
	}
	installed, err := dependencies.digest()
	cfg := p.Config
	text := fmt.Appendf(nil, "%q %q %q %v %q %q %q %q", p.Repo.Root, p.Setup, installed,
		cfg.Sandbox, cfg.SandboxWritable, cfg.SandboxReadable, cfg.EnvPass, p.cachesID())
	return fmt.Sprintf("%x", sha256.Sum256(text)), err
}

// cachesID changes when the private homes are made afresh, since what was installed may lead into them.
func (p *Project) cachesID() string {
	if p.base.homes == nil {
		return ""
	}
	mark := filepath.Join(filepath.Dir(p.base.homes.Checks.Dir), "id")
	_ = os.Symlink(proc.NewToken(), mark) // the first to try decides
	id, _ := os.Readlink(mark)
	return id
}

// Scratch is a folder that lasts as long as this process.
func (p *Project) Scratch() string { return p.State.Scratch(p.Owner) }

// Use is what a tree is for.
type Use int

// The uses of a tree.
const (
	AgentWorktree Use = iota // a job's own, which its agent writes
	AgentInPlace             // the user's folder, which an agent writes
	AgentReads               // the checkout or a copy of a commit, which an agent only reads
	Checks                   // one that no agent touches
)

// Tree returns files as a place to run commands, and confines git's calls on
// them, since those may run filters.
func (p *Project) Tree(files *worktree.Tree, use Use, overlay string) *Tree {
	t := &Tree{Project: p, Files: files, Use: use, Overlay: overlay}
	files.Env, files.Sandbox = t.filterAccess()
	t.guardSecrets()
	return t
}
