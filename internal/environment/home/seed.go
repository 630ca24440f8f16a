package home

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"subagy/internal/proc"
)

// seeding records the last time that a home's caches were seeded.
type seeding struct {
	Tools     []string
	Top       string // the stamp of the checkout's top folder, which changes if a manifest is added
	Manifests stamps
	Next      time.Time // from when to look for what the user's caches have gained
}

// seed fills the caches of the project's tools, and returns those tools. It does
// so when a manifest has changed. Now and then it also catches up with the user's
// caches, for which no agent waits. A cache that cannot be seeded starts cold.
func (h *Home) seed(root *os.Root) []string {
	var last seeding
	record, top := h.Dir+".json", h.homes.options.Repo.Root
	readJSON(record, &last)
	behind := time.Now().After(last.Next)
	due := behind && h == h.homes.Checks || h.lostCache(root, last.Tools)
	if !due && last.Top == stamp(top) && last.Manifests.current() {
		if behind {
			go h.catchUp(record, last)
		}
		return last.Tools
	}

	next := seeding{Top: stamp(top), Manifests: stamps{}, Next: last.Next}
	for _, file := range findManifests(top) {
		next.Tools = append(next.Tools, toolOf(file))
		next.Manifests.add(filepath.Join(top, file))
	}
	next.Tools = slices.Compact(slices.Sorted(slices.Values(next.Tools)))
	if due || !maps.Equal(last.Manifests, next.Manifests) {
		next.Next = h.seedCaches(root, next.Tools)
	}
	_ = writeJSON(record, next) // without it, the next job seeds again
	return next.Tools
}

func (h *Home) catchUp(record string, last seeding) {
	root, err := os.OpenRoot(h.Dir)
	if err != nil {
		return
	}
	defer root.Close()
	if last.Next = h.seedCaches(root, last.Tools); len(last.Tools) > 0 {
		_ = writeJSON(record, last) // without it, the next job catches up again
	}
}

func cachesOf(tools []string) []cache {
	return slices.DeleteFunc(slices.Clone(caches), func(c cache) bool { return c.tool != "" && !slices.Contains(tools, c.tool) })
}

// lostCache reports whether the user has a cache that the home lacks altogether.
func (h *Home) lostCache(root *os.Root, tools []string) bool {
	return slices.ContainsFunc(cachesOf(tools), func(c cache) bool {
		if !exists(h.homes.user.path(c.name)) {
			return false
		}
		_, err := root.Lstat(c.name)
		return err != nil
	})
}

// seedCaches returns when to do it again, so that it takes a hundredth of the time at most.
func (h *Home) seedCaches(root *os.Root, tools []string) (next time.Time) {
	began := time.Now()
	for _, c := range cachesOf(tools) {
		// One that the user has deleted leaves links to remove.
		if source := h.homes.user.path(c.name); source != "" && (!exists(source) || makeFolder(root, c.name) == nil) {
			s := seeder{cache: c, source: proc.RealPath(source), entries: mostEntries, bytes: mostCopied}
			s.folder(root, c.name, ".")
		}
	}
	return time.Now().Add(100 * time.Since(began))
}
