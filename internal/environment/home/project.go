package home

import (
	"path"
	"slices"
)

// SearchedAbove reports whether tools look for a file of this name in every folder above a project.
func SearchedAbove(name string) bool { return matches(searchedAbove, name) }

// ManifestFolders lists the folders, in the top few levels of a project, that hold a manifest.
func ManifestFolders(top string) (dirs []string) {
	for _, file := range findManifests(top) {
		dirs = append(dirs, path.Dir(file))
	}
	return slices.Compact(dirs)
}
