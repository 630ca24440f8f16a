package worktree

import (
	"context"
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

func (t *Tree) idlePath() string { return filepath.Join(t.Private, "saved") }

// MarkIdle notes that whatever changes in the tree from now on is a person's doing.
// It goes by the clock that the tree's files have.
func (t *Tree) MarkIdle() error { return os.WriteFile(t.idlePath(), []byte("\n"), 0o600) }

// IdleSince returns when MarkIdle was last called, or zero.
func (t *Tree) IdleSince() time.Time { return changedAt(t.idlePath()) }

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
	since := t.IdleSince()
	if since.IsZero() {
		since = base.At
	}
	return slices.DeleteFunc(slices.Clone(found.ignored), func(name string) bool {
		return !slices.Contains(base.ByHand, name) && !t.changedSince(name, since)
	})
}

func (t *Tree) changedSince(name string, since time.Time) (changed bool) {
	readable := t.walkOwn(name, func(file string, _ fs.DirEntry) bool {
		changed = changedAt(filepath.Join(t.Dir, file)).After(since)
		return !changed
	})
	return changed || !readable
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

// OwnIgnored lists the ignored files that are neither dependencies nor build
// output, and so may be someone's own, within limits on their size and number.
func (t *Tree) OwnIgnored(ctx context.Context, each, total int64, most int) (names []string, err error) {
	ignored, err := t.IgnoredPaths(ctx)
	// Single files come first, so that one large folder does not crowd them out.
	folders := slices.DeleteFunc(slices.Clone(ignored), func(name string) bool { return !strings.HasSuffix(name, "/") })
	files := slices.DeleteFunc(ignored, func(name string) bool { return strings.HasSuffix(name, "/") })
	for _, top := range append(files, folders...) {
		t.walkOwn(top, func(name string, entry fs.DirEntry) bool {
			if info, err := entry.Info(); err == nil && info.Size() <= min(each, total) && len(names) < most {
				names, total = append(names, name), total-info.Size()
			}
			return len(names) < most
		})
	}
	return names, err
}

// walkOwn visits the regular files at or under an ignored path, but for tools'
// output, until visit returns false. It reports whether all could be read.
func (t *Tree) walkOwn(top string, visit func(name string, entry fs.DirEntry) bool) bool {
	return nil == filepath.WalkDir(filepath.Join(t.Dir, top), func(full string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(full, t.Dir+"/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(buildFolders, entry.Name()) || t.isToolOutput(name)):
			return filepath.SkipDir
		case entry.Type().IsRegular() && !t.isToolOutput(name) && !visit(name, entry):
			return filepath.SkipAll
		}
		return nil
	})
}
