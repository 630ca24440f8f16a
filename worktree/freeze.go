package worktree

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
)

// Frozen is a checkout's uncommitted state, as objects.
type Frozen struct {
	Saved            // a commit on top of Head with all of it, or Head if there is none
	Staged    string // the index's tree; "" in the middle of a conflict
	Untracked []string
}

// Freeze captures the checkout as it stands. It works on a copy of the index
// and moves no ref.
func (c *Checkout) Freeze(ctx context.Context, message string) (*Frozen, error) {
	private, err := os.MkdirTemp("", "sub-agy-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(private)

	tree := c.InPlace(c.GitDir, private)
	if index := filepath.Join(c.GitDir, "index"); fsutil.Exists(index) {
		if err := fsutil.CopyFile(index, tree.index()); err != nil {
			return nil, err
		}
	}
	frozen := new(Frozen)
	frozen.Staged, _ = tree.unconfined("write-tree").text(ctx)
	found, err := tree.status(ctx)
	if err != nil {
		return nil, err
	}
	frozen.Untracked = found.untracked
	frozen.Saved, err = tree.commit(ctx, found, Saving{Message: message}, strings.Fields(c.Head))
	return frozen, err
}

// EmptyTree is the id of a tree with no files.
func (r Repo) EmptyTree(ctx context.Context) (string, error) {
	return r.git("hash-object", "-t", "tree", "--stdin").text(ctx)
}
