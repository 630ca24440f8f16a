package environment

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/environment/python"
	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

// searchPaths are the variables through which a command could reach the checkout's code.
var searchPaths = []string{"PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV"}

// redirect returns env as it should be inside the tree: whatever led to the
// checkout's code, or to a folder that other trees build in, leads to the tree.
func (t *Tree) redirect(env proc.Env) (proc.Env, error) {
	files := t.Files
	number, err := t.number.take(t.Project.State.Numbers())
	if err != nil {
		return nil, err
	}
	if env = env.With(SlotVariable + "=" + number); files.Dir == files.Root {
		return env, nil
	}
	dependencies, err := t.Project.Dependencies()
	if err != nil {
		return nil, err
	}
	active, overlay := dependencies.active, t.activeOverlay(dependencies)
	if active != "" {
		if err := python.Overlay(active, overlay, files.Root, files.Dir); err != nil {
			return nil, err
		}
		if python.Active(env) == "" { // it is one that a tool keeps for the checkout
			env = env.With("VIRTUAL_ENV="+active, "PATH="+filepath.Join(active, "bin")+":"+env.Get("PATH"))
		}
	}
	if own := filepath.Join(t.Overlay, ownConda); python.IsCondaPrefix(own) {
		env = env.With("CONDA_PREFIX="+own, "PATH="+filepath.Join(own, "bin")+":"+env.Get("PATH"))
	}
	for _, name := range searchPaths {
		var entries []string
		for _, entry := range filepath.SplitList(env.Get(name)) {
			switch moved := fsutil.Rebase(entry, files.Root, files.Dir); {
			case active != "" && proc.Within(filepath.Clean(entry), active):
				entries = append(entries, fsutil.Rebase(entry, active, overlay))
			case moved == entry || fsutil.Exists(moved):
				entries = append(entries, moved)
			case name == "VIRTUAL_ENV":
				entries = append(entries, entry)
			default: // the command may yet build it, or else it holds the checkout's own tools
				entries = append(entries, moved, entry)
			}
		}
		if name == "PYTHONPATH" {
			imports, err := dependencies.imports.SearchPath(files.Root, files.Dir, filepath.Join(t.Overlay, "modules"))
			if err != nil {
				return nil, err
			}
			entries = append(entries, imports...)
		}
		if len(entries) > 0 {
			env = env.With(name + "=" + strings.Join(entries, ":"))
		}
	}
	return env.With(slices.Concat(t.cargoVariables(env), t.toolVariables(env, dependencies))...), nil
}

// activeOverlay is the tree's counterpart of the active virtualenv.
func (t *Tree) activeOverlay(dependencies *Dependencies) string {
	real := proc.RealPath(dependencies.active)
	if inTree := fsutil.Rebase(real, t.Files.Root, t.Files.Dir); inTree != real && python.IsVirtualenv(inTree) {
		return inTree
	}
	return filepath.Join(t.Overlay, "venv")
}

// toolVariables keep tools from taking the tree for a stranger, because its path is not the checkout's.
func (t *Tree) toolVariables(env proc.Env, dependencies *Dependencies) (entries []string) {
	has := func(name string) bool { return fsutil.Exists(filepath.Join(t.Files.Root, name)) }
	if has("node_modules/.modules.yaml") { // or pnpm would install before every script, going by times
		entries = append(entries, "pnpm_config_verify_deps_before_run=false", "npm_config_verify_deps_before_run=false")
	}
	if dependencies.active == "" && has("poetry.lock") { // or it would leave a virtualenv in its cache for each job
		entries = append(entries, "POETRY_VIRTUALENVS_IN_PROJECT=true")
	}
	if env.Get("CONDA_PREFIX") != "" || has("environment.yml") || has("environment.yaml") { // its list is in the user's home
		entries = append(entries, "CONDA_REGISTER_ENVS=false")
	}
	if slices.ContainsFunc(miseFiles, has) && miseTrusts(t.Files.Root) {
		trusted := append(filepath.SplitList(env.Get(miseVariable)), filepath.Dir(t.Files.Dir))
		if !t.ownsParent() {
			trusted[len(trusted)-1] = t.Files.Dir
		}
		entries = append(entries, miseVariable+"="+strings.Join(trusted, ":"))
	}
	return entries
}

const miseVariable = "MISE_TRUSTED_CONFIG_PATHS"

var miseFiles = []string{"mise.toml", ".mise.toml", "mise.local.toml", ".mise/config.toml", "mise/config.toml", ".config/mise.toml", ".config/mise/config.toml"}

// miseTrusts reports whether the user has told mise to trust the settings of the checkout at root.
func miseTrusts(root string) bool {
	home, _ := os.UserHomeDir()
	under := func(variable, usual string) string {
		if dir := os.Getenv(variable); dir != "" {
			return filepath.Join(dir, "mise")
		}
		return filepath.Join(home, usual, "mise")
	}
	var global struct {
		Settings struct {
			Trusted []string `toml:"trusted_config_paths"`
		}
	}
	fsutil.ReadTOML(filepath.Join(under("XDG_CONFIG_HOME", ".config"), "config.toml"), &global)
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv(miseVariable)), global.Settings.Trusted) {
		if proc.Within(root, proc.RealPath(fsutil.Rebase(dir, "~", home))) {
			return true
		}
	}
	links := filepath.Join(cmp.Or(os.Getenv("MISE_STATE_DIR"), under("XDG_STATE_HOME", ".local/state")), "trusted-configs")
	entries, _ := os.ReadDir(links)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		trusted, _ := os.Readlink(filepath.Join(links, entry.Name()))
		return trusted == root || filepath.Dir(trusted) == root && slices.Contains(miseFiles, filepath.Base(trusted))
	})
}
