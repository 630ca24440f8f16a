package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
)

// findCaseRenames adds to a status the renames that change only the case of a
// name, which git passes over where core.ignoreCase is set.
func (t *Tree) findCaseRenames(ctx context.Context, s *status) error {
	// On a disk that tells case apart, the old name shows as deleted.
	if len(s.deleted) == 0 && !fsutil.Exists(filepath.Join(t.Dir, ".GIT")) {
		return nil
	}
	list := t.unconfined("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	list.options = append(list.options, "-c", "core.ignoreCase=false")
	entries, err := list.fields(ctx)
	tracked, others := map[string]string{}, []string{}
	for _, entry := range entries {
		if name := entry[len("? "):]; entry[0] == '?' {
			others = append(others, name)
		} else {
			tracked[strings.ToLower(name)] = name
		}
	}
	listed, deleted := NewPathSet(s.untracked), NewPathSet(s.deleted)
	for _, name := range others {
		old, renamed := tracked[strings.ToLower(name)]
		if !renamed || listed[name] {
			continue
		}
		s.untracked = append(s.untracked, name)
		before, _ := os.Lstat(filepath.Join(t.Dir, old))
		if now, _ := os.Lstat(filepath.Join(t.Dir, name)); !deleted[old] && os.SameFile(before, now) {
			s.deleted, s.modified = append(s.deleted, old), slices.DeleteFunc(s.modified, func(other string) bool { return other == old })
		}
	}
	return err
}
