// Package stamp tells, without reading them, whether files have been written
// or read. That decides which installed dependencies may be used again.
package stamp

import (
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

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

// Pruned is what Prune did.
type Pruned struct {
	Removed bool // something
	Whole   bool // all that was stamped is still there
}

// Prune removes, from the named paths under dir, all that was added or changed
// since the stamp was taken.
func (s Stamp) Prune(dir string, names []string) (Pruned, error) {
	var same, removed atomic.Int64
	err := walk(dir, names, func(e *entry) (bool, error) {
		if _, ok := slices.BinarySearch(s, e.hash(true)); ok {
			same.Add(1)
			return true, nil
		}
		removed.Add(1)
		return false, fsutil.RemoveAll(filepath.Join(dir, e.name))
	})
	return Pruned{Removed: removed.Load() > 0, Whole: int(same.Load()) == len(s)}, err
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

// Size returns the bytes of disk that dir takes.
func Size(dir string) int64 {
	var blocks atomic.Int64
	_ = walk(filepath.Dir(dir), []string{filepath.Base(dir)}, func(e *entry) (bool, error) { // what it cannot see is not counted
		blocks.Add(e.stat.Blocks)
		return true, nil
	})
	return blocks.Load() * 512
}
