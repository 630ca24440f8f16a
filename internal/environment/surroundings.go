package environment

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/config"
	"subagy/internal/environment/home"
	"subagy/internal/fsutil"
	"subagy/internal/lazy"
	"subagy/internal/proc"
	"subagy/internal/secret"
)

// surroundings are what a project finds above its checkout. Both map a path
// relative to the checkout, which starts with .., to the user's file.
type surroundings struct {
	links    map[string]string // siblings that its manifests name
	settings map[string]string // that tools look for in the folders above
}

// namingSiblings are the files in which a project says that it needs what lies beside it.
var namingSiblings = strings.Fields(config.RepoFile + `
	go.mod go.work Cargo.toml package.json pnpm-workspace.yaml tsconfig.json tsconfig.base.json
	pyproject.toml requirements.txt requirements-dev.txt Pipfile pytest.ini setup.cfg tox.ini
	Gemfile composer.json mix.exs pom.xml settings.gradle settings.gradle.kts pubspec.yaml Package.swift CMakeLists.txt Makefile justfile`)

// workspaceFiles name their members by relative paths, so they serve only from the folder just above.
var workspaceFiles = []string{"go.work", "go.work.sum", "Cargo.toml", "Cargo.lock", "package.json", "pnpm-workspace.yaml", "pyproject.toml"}

var relativePath = lazy.Regexp(`(?:^|[^\w./])((?:\.\.?/)+[\w@+-][\w.@+-]*)`)

// findSurroundings reads the manifests of the checkout at root, which no agent has written.
func findSurroundings(root string) surroundings {
	s := surroundings{map[string]string{}, map[string]string{}}
	userHome, _ := os.UserHomeDir()
	parent, userHome := filepath.Dir(root), proc.RealPath(userHome)
	// The settings in the home folder are those of every project, and a job's own home has them.
	for dir := parent; dir != "/" && !proc.Within(userHome, dir) && dir != os.TempDir(); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name, full := entry.Name(), filepath.Join(dir, entry.Name())
			if name == ".cargo" {
				name, full = ".cargo/config.toml", filepath.Join(full, "config.toml")
			}
			switch isWorkspace := slices.Contains(workspaceFiles, name); {
			case name == nodeModules && s.links["../"+name] == "":
				s.links["../"+name] = full
			case s.settings["../"+name] != "" || isWorkspace && dir != parent:
			case isWorkspace || strings.HasPrefix(name, ".cargo/") || home.SearchedAbove(name):
				s.settings["../"+name] = full
			}
		}
	}

	folders := append(home.ManifestFolders(root), ".")
	if slices.ContainsFunc(workspaceFiles, func(name string) bool { return s.settings["../"+name] != "" }) {
		folders = append(folders, "..")
	}
	for i := 0; i < len(folders); i++ { // a sibling may name others
		for _, name := range namingSiblings {
			text, _ := os.ReadFile(filepath.Join(root, folders[i], name))
			if folders[i] == ".." && s.settings["../"+name] == "" || !strings.Contains(string(text), "./") {
				continue
			}
			for _, match := range relativePath().FindAllStringSubmatch(string(text), -1) {
				sibling := topOutside(path.Join(folders[i], match[1]))
				if full := filepath.Join(root, sibling); sibling != "" && s.links[sibling] == "" && s.settings[sibling] == "" &&
					fsutil.Exists(full) && !proc.Within(root, proc.RealPath(full)) && !proc.Within(userHome, proc.RealPath(full)) && !secret.File(full) {
					s.links[sibling], folders = full, append(folders, sibling)
				}
			}
		}
	}
	return s
}

// topOutside cuts a clean path that leaves the checkout by one or two levels down to its first name. Any other gives "".
func topOutside(name string) string {
	parts := strings.Split(name, "/")
	if up := slices.IndexFunc(parts, func(part string) bool { return part != ".." }); up == 1 || up == 2 {
		return path.Join(parts[:up+1]...)
	}
	return ""
}

// ownsParent reports whether the folder above the tree is there for this tree alone.
func (t *Tree) ownsParent() bool {
	return filepath.Dir(filepath.Dir(t.Files.Dir)) == proc.RealPath(t.Project.Trees)
}

// Surround puts beside the tree what the project finds beside its checkout.
func (t *Tree) Surround() error {
	dependencies, err := t.Project.Dependencies()
	if err != nil || !t.ownsParent() {
		return err
	}
	if t.Use == Checks { // what an earlier job needed, or left
		entries, _ := os.ReadDir(filepath.Dir(t.Files.Dir))
		for _, entry := range entries {
			if entry.Name() != filepath.Base(t.Files.Dir) {
				err = errors.Join(err, fsutil.RemoveAll(filepath.Join(filepath.Dir(t.Files.Dir), entry.Name())))
			}
		}
	}
	for name, target := range dependencies.around.links {
		link := filepath.Join(t.Files.Dir, name)
		if old, notLink := os.Readlink(link); notLink == nil && old != target { // another checkout's
			os.Remove(link)
		}
		if link != Kept(proc.RealPath(t.Project.Trees)) {
			err = errors.Join(err, tolerated(os.Symlink(target, link)))
		}
	}
	for name, source := range dependencies.around.settings {
		if info, statErr := os.Stat(source); statErr != nil || !info.Mode().IsRegular() || info.Size() > 8<<20 {
			continue
		}
		file := filepath.Join(t.Files.Dir, name)
		failed := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), tolerated(fsutil.Rewrite(source, file, func(text []byte) []byte {
			if path.Ext(name) == ".md" || slices.Contains(workspaceFiles, path.Base(name)) {
				return text
			}
			clean, _ := secret.Scrub(string(text))
			return []byte(clean)
		})))
		if !errors.Is(failed, fs.ErrPermission) { // then the user's tools cannot read it either
			err = errors.Join(err, failed)
		}
	}
	return err
}
