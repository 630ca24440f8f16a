package proc

import (
	"os"
	"path/filepath"
	"strings"
)

// RealPath resolves the links in as much of path as exists.
func RealPath(path string) string { return realPaths{}.of(path).path }

// realPaths remembers what paths resolve to. Those of a sandbox share most of their folders.
type realPaths map[string]realPath

type realPath struct {
	path   string
	exists bool
}

func (known realPaths) of(path string) realPath {
	real, ok := known[path]
	if ok {
		return real
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if name == "" {
		return realPath{filepath.Clean(path), true}
	}
	parent := known.of(dir)
	if real.path = filepath.Join(parent.path, name); parent.exists {
		info, err := os.Lstat(real.path)
		if real.exists = err == nil; real.exists && info.Mode()&os.ModeSymlink != 0 {
			target, err := filepath.EvalSymlinks(real.path)
			if real.exists = err == nil; real.exists {
				real.path = target
			}
		}
	}
	known[path] = real
	return real
}

// Within reports whether path is dir or lies under it. Both must be clean.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
