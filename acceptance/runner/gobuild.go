package runner

import (
	"cmp"
	"encoding/json"
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

// readGoBuild adds the packages that did not build, but for those whose tests
// ran after all. It reports whether each could be traced to its folder.
func readGoBuild(r *results, folder string, ran map[string]bool) (understood bool) {
	if r.record.Exit == 0 {
		return true
	}
	understood = true
	modules := strings.Split(readText(filepath.Join(folder, "modules")), "\n")
	for _, test := range parseGoBuild(lines(filepath.Join(folder, "output"))) {
		test.Suite = r.path(goFolder(test.Suite, modules))
		if test.Suite == "" {
			understood = false
		} else if !ran[test.Suite] {
			ran[test.Suite] = true
			r.add(test)
		}
	}
	return understood
}

// goFolder finds a package among modules, each of which is a path, a space and a folder.
func goFolder(importPath string, modules []string) (folder string) {
	if importPath == "command-line-arguments" {
		return "."
	}
	if strings.HasPrefix(importPath, ".") && !strings.Contains(importPath, "...") {
		return importPath
	}
	longest := 0
	for _, module := range modules {
		name, dir, _ := strings.Cut(module, " ")
		if rest, ok := strings.CutPrefix(importPath+"/", name+"/"); ok && len(name) > longest {
			folder, longest = filepath.Join(dir, rest), len(name)
		}
	}
	return folder
}

// goErrors is what the compiler or vet said.
type goErrors struct {
	excerpt
	missing, other bool
}

var goMissingName = []string{
	"undefined: ", " undefined (type ", "unknown field ", "(missing method ",
	"no required module provides package", "is not in std", "cannot find package", "no non-test Go files",
}

func (e *goErrors) note(line string) {
	e.add(line)
	switch {
	case containsAny(line, goMissingName):
		e.missing = true
	case strings.Contains(line, ".go:") && !strings.HasPrefix(line, "\t") && !strings.HasSuffix(line, "too many errors"):
		e.other = true
	}
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// parseGoBuild finds the packages that `go test` could not build. Each result's Suite is an import path.
func parseGoBuild(output iter.Seq[string]) (failed []Test) {
	const mostPackages = 5000
	var all goErrors // for a package that failed because of one that it imports
	var current *goErrors
	errors := map[string]*goErrors{}
	for line := range output {
		var event struct{ Output string }
		if strings.HasPrefix(line, `{"`) && json.Unmarshal([]byte(line), &event) == nil {
			line = strings.TrimSuffix(event.Output, "\n")
		}
		words := append(strings.Fields(line), "", "")
		switch {
		case words[0] == "#" && len(errors) < mostPackages:
			name := strings.TrimSuffix(strings.Trim(words[1], "[]"), "_test")
			current = cmp.Or(errors[name], &goErrors{})
			errors[name] = current
		case words[0] == "FAIL" && containsAny(line, []string{"[build failed]", "[setup failed]"}) && len(failed) < mostPackages:
			failed, current = append(failed, Test{Key: Key{Suite: words[1]}, Status: LoadError}), nil
		case slices.Contains([]string{"ok", "?", "FAIL", "---", "==="}, words[0]):
			current = nil
		case current != nil && line != "":
			current.note(line)
			all.note(line)
		}
	}
	for i, test := range failed {
		cause := cmp.Or(errors[test.Suite], &all)
		failed[i].Message, failed[i].MissingName = cause.String(), cause.missing && !cause.other
	}
	return failed
}
