package worktree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// buildFolders are, when ignored, what a person's own build or test run rewrites.
var buildFolders = strings.Fields(`
	build dist out target bin obj _build .build coverage htmlcov .cache .gradle .tox .next .nuxt .svelte-kit .turbo
`)

func (t *Tree) stampPath() string { return filepath.Join(t.Private, "saved") }

// Stamp notes that whatever changes in the tree from now on is a person's doing.
// It goes by the clock that the tree's files have.
func (t *Tree) Stamp() error { return os.WriteFile(t.stampPath(), []byte("\n"), 0o600) }

// changedAt is a file's change time, which cp -p and mv cannot set back. It is zero if there is no file.
func changedAt(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Ctim.Unix())
}

// handEdits names the ignored files and folders that were changed while no
// round ran. No commit holds them, and they may be someone's .env or notes.
func (t *Tree) handEdits(found *status, base *baseline) []string {
	since := changedAt(t.stampPath())
	if since.IsZero() {
		since = base.At
	}
	return slices.DeleteFunc(slices.Clone(found.ignored), func(name string) bool {
		return !slices.Contains(base.ByHand, name) && !t.changedSince(name, since)
	})
}

func (t *Tree) changedSince(name string, since time.Time) (changed bool) {
	_ = filepath.WalkDir(filepath.Join(t.Dir, name), func(full string, entry fs.DirEntry, err error) error {
		inner := strings.TrimPrefix(full, t.Dir+"/")
		switch {
		case err != nil:
			changed = true // in doubt
		case entry.IsDir() && (slices.Contains(buildFolders, entry.Name()) || t.isToolOutput(inner)):
			return filepath.SkipDir
		case entry.Type().IsRegular():
			changed = changedAt(full).After(since) && !t.isToolOutput(inner)
		}
		if changed {
			return filepath.SkipAll
		}
		return nil
	})
	return changed
}

// noteHandEdits remembers them before a round starts, after which they could not be told from the agent's.
func (t *Tree) noteHandEdits(found *status) error {
	base, err := t.baseline()
	if err != nil {
		return err
	}
	edited := t.handEdits(found, base)
	if slices.Equal(edited, base.ByHand) {
		return nil
	}
	base.ByHand = edited
	return t.putBaseline(base)
}
