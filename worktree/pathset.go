package worktree

import "path"

// PathSet holds files and folders.
type PathSet map[string]bool

// NewPathSet returns a set of paths, which may end in "/".
func NewPathSet(paths []string) PathSet {
	set := make(PathSet, len(paths))
	for _, name := range paths {
		set[path.Clean(name)] = true
	}
	return set
}

// Meets reports whether a path of either set is covered by the other.
func (s PathSet) Meets(other PathSet) bool {
	for _, pair := range [][2]PathSet{{s, other}, {other, s}} {
		for name := range pair[0] {
			if pair[1].Covers(name) {
				return true
			}
		}
	}
	return false
}

// Covers reports whether name is in the set, or inside a folder that is.
func (s PathSet) Covers(name string) bool {
	for name = path.Clean(name); name != "." && name != "/"; name = path.Dir(name) {
		if s[name] {
			return true
		}
	}
	return false
}
