package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the product's packages from the top. Each may import only those on later lines.
var layers = [][]string{
	{"cmd/sub-agy", "plugins/gen"},
	{"internal/hook", "internal/doctor", "internal/view", "plugins"},
	{"supervisor"},
	{"supervisor/run", "supervisor/cleanup"},
	{"supervisor/track"},
	{"supervisor/merge"},
	{"supervisor/workspace"},
	{"acceptance", "acceptance/review", "queue"},
	{"acceptance/checktree"},
	{"internal/environment", "acceptance/runner", "acceptance/source"},
	{"internal/environment/home", "internal/environment/stamp", "internal/environment/python", "internal/detect"},
	{"internal/agent"},
	{"internal/journal", "internal/timing", "plan", "schemas"},
	{"worktree", "internal/store", "internal/config"},
	{"internal/reply", "internal/secret"},
	{"internal/job", "internal/proc", "internal/textfile"},
	{"internal/fsutil"},
}

func TestImportsPointDown(t *testing.T) {
	t.Parallel()
	const root = "../.."
	layer := func(pkg string) int {
		return slices.IndexFunc(layers, func(pkgs []string) bool { return slices.Contains(pkgs, pkg) })
	}
	err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		pkg := path.Dir(strings.TrimPrefix(file, root+"/"))
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || layer(pkg) < 0 {
			return err
		}
		source, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range source.Imports {
			if other, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "subagy/"); ours && layer(other) <= layer(pkg) {
				t.Errorf("%s imports %s, which is in no layer below it", file, other)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
