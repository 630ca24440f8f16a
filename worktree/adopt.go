package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
)

// Occupied reports whether a worktree that was never filled has files all the
// same: a person's, or those of a Fill that was cut short.
func (t *Tree) Occupied() bool {
	entries, _ := os.ReadDir(t.Dir)
	return !t.Filled() && slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != ".git" })
}

// Adopt is Fill for an occupied worktree. It writes only the files that are
// missing, so the next Save takes whatever differs from commit for an edit.
func (t *Tree) Adopt(ctx context.Context, commit string) error {
	cutShort := fsutil.Exists(t.Private)
	t.ClearLocks("")
	if err := t.Track(ctx, commit); err != nil {
		return err
	}
	if cutShort {
		if err := t.dropHalfWritten(ctx, commit); err != nil {
			return err
		}
	}
	found, err := t.status(ctx)
	if err == nil && len(found.deleted) > 0 {
		err = t.confinedWrite("checkout-index", "--index", "--quiet", "-z", "--stdin").paths(found.deleted).run(ctx)
	}
	if err != nil && !exited(err, 1) { // a person's file stands where a folder should
		return err
	}
	return errors.Join(t.shareIndex(), t.putBaseline(&baseline{Unfinished: true}))
}

// dropHalfWritten removes the files that hold only the start of what commit has for them.
func (t *Tree) dropHalfWritten(ctx context.Context, commit string) error {
	found, err := t.status(ctx)
	if err != nil {
		return err
	}
	for _, name := range found.modified {
		written, err := os.ReadFile(filepath.Join(t.Dir, name))
		if whole, _ := t.Blob(ctx, commit+":"+name); err == nil && strings.HasPrefix(whole, string(written)) {
			os.Remove(filepath.Join(t.Dir, name))
		}
	}
	return nil
}
