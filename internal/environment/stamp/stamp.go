// Package stamp tells, without reading them, whether files have been written
// or read. That decides which installed dependencies may be used again.
package stamp

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"subagy/internal/fsutil"
)

// Stamp identifies the state of some files and folders, in eight bytes for each.
// It still holds after the folder above them is renamed.
type Stamp []uint64

// Take stamps the named paths under dir, and all that is in them.
func Take(dir string, names []string) (Stamp, error) {
	var (
		mu    sync.Mutex
		stamp Stamp
	)
	err := walk(dir, names, func(e *entry) (bool, error) {
		hash := e.hash(true)
		mu.Lock()
		defer mu.Unlock()
		stamp = append(stamp, hash)
		return true, nil
	})
	slices.Sort(stamp)
	return stamp, err
}

// With returns the stamp of the files of both.
func (s Stamp) With(other Stamp) Stamp { return slices.Sorted(slices.Values(slices.Concat(s, other))) }

// Without returns the stamp of the files that other lacks.
func (s Stamp) Without(other Stamp) Stamp { return slices.DeleteFunc(slices.Clone(s), other.has) }

func (s Stamp) has(hash uint64) bool {
	_, found := slices.BinarySearch(s, hash)
	return found
}

// Compare lists what was added or changed, in the named paths under dir, since
// the stamp was taken. It also reports whether all that was stamped is still as it was.
func (s Stamp) Compare(dir string, names []string) (extra []string, whole bool, err error) {
	var (
		mu   sync.Mutex
		same atomic.Int64
	)
	err = walk(dir, names, func(e *entry) (bool, error) {
		if s.has(e.hash(true)) {
			same.Add(1)
			return true, nil
		}
		mu.Lock()
		defer mu.Unlock()
		extra = append(extra, e.name)
		return false, nil
	})
	return extra, int(same.Load()) == len(s), err
}

// Pruned is what Prune did.
type Pruned struct {
	Removed bool // something
	Whole   bool // all that was stamped is still there
}

// Prune removes what Compare lists.
func (s Stamp) Prune(dir string, names []string) (Pruned, error) {
	extra, whole, err := s.Compare(dir, names)
	for _, name := range extra {
		err = errors.Join(err, fsutil.RemoveAll(filepath.Join(dir, name)))
	}
	return Pruned{Removed: len(extra) > 0, Whole: whole}, err
}

// Digest sums up the named paths under dir, less those that skip picks out. It
// is for files that are not ours, and that others may link to.
func Digest(dir string, names []string, skip func(name string) bool) (uint64, error) {
	var sum atomic.Uint64
	err := walk(dir, names, func(e *entry) (bool, error) {
		if skip(e.name) {
			return false, nil
		}
		sum.Add(e.hash(false))
		return true, nil
	})
	return sum.Load(), err
}

// ChangedSince reports whether dir is gone, or anything in it has been made, written or removed
// after a time. It does not look into node_modules, whose files are many and are nobody's work.
func ChangedSince(dir string, since time.Time) bool {
	var found, changed atomic.Bool
	err := walk(filepath.Dir(dir), []string{filepath.Base(dir)}, func(e *entry) (bool, error) {
		if found.Store(true); e.stat.Ctim.Nano() > since.UnixNano() {
			changed.Store(true)
		}
		return !changed.Load() && !strings.HasSuffix(e.name, "/node_modules"), nil
	})
	return err != nil || changed.Load() || !found.Load()
}

// Size returns the bytes of disk that dir takes.
func Size(dir string) int64 {
	var blocks atomic.Int64
	_ = walk(filepath.Dir(dir), []string{filepath.Base(dir)}, func(e *entry) (bool, error) { // what it cannot see is not counted
		blocks.Add(e.stat.Blocks)
		return true, nil
	})
	return blocks.Load() * 512
}
