package environment

import (
	"context"
	"path"
	"reflect"
	"slices"
	"strings"

	"subagy/internal/detect"
	"subagy/worktree"
)

// AffectsInstall reports whether a change alters what a package manager would install.
func (t *Tree) AffectsInstall(ctx context.Context, change worktree.Change) bool {
	if path.Base(change.Path) == "package.json" {
		return !reflect.DeepEqual(t.needs(ctx, change.Path, change.Old), t.needs(ctx, change.Path, change.New))
	}
	return detect.IsManifest(change.Path) || len(t.staleModules(change.Path)) > 0 || path.Ext(change.Path) == ".prisma"
}

// Installs returns the commands that bring the checkout's dependencies, which
// match one commit and have been copied, up to those of another, which the
// tree holds. They end with the project's setup, and repeat nothing that it does.
func (t *Tree) Installs(ctx context.Context, from, to string) ([]Command, error) {
	changes, err := t.Files.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	dependencies, err := t.Project.Dependencies()
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c worktree.Change) bool { return !t.AffectsInstall(ctx, c) })
	var commands []Command
	for _, install := range slices.Concat(t.nodeInstalls(worktree.Paths(changes), dependencies), t.pythonInstalls(ctx, changes, dependencies)) {
		if install.first != "" {
			commands = append(commands, Command{install.first, install.Dir})
		}
		if !slices.ContainsFunc(t.Project.Setup, install.doneBy) {
			commands = append(commands, install.Command)
		}
	}
	var distinct []Command
	for _, command := range commands {
		if !slices.Contains(distinct, command) {
			distinct = append(distinct, command)
		}
	}
	return append(distinct, t.Project.setupCommands()...), nil
}

// install is a package manager's command.
type install struct {
	Command
	manager string
	first   string // a line that clears the way for it, or for a setup that stands in for it
}

// doneBy reports whether a line of setup makes the same install: it calls that
// package manager for all that the project declares, and not for a package that it names.
func (i install) doneBy(line string) bool {
	if i.Dir != "." && !strings.Contains(line, i.Dir) {
		return false
	}
	return slices.ContainsFunc(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("\n;&|()", r) }), func(step string) bool {
		words := strings.Fields(step)
		at := slices.IndexFunc(words, func(word string) bool { return strings.TrimRight(path.Base(word), "3") == i.manager })
		if at < 0 || slices.Contains(words, "-g") || slices.Contains(words, "--global") {
			return false
		}
		verb := slices.IndexFunc(words[at:], func(word string) bool { return slices.Contains(installVerbs, word) })
		if verb < 0 { // Yarn needs none
			return at == 0 && i.manager == "yarn" && (len(words) == 1 || strings.HasPrefix(words[1], "-") && words[1] != "--version")
		}
		// Pip installs nothing unless it is given a manifest or a folder.
		rest := words[at+verb+1:]
		if i.manager == "pip" {
			return slices.ContainsFunc(rest, func(word string) bool {
				return detect.IsManifest(word) || strings.HasPrefix(strings.Trim(word, `"'`), ".")
			})
		}
		return len(rest) == 0 || strings.ContainsAny(rest[0][:1], "->2")
	})
}

var installVerbs = []string{"install", "i", "ci", "sync", "create", "update"}

// text returns a file's content, or "" if there is none.
func text(ctx context.Context, repo worktree.Repo, entry worktree.Entry) (content string) {
	if entry.Regular() {
		content, _ = repo.Blob(ctx, entry.ID) // the tree has just been filled from the same objects
	}
	return strings.TrimPrefix(content, "\uFEFF")
}

// needs is the part of a package.json that decides what node_modules holds.
// Its name counts, since a workspace is linked in under it. It is nil for a
// project that has nothing to install.
func (t *Tree) needs(ctx context.Context, file string, entry worktree.Entry) []any {
	manifest := detect.PackageFields(text(ctx, t.Files.Repo, entry))
	needs := []any{manifest["workspaces"]}
	for _, field := range detect.DependencyFields {
		needs = append(needs, manifest[field])
	}
	if path.Dir(file) == "." && !slices.ContainsFunc(needs, func(need any) bool { return need != nil }) {
		return nil
	}
	scripts, _ := manifest["scripts"].(map[string]any)
	return append(needs, manifest["name"], manifest["bin"], manifest["pnpm"], manifest["patchedDependencies"], scripts["postinstall"])
}
