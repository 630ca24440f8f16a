package environment

import (
	"context"
	"encoding/json"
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

// doneBy reports whether a line of setup runs the same package manager's install.
func (i install) doneBy(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()/", r) })
	at := slices.Index(words, i.manager)
	return at >= 0 && (i.Dir == "." || strings.Contains(line, i.Dir)) && (at == len(words)-1 || slices.ContainsFunc(words[at:], func(word string) bool {
		return slices.Contains([]string{"install", "i", "ci", "sync", "create", "update", "--immutable", "--frozen-lockfile"}, word)
	}))
}

// DependencyFields are the keys of package.json that say what to install.
var DependencyFields = []string{
	"dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions",
}

// text returns a file's content, or "" if there is none.
func text(ctx context.Context, repo worktree.Repo, entry worktree.Entry) (content string) {
	if entry.Regular() {
		content, _ = repo.Blob(ctx, entry.ID) // the tree has just been filled from the same objects
	}
	return strings.TrimPrefix(content, "\uFEFF")
}

// Manifest reads the top level of a package.json. One that is absent or broken is empty.
func Manifest(ctx context.Context, repo worktree.Repo, entry worktree.Entry) map[string]any {
	fields := map[string]any{}
	_ = json.Unmarshal([]byte(text(ctx, repo, entry)), &fields)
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
	scripts, _ := manifest["scripts"].(map[string]any)
	return append(needs, manifest["name"], manifest["bin"], manifest["pnpm"], manifest["patchedDependencies"], scripts["postinstall"])
}
