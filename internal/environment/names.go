package environment

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/detect"
	"subagy/internal/environment/python"
	"subagy/internal/fsutil"
)

// installedBeside gives the folders that hold dependencies when they lie beside a certain manifest.
var installedBeside = map[string][]string{
	"vendor":  {"composer.json", "Gemfile", "go.mod"},
	"bundle":  {"../Gemfile"},
	".bundle": {"Gemfile"},
	"deps":    {"mix.exs"},
}

// isInstalled reports whether an ignored path under root is one that installing
// a project leaves in it, and that serves a copy of the project as it is.
func isInstalled(root, name string) bool {
	dir, base := path.Split(name)
	return base == nodeModules || path.Ext(base) == ".egg-info" || base == "_version.py" ||
		base == ".yarn" || strings.Contains("/"+dir, "/.yarn/") || slices.Contains(detect.NodeLocks, base) || base == "Cargo.lock" || base == "uv.lock" ||
		slices.ContainsFunc(installedBeside[base], func(manifest string) bool { return fsutil.Exists(filepath.Join(root, dir, manifest)) })
}

// leftBySetup are what setting a project up leaves in it, whatever its code says.
var leftBySetup = []string{".env", "vendor", "deps", ".bundle", ".pnp.cjs", ".pnp.loader.mjs", ".pnp.data.json", ".tox", ".nox", ".pixi"}

// IsDependency reports whether an untracked path of the tree was installed, and not built from the project's code.
func (t *Tree) IsDependency(name string) bool {
	full := filepath.Join(t.Files.Dir, name)
	return isInstalled(t.Files.Dir, name) || slices.Contains(leftBySetup, path.Base(name)) || name == ".husky/_" ||
		python.IsVirtualenv(full) || python.IsCondaPrefix(full)
}

// isToolCache picks out the folders in node_modules where tools keep what they built from the project's code.
func isToolCache(name string) bool {
	dir, base := path.Split(name)
	return strings.HasSuffix(dir, nodeModules+"/") && slices.Contains([]string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro"}, base)
}

// agentFolders hold instructions, beside settings and logins that no job is given.
var agentFolders = []string{".claude", ".gemini", ".agent", ".agents", ".qwen"}

// isInstructions reports whether agents read a file or a folder for how to work on the project.
func isInstructions(name string) bool {
	dir, base := path.Split(name)
	return slices.Contains([]string{"AGENTS.md", "AGENTS.override.md", "GEMINI.md", "CLAUDE.md", "CLAUDE.local.md", "QWEN.md"}, base) ||
		slices.Contains(agentFolders, path.Base(dir)) && (base == "rules" || base == "skills")
}
