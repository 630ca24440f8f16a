package environment

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/proc"
)

// Borrowed lists what the tree's commands read outside it.
func (t *Tree) Borrowed() (paths []string) {
	f, err := t.Project.Dependencies()
	if err != nil {
		return nil
	}
	for _, name := range slices.Concat(f.venvs, f.condas) {
		paths = append(paths, filepath.Join(f.source, name))
	}
	if f.active != "" {
		paths = append(paths, f.active)
	}
	if t.ownsParent() && len(f.around.links)+len(f.around.settings) > 0 {
		paths = slices.AppendSeq(append(paths, filepath.Dir(t.Files.Dir)), maps.Values(f.around.links))
	}
	return append(paths, f.linked...)
}

// findLinked lists what the copied files lead to outside the checkout, as after `npm link`.
func (f *Dependencies) findLinked() (paths []string) {
	userHome, _ := os.UserHomeDir()
	var look func(name string, depth int)
	look = func(name string, depth int) {
		full := filepath.Join(f.source, name)
		if target, err := os.Readlink(full); err == nil {
			if filepath.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(name), target)) {
				if real := proc.RealPath(full); !proc.Within(real, f.source) && !proc.Within(f.source, real) && !proc.Within(userHome, real) {
					paths = append(paths, real)
				}
			}
			return
		}
		if base := path.Base(name); depth == 0 && base == nodeModules || depth == 1 && strings.HasPrefix(base, "@") {
			entries, _ := os.ReadDir(full)
			for _, entry := range entries {
				if entry.Type() == os.ModeSymlink || entry.Name()[0] == '@' {
					look(name+"/"+entry.Name(), depth+1)
				}
			}
		}
	}
	for _, name := range slices.Concat(f.copies, f.instructions) {
		look(name, 0)
	}
	return paths
}
