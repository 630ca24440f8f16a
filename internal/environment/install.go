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
	needs   string // the requirements file, or the project's folder, that pip must be given
	first   string // a line that clears the way for it, or for a setup that stands in for it
}

// doneBy reports whether a line of setup makes the same install: it calls that package
// manager in the same folder, for all that the project declares and not for a package that it names.
func (i install) doneBy(line string) bool {
	dir := "."
	for step := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune("\n;&|()", r) }) {
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "", "=", " ").Replace(step))
		if len(words) == 2 && words[0] == "cd" {
			dir = path.Join(dir, words[1])
		} else if i.doneByStep(dir, words) {
			return true
		}
	}
	return false
}

func (i install) doneByStep(dir string, words []string) bool {
	if at := slices.IndexFunc(words, among("--prefix --cwd --dir --directory --project -C")); at >= 0 && at+1 < len(words) && i.manager != "conda" {
		dir, words = path.Join(dir, words[at+1]), slices.Concat(words[:at], words[at+2:])
	}
	at := slices.IndexFunc(words, func(word string) bool { return strings.TrimRight(path.Base(word), "3") == i.manager })
	if at < 0 || slices.ContainsFunc(words, among("-g --global")) || dir != i.Dir && i.manager != "pip" {
		return false
	}
	verb := slices.IndexFunc(words[at:], among("install i ci sync create update"))
	if verb < 0 { // Yarn needs none
		return at == 0 && i.manager == "yarn" && (len(words) == 1 || strings.HasPrefix(words[1], "-") && words[1] != "--version")
	}
	rest := words[at+verb+1:]
	if i.manager == "pip" { // it installs only what it is given
		return slices.ContainsFunc(rest, func(word string) bool {
			name, _, _ := strings.Cut(word, "[")
			return path.Join(dir, name) == i.needs
		})
	}
	rest = slices.DeleteFunc(slices.Clone(rest), among("--no-save --save --save-dev -D -S -E --no-package-lock"))
	return len(rest) == 0 || strings.ContainsAny(rest[0][:1], "->2")
}

// among returns a test for the words of a list that spaces separate.
func among(list string) func(string) bool {
	return func(word string) bool { return slices.Contains(strings.Fields(list), word) }
}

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
