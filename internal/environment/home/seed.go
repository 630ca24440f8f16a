package home

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"subagy/internal/detect"
	"subagy/internal/proc"
)

// seeding records the last time that a home's caches were seeded.
type seeding struct {
	Tools     []string
	Top       string // the stamp of the checkout's top folder, which changes if a manifest is added
	Manifests stamps
	Next      time.Time // from when to look for what the user's caches have gained
}

// agentsWait is the longest that an agent's start waits for seeding. The rest is done while it reads its task.
const agentsWait = 250 * time.Millisecond

// seed finds the project's tools, and starts to fill their caches if a manifest
// has changed. Now and then it also catches up with the user's caches, for which
// no agent waits. A cache that cannot be seeded starts cold.
func (h *Home) seed(root *os.Root) {
	var last seeding
	record, top := h.Dir+".json", h.homes.options.Repo.Root
	readJSON(record, &last)
	next := last
	if last.Top != stampOf(top) || !last.Manifests.current() {
		next = seeding{Top: stampOf(top), Manifests: stamps{}, Next: last.Next}
		for _, file := range findManifests(top) {
			next.Tools = append(next.Tools, detect.ToolOf(file))
			next.Manifests.add(filepath.Join(top, file))
		}
		next.Tools = slices.Compact(slices.Sorted(slices.Values(next.Tools)))
	}
	h.tools, h.seeded = next.Tools, make(chan struct{})
	h.lacking = !maps.Equal(last.Manifests, next.Manifests) || h.lostCache(root, next.Tools)
	go func() {
		defer close(h.seeded)
		if h.lacking || time.Now().After(last.Next) {
			next.Next = h.seedCaches(next.Tools)
		} else if next.Top == last.Top {
			return
		}
		_ = writeJSON(record, next) // without it, the next job seeds again
	}()
}

// awaitSeeding waits for as long as an agent should.
func (h *Home) awaitSeeding() {
	if h.lacking {
		select {
		case <-h.seeded:
		case <-time.After(agentsWait):
		}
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
func (h *Home) seedCaches(tools []string) (next time.Time) {
	root, err := os.OpenRoot(h.Dir)
	if err != nil {
		return next
	}
	defer root.Close()
	lock, _ := proc.Acquire(h.Dir + ".seeding") // it only spares two jobs the same work
	defer lock.Release()
	began := time.Now()
	for _, c := range cachesOf(tools) {
		// One that the user has deleted leaves links to remove.
		if source := h.homes.user.path(c.name); source != "" && (!exists(source) || makeFolder(root, c.name) == nil) {
			s := seeder{cache: c, source: proc.RealPath(source), entries: mostEntries, bytes: mostCopied}
			if c.best > 0 {
				s.wanted = longestServing(listUses(s.source), c.best)
			}
			s.folder(root, c.name, ".")
		}
	}
	return time.Now().Add(100 * time.Since(began))
}
