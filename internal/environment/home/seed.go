package home

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"subagy/internal/proc"
)

// The most that is taken from one cache. A tool fetches or builds the rest.
const (
	mostEntries = 60_000
	mostCopied  = 256 << 20
)

// seeding records the last time that a home's caches were seeded.
type seeding struct {
	Tools     []string
	Top       string // the stamp of the checkout's top folder, which changes if a manifest is added
	Manifests stamps
	Next      time.Time // from when to look for what the user's caches have gained
}

// seed fills the caches of the project's tools, and returns those tools. It does
// so when a manifest has changed. The checks' home, which is filled while the
// agent works, also catches up now and then. A cache that cannot be seeded starts cold.
func (h *Home) seed(root *os.Root) []string {
	var last seeding
	record, top := h.Dir+".json", h.homes.options.Repo.Root
	readJSON(record, &last)
	due := h == h.homes.Checks && time.Now().After(last.Next) || h.lostCache(root, last.Tools)
	if !due && last.Top == stamp(top) && last.Manifests.current() {
		return last.Tools
	}

	next := seeding{Top: stamp(top), Manifests: stamps{}, Next: last.Next}
	for _, file := range findManifests(top) {
		next.Tools = append(next.Tools, toolOf(file))
		next.Manifests.add(filepath.Join(top, file))
	}
	next.Tools = slices.Compact(slices.Sorted(slices.Values(next.Tools)))
	if due || !maps.Equal(last.Manifests, next.Manifests) {
		began := time.Now()
		h.seedCaches(root, next.Tools)
		next.Next = time.Now().Add(100 * time.Since(began)) // so that it takes a hundredth of the time at most
	}
	_ = writeJSON(record, next) // without it, the next job seeds again
	return next.Tools
}

func (h *Home) usedCaches(tools []string) []cache {
	return slices.DeleteFunc(slices.Clone(caches), func(c cache) bool {
		return c.tool != "" && !slices.Contains(tools, c.tool) || !exists(h.homes.user.path(c.name))
	})
}

// lostCache reports whether the user has a cache that the home lacks altogether.
func (h *Home) lostCache(root *os.Root, tools []string) bool {
	return slices.ContainsFunc(h.usedCaches(tools), func(c cache) bool {
		_, err := root.Lstat(c.name)
		return err != nil
	})
}

func (h *Home) seedCaches(root *os.Root, tools []string) {
	for _, c := range h.usedCaches(tools) {
		if makeFolder(root, c.name) == nil {
			s := seeder{cache: c, source: proc.RealPath(h.homes.user.path(c.name)), entries: mostEntries, bytes: mostCopied}
			s.folder(root, c.name, ".")
		}
	}
}

// seeder seeds one cache.
type seeder struct {
	cache
	source  string
	entries int // that it may still take
	bytes   int64
}

// folder seeds the cache's folder name, which parent has as base. It adds what
// is missing there, and removes the links to what the user no longer has.
func (s *seeder) folder(parent *os.Root, base, name string) {
	dir, err := parent.OpenRoot(base)
	if err != nil {
		return
	}
	defer dir.Close()
	present := map[string]fs.DirEntry{}
	if list, err := dir.Open("."); err == nil {
		entries, _ := list.ReadDir(-1)
		for _, entry := range entries {
			present[entry.Name()] = entry
		}
		list.Close()
	}

	theirs, _ := os.ReadDir(filepath.Join(s.source, name))
	for _, entry := range theirs {
		if s.entries--; s.entries < 0 {
			return
		}
		s.entry(dir, path.Join(name, entry.Name()), entry, present[entry.Name()])
		delete(present, entry.Name())
	}
	for base, entry := range present {
		if entry.Type() == fs.ModeSymlink {
			if target, _ := dir.Readlink(base); target == filepath.Join(s.source, name, base) {
				_ = dir.Remove(base)
			}
		}
	}
}

func (s *seeder) entry(dir *os.Root, name string, theirs, ours fs.DirEntry) {
	base, source := theirs.Name(), filepath.Join(s.source, name)
	descend := theirs.IsDir() && !matches(s.whole, name)
	switch {
	case ours != nil && !descend && s.copy == "", matches(s.skip, name), matches(locks, name):
	case descend:
		if ours != nil && ours.IsDir() || dir.Mkdir(base, 0o755) == nil {
			s.folder(dir, base, name)
		}
	case theirs.Type().IsRegular() && matches(s.copy, name):
		if ours == nil || !matches("**/*.db*", name) && newer(theirs, dir) { // a database may be open
			s.copyFile(dir, source)
		}
	case ours != nil:
	case theirs.Type() == fs.ModeSymlink:
		if target, err := os.Readlink(source); err == nil {
			if !filepath.IsAbs(target) {
				target = filepath.Join(filepath.Dir(source), target)
			}
			_ = dir.Symlink(target, base)
		}
	default:
		_ = dir.Symlink(source, base)
	}
}

func newer(theirs fs.DirEntry, dir *os.Root) bool {
	a, errA := theirs.Info()
	b, errB := dir.Lstat(theirs.Name())
	return errA == nil && errB == nil && a.ModTime().After(b.ModTime())
}

// copyFile replaces the file in one step, since another job may be reading it.
func (s *seeder) copyFile(dir *os.Root, source string) {
	in, err := os.Open(source)
	if err != nil {
		return
	}
	defer in.Close()
	const partial = ".sub-agy.tmp"
	_ = dir.Remove(partial) // after a crash
	out, err := dir.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return
	}
	n, err := io.Copy(out, io.LimitReader(in, s.bytes))
	if s.bytes -= n; out.Close() != nil || err != nil || s.bytes <= 0 || dir.Rename(partial, filepath.Base(source)) != nil {
		_ = dir.Remove(partial)
	}
}
