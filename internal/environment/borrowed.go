package environment

import "path/filepath"

// Borrowed lists what the tree's commands read outside it.
func (t *Tree) Borrowed() (paths []string) {
	if dependencies, err := t.Project.Dependencies(); err == nil {
		for _, name := range dependencies.venvs {
			paths = append(paths, filepath.Join(dependencies.source, name))
		}
	}
	return paths
}
