package environment

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"subagy/worktree"
)

// installers are the JavaScript package managers, by their lock files.
var installers = []struct{ lock, command string }{
	{"pnpm-lock.yaml", "pnpm install --no-frozen-lockfile --prefer-offline --config.confirmModulesPurge=false"},
	{"yarn.lock", "yarn install"},
	{"bun.lock", "bun install"},
	{"bun.lockb", "bun install"},
	{"npm-shrinkwrap.json", npmInstall},
	{"package-lock.json", npmInstall},
}

const npmInstall = "npm install --no-save --no-audit --no-fund --prefer-offline"

// otherManifests declare dependencies that only setup knows how to install.
var otherManifests = []string{
	"pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "poetry.lock", "Pipfile", "Pipfile.lock",
	"Gemfile", "Gemfile.lock", "composer.json", "composer.lock", "go.mod", "Cargo.toml", "mix.exs",
}

// Installs returns the commands that bring the checkout's dependencies, which
// match one commit, up to those of another, which the tree holds. The last are the project's own setup.
func (t *Tree) Installs(ctx context.Context, from, to string) ([]Command, error) {
	changes, err := t.Files.Changes(ctx, from, to)
	var commands []Command
	for _, change := range changes {
		if name := path.Base(change.Path); (isLock(name) || name == "package.json") && t.AffectsInstall(ctx, change) {
			if install, ok := t.installer(path.Dir(change.Path)); ok && !slices.Contains(commands, install) {
				commands = append(commands, install)
			}
		}
	}
	return append(t.Project.setupCommands(), commands...), err
}

func isLock(name string) bool {
	return slices.ContainsFunc(installers, func(i struct{ lock, command string }) bool { return i.lock == name })
}

// IsManifest reports whether a file is one that says what to install.
func IsManifest(file string) bool {
	name := path.Base(file)
	return name == "package.json" || isLock(name) || slices.Contains(otherManifests, name) || strings.HasPrefix(name, "requirements") && path.Ext(name) == ".txt"
}

// AffectsInstall reports whether a change alters what a package manager would install.
func (t *Tree) AffectsInstall(ctx context.Context, change worktree.Change) bool {
	if path.Base(change.Path) == "package.json" {
		return !reflect.DeepEqual(t.needs(ctx, change.Path, change.Old), t.needs(ctx, change.Path, change.New))
	}
	return IsManifest(change.Path)
}

// DependencyFields are the keys of package.json that say what to install.
var DependencyFields = []string{
	"dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions",
}

// Manifest reads the top level of a package.json. One that is absent or broken is empty.
func Manifest(ctx context.Context, repo worktree.Repo, entry worktree.Entry) map[string]any {
	fields := map[string]any{}
	if entry.Regular() {
		text, _ := repo.Blob(ctx, entry.ID)
		_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &fields)
	}
	return fields
}

// needs is the part of a package.json that decides what node_modules holds.
// Its name counts, since a workspace is linked in under it. It is nil for a
// project that has nothing to install.
func (t *Tree) needs(ctx context.Context, file string, entry worktree.Entry) []any {
	manifest := Manifest(ctx, t.Files.Repo, entry)
	needs := []any{manifest["workspaces"]}
	for _, field := range DependencyFields {
		needs = append(needs, manifest[field])
	}
	if path.Dir(file) == "." && !slices.ContainsFunc(needs, func(need any) bool { return need != nil }) {
		return nil
	}
	return append(needs, manifest["name"], manifest["bin"])
}

// installer finds the package manager for the package in dir: that of the
// nearest lock file, or else npm beside the nearest installed modules. A
// package with neither, such as a test's fixture, needs none unless it is at the top.
func (t *Tree) installer(dir string) (Command, bool) {
	has := func(dir, name string) bool {
		_, err := os.Lstat(filepath.Join(t.Files.Dir, dir, name))
		return err == nil
	}
	for at := dir; ; at = path.Dir(at) {
		if has(at, "package.json") {
			for _, installer := range installers {
				if has(at, installer.lock) {
					return Command{installer.command, at}, true
				}
			}
			if has(at, "node_modules") || at == "." {
				return Command{npmInstall, at}, true
			}
		}
		if at == "." {
			return Command{}, false
		}
	}
}
