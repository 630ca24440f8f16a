package home

import (
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"

	"subagy/internal/proc"
)

// The most that is taken from one cache. A tool fetches or builds the rest.
const (
	mostEntries = 60_000
	mostCopied  = 256 << 20
)

// seeder seeds one cache.
type seeder struct {
	cache
	source  string
	entries int // that it may still take
	bytes   int64
	wanted  map[string]bool // the files to take, or nil for all
	inUnit  bool            // where every file counts, whatever its name
}

// folder seeds the cache's folder name, which parent has as base. It adds what
// is missing there, and removes the links to what the user no longer has.
// It reports whether there were any.
func (s *seeder) folder(parent *os.Root, base, name string) (pruned bool) {
	dir, err := parent.OpenRoot(base)
	if err != nil {
		return false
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
		if s.wanted != nil && !entry.IsDir() && !s.wanted[path.Join(name, entry.Name())] {
			delete(present, entry.Name())
			continue
		}
		if s.entries--; s.entries < 0 {
			return false
		}
		s.entry(dir, path.Join(name, entry.Name()), entry, present[entry.Name()])
		delete(present, entry.Name())
	}
	for base, entry := range present {
		if entry.Type() == fs.ModeSymlink {
			if target, _ := dir.Readlink(base); target == filepath.Join(s.source, name, base) {
				pruned = dir.Remove(base) == nil || pruned
			}
		} else if entry.IsDir() && !isLock(base) && s.folder(dir, base, path.Join(name, base)) {
			if pruned = true; matches(s.unit, path.Join(name, base)) {
				_ = dir.RemoveAll(base)
			}
		}
	}
	return pruned
}

// temporary names what is not yet complete, which another job may be seeding too.
func temporary() string { return "." + proc.NewToken() + ".tmp" }

// wholeUnit seeds a folder to its end, whatever the limit.
func (s *seeder) wholeUnit(dir *os.Root, name string) {
	all, partial := *s, temporary()
	if all.entries, all.inUnit = math.MaxInt, true; dir.Mkdir(partial, 0o755) != nil {
		return
	}
	all.folder(dir, partial, name)
	if s.entries -= math.MaxInt - all.entries; dir.Rename(partial, path.Base(name)) != nil {
		_ = dir.RemoveAll(partial)
	}
}

func (s *seeder) entry(dir *os.Root, name string, theirs, ours fs.DirEntry) {
	base, source := theirs.Name(), filepath.Join(s.source, name)
	descend := theirs.IsDir() && !matches(s.whole, name)
	switch {
	case ours != nil && !descend && s.copy == "", matches(s.skip, name), isLock(base) && !s.inUnit:
	case descend && matches(s.unit, name):
		if ours == nil {
			s.wholeUnit(dir, name)
		}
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
	partial := temporary()
	out, err := dir.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return
	}
	n, err := io.Copy(out, io.LimitReader(in, s.bytes))
	if s.bytes -= n; out.Close() != nil || err != nil || s.bytes <= 0 || dir.Rename(partial, filepath.Base(source)) != nil {
		_ = dir.Remove(partial)
	}
}
