// Package detect reads a project's manifests for how it is installed and
// checked. It runs nothing, so all that it finds has yet to be tried.
package detect

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Part is what one toolchain in one folder asks for, as lines for a shell at the top of the project.
type Part struct {
	Install   []string
	Installed bool     // the checkout already has what Install would give
	Build     []string // that the tests may need first
	Tests     []string // ways to run the tests, the likeliest first
	Others    []string // linters and type checkers
}

// toolchain proposes commands for the folder dir, if it is used there.
type toolchain func(files fs.FS, dir string) (Part, bool)

// Parts returns what the manifests at the top of the project ask for. Where a
// toolchain has none there, it takes those up to two folders down that have tests.
func Parts(files fs.FS) (parts []Part) {
	for _, find := range []toolchain{goModule, cargo, node, python, maven, gradle, others} {
		top, ok := find(files, ".")
		if ok {
			parts = append(parts, top)
		}
		if len(top.Tests) == 0 {
			parts = append(parts, below(files, ".", 2, find)...)
		}
	}
	if made, ok := tasks(files); ok && !slices.ContainsFunc(parts, func(p Part) bool { return len(p.Tests) > 0 }) {
		parts = append(parts, made)
	} else if ok && len(parts) == 1 {
		parts[0].Tests = append(parts[0].Tests, made.Tests...)
	}
	return parts
}

// notParts are folders whose manifests are not the project's own.
var notParts = strings.Fields(`
	node_modules vendor third_party third-party target venv build dist testdata fixtures test tests e2e
	example examples samples demo demos doc docs website bench benches benchmark benchmarks fuzz tools scripts hack templates playground`)

func below(files fs.FS, dir string, depth int, find toolchain) (parts []Part) {
	entries, _ := fs.ReadDir(files, dir)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() || depth == 0 || name[0] == '.' || name[0] == '_' || slices.Contains(notParts, name) {
			continue
		}
		if part, ok := find(files, path.Join(dir, name)); ok && len(part.Tests) > 0 {
			parts = append(parts, part.in(path.Join(dir, name)))
		} else {
			parts = append(parts, below(files, path.Join(dir, name), depth-1, find)...)
		}
	}
	return parts
}

// in makes the part's commands run in dir.
func (p Part) in(dir string) Part {
	for _, lines := range []*[]string{&p.Install, &p.Build, &p.Tests, &p.Others} {
		*lines = slices.Clone(*lines)
		for i, line := range *lines {
			(*lines)[i] = "cd " + Quote("./"+dir) + " && " + line
		}
	}
	return p
}

// Quote makes text one word for bash.
func Quote(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil { // it holds a NUL, as no file name or argument can
		return "''"
	}
	return quoted
}

func exists(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}

func existsAny(files fs.FS, dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(files, path.Join(dir, name)) })
}

// read returns nothing of what is not a regular file of a manifest's size.
func read(files fs.FS, name string) []byte {
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() || info.Size() > 8<<20 {
		return nil
	}
	text, _ := fs.ReadFile(files, name)
	return text
}

func first(lines []string) []string { return lines[:min(1, len(lines))] }
