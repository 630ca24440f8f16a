package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointDown(t *testing.T) {
	t.Parallel()
	const root = "../.."
	rows := regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(manual(t)[root+"/docs/architecture.md"], -1)
	layer := func(pkg string) int {
		return slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, "`"+pkg+"`") })
	}
	if layer("cmd/sub-agy") != 0 {
		t.Fatalf("the table of packages starts with %q", rows[:1])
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
				t.Errorf("%s imports %s, which is in no row below it in docs/architecture.md", file, other)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
