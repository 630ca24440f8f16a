package runner

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// docSuffix ends the name of a doctest, in place of its line, which any edit moves.
const docSuffix = " (doctest)"

// cargoWorkspace is the answer of `cargo metadata`.
type cargoWorkspace struct {
	Root     string `json:"workspace_root"`
	Packages []struct {
		Name    string
		Targets []struct {
			Name   string
			Kind   []string
			Source string `json:"src_path"`
		}
	}
	results *results
}

func readWorkspace(r *results, file string) cargoWorkspace {
	workspace := cargoWorkspace{results: r}
	_ = json.Unmarshal([]byte(readText(file)), &workspace) // without it, targets have no files
	return workspace
}

// path returns a path that rustc gave, relative to the tree.
func (w cargoWorkspace) path(file string) string {
	if !filepath.IsAbs(file) {
		file = filepath.Join(w.Root, file)
	}
	return w.results.path(file)
}

// root returns the root file of a target that is described like "`calc` (test "api") due to".
func (w cargoWorkspace) root(described string) string {
	for _, pkg := range w.Packages {
		rest, ok := strings.CutPrefix(described, "`"+pkg.Name+"` (")
		for _, target := range pkg.Targets {
			isLibrary := !slices.ContainsFunc(target.Kind, oneOf("bin test example bench custom-build"))
			if ok && (isLibrary && strings.HasPrefix(rest, "lib") || strings.HasPrefix(rest, strings.Join(target.Kind, "")+` "`+target.Name+`"`)) {
				return w.results.path(target.Source)
			}
		}
	}
	return ""
}

// cargoTarget is one test program.
type cargoTarget struct {
	workspace cargoWorkspace
	root      string
	declared  map[string][]Test // the files and lines of test functions, by name
}

// target reads a heading like "Running unittests src/lib.rs (target/debug/deps/calc-0123)".
// Beside the program, rustc lists its source files, the root first.
func (w cargoWorkspace) target(heading string) cargoTarget {
	heading, program, _ := strings.Cut(strings.TrimSuffix(heading, ")"), " (")
	target := cargoTarget{w, heading[strings.LastIndex(heading, " ")+1:], map[string][]Test{}}
	if !filepath.IsAbs(program) {
		program = filepath.Join(w.results.realTree, w.results.record.Dir, program)
	}
	first := true
	for line := range lines(program + ".d") {
		source, ok := strings.CutSuffix(line, ".rs:")
		if file := w.path(strings.ReplaceAll(source, `\ `, " ") + ".rs"); ok && file != "" {
			if first {
				target.root, first = file, false
			}
			target.index(file)
		}
	}
	return target
}

func (c cargoTarget) index(file string) {
	number, marked := 0, false
	for line := range lines(filepath.Join(c.workspace.results.realTree, file)) {
		number++
		marked = marked || strings.HasPrefix(strings.TrimSpace(line), "#[") && strings.Contains(line, "test") && !strings.Contains(line, "cfg(")
		if _, rest, ok := strings.Cut(line, "fn "); ok && marked {
			name, _, _ := strings.Cut(rest, "(")
			c.declared[name], marked = append(c.declared[name], Test{File: file, Line: number}), false
		}
	}
}

// locate gives a test its suite, file and line.
func (c cargoTarget) locate(test Test) Test {
	test.Suite = c.root
	// A doctest is named like "src/lib.rs - double (line 3)".
	if file, rest, ok := strings.Cut(test.Name, " - "); ok {
		item, line, _ := strings.Cut(rest, "(line ")
		scans(line, "%d", &test.Line)
		test.Name, test.Suite = strings.TrimSpace(item)+docSuffix, c.workspace.path(file)
		test.File = test.Suite
		return test
	}
	modules := strings.Split(test.Name, "::")
	best := -1
	for _, place := range c.declared[modules[len(modules)-1]] {
		shared := 0
		for part := range strings.SplitSeq(strings.TrimSuffix(place.File, ".rs"), "/") {
			if slices.Contains(modules, part) {
				shared++
			}
		}
		if shared > best || shared == best && place.File == c.root && test.File != c.root {
			best, test.File, test.Line = shared, place.File, place.Line
		}
	}
	return test
}
