package worktree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
)

// Litter is what installing, running or browsing a project drops in it. That is
// nobody's work, even where nothing ignores it.
var (
	litterFolders = strings.Fields(`
		__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .eggs .ipynb_checkpoints
		.pnpm-store .npm _cacache .turbo .parcel-cache .nyc_output .next .nuxt .svelte-kit .gradle .zig-cache .dart_tool`)
	litterFiles = strings.Fields(`.DS_Store .eslintcache .stylelintcache .coverage .phpunit.result.cache`)

	// cacheMarks are files by which a folder of any name shows that a tool keeps it.
	cacheMarks = []string{"CACHEDIR.TAG", "pyvenv.cfg", "conda-meta/history"}
)

// litterRoot returns the outermost file or folder, at or above name, that is litter, or "".
// known remembers the answer for each folder.
func (t *Tree) litterRoot(name string, known map[string]bool) string {
	parts := strings.Split(path.Clean(name), "/")
	for i := range parts {
		at := path.Join(parts[:i+1]...)
		if i == len(parts)-1 && !strings.HasSuffix(name, "/") && parts[i] != "node_modules" {
			if slices.Contains(litterFiles, parts[i]) || path.Ext(at) == ".tsbuildinfo" || strings.HasSuffix("/"+at, "/.yarn/install-state.gz") {
				return at
			}
			break
		}
		is, asked := known[at]
		if !asked {
			is = t.isLitterFolder(at)
			known[at] = is
		}
		if is {
			return at
		}
	}
	return ""
}

func (t *Tree) isLitterFolder(dir string) bool {
	has := func(name string) bool { return fsutil.Exists(filepath.Join(t.Dir, dir, name)) }
	switch base := path.Base(dir); {
	case slices.Contains(litterFolders, base), path.Ext(base) == ".egg-info", strings.HasSuffix("/"+dir, "/.yarn/unplugged"):
		return true
	case base != "node_modules":
		return slices.ContainsFunc(cacheMarks, has)
	case dir == base:
		return true
	}
	// One that was written by hand, as a test's fixture, holds only packages.
	entries, _ := os.ReadDir(filepath.Join(t.Dir, dir))
	scoped, _ := filepath.Glob(filepath.Join(t.Dir, dir, "@*", "*"))
	return has("../bun.lock") || has("../bun.lockb") ||
		slices.ContainsFunc(entries, func(e os.DirEntry) bool {
			return e.Type() == os.ModeSymlink || e.Name()[0] == '.' && !strings.HasPrefix(e.Name(), ".git")
		}) ||
		slices.ContainsFunc(scoped, func(name string) bool { _, err := os.Readlink(name); return err == nil })
}

// findLitter picks the litter out of a list of untracked files. Where a
// project commits such a folder on purpose, new files in it are work.
func (t *Tree) findLitter(ctx context.Context, untracked []string) (PathSet, error) {
	known, roots := map[string]bool{}, PathSet{}
	for _, name := range untracked {
		if root := t.litterRoot(name, known); root != "" {
			roots[root] = true
		}
	}
	var folders []string
	for root := range roots {
		if known[root] && path.Base(root) != "__pycache__" {
			folders = append(folders, root)
		}
	}
	if len(folders) > 0 {
		tracked, err := t.unconfined("ls-files", "-z").fields(ctx)
		if err != nil {
			return nil, err
		}
		for _, root := range folders {
			if at, _ := slices.BinarySearch(tracked, root+"/"); at < len(tracked) && strings.HasPrefix(tracked[at], root+"/") {
				delete(roots, root)
			}
		}
	}
	return roots, nil
}

// isToolOutput reports whether an ignored path lies in a folder that tools make for themselves.
func (t *Tree) isToolOutput(name string) bool {
	if info, err := os.Lstat(filepath.Join(t.Dir, name)); err == nil && info.IsDir() {
		name += "/"
	}
	return path.Ext(name) == ".pyc" || strings.Contains("/"+name+"/", "/node_modules/") || t.litterRoot(name, map[string]bool{}) != ""
}
