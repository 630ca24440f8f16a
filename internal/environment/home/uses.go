package home

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/djherbis/times"
)

// fileUse is the life so far of a file in a cache that touches what it uses.
type fileUse struct {
	name       string // relative to the cache
	made, used time.Time
}

func listUses(cache string) (uses []fileUse) {
	_ = filepath.WalkDir(cache, func(path string, entry fs.DirEntry, _ error) error { // what cannot be read is not seeded
		if entry == nil || entry.IsDir() {
			return nil
		}
		if when, err := times.Lstat(path); err == nil {
			use := fileUse{strings.TrimPrefix(path, cache+"/"), when.ModTime(), when.ModTime()}
			if when.HasBirthTime() {
				use.made = when.BirthTime()
			}
			uses = append(uses, use)
		}
		return nil
	})
	return uses
}

// longestServing picks the n files with the most hours from their making to their last use, and of equals the oldest.
func longestServing(uses []fileUse, n int) map[string]bool {
	hours := func(u fileUse) time.Duration { return u.used.Sub(u.made).Truncate(time.Hour) }
	slices.SortFunc(uses, func(a, b fileUse) int { return cmp.Or(cmp.Compare(hours(b), hours(a)), a.made.Compare(b.made)) })
	picked := map[string]bool{}
	for _, use := range uses[:min(n, len(uses))] {
		picked[use.name] = true
	}
	return picked
}
