package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
)

// sharedParts are those of a repository that an isolated tree reads through links.
var sharedParts = []string{"objects", "refs", "packed-refs", "reftable", "shallow", "lfs", "info"}

// Isolate gives the tree a .git folder of its own until restore is called. It
// shows the same history, but its settings and hooks are copies that nobody
// keeps. So an install script that sets up hooks succeeds, and changes nothing of the user's.
func (t *Tree) Isolate() (restore func() error, err error) {
	dir := filepath.Join(t.Dir, ".git")
	restore = func() error { return link(t.Dir, t.GitDir) }
	if t.usesReftable() { // whose HEAD cannot be told apart from the user's
		return restore, nil
	}
	if err := errors.Join(fsutil.RemoveAll(dir), os.Mkdir(dir, 0o755), os.Mkdir(filepath.Join(dir, "hooks"), 0o755)); err != nil {
		return restore, err
	}
	parts := sharedParts
	if patterns := filepath.Join(t.GitDir, "info", "sparse-checkout"); fsutil.Exists(patterns) {
		parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "info" })
		err = errors.Join(os.Mkdir(filepath.Join(dir, "info"), 0o755), os.Symlink(patterns, filepath.Join(dir, "info", "sparse-checkout")))
	}
	for _, part := range parts {
		if shared := filepath.Join(t.Common, part); fsutil.Exists(shared) {
			err = errors.Join(err, os.Symlink(shared, filepath.Join(dir, part)))
		}
	}
	settings, _ := os.ReadFile(filepath.Join(t.Common, "config")) // git does without
	own, _ := os.ReadFile(filepath.Join(t.GitDir, "config.worktree"))
	place := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(t.Dir)
	settings = slices.Concat(settings, []byte("\n"), own, []byte("\n[core]\n\tbare = false\n\tworktree = \""+place+"\"\n"))
	return restore, errors.Join(err, t.shareKeys(dir),
		os.WriteFile(filepath.Join(dir, "config"), settings, 0o600),
		fsutil.CopyFile(filepath.Join(t.GitDir, "HEAD"), filepath.Join(dir, "HEAD")),
		fsutil.CopyFile(t.index(), filepath.Join(dir, "index")))
}

// shareKeys lets git-crypt, which looks in a tree's own git folder, find the keys of an unlocked repository.
func (r Repo) shareKeys(gitDir string) error {
	for _, dir := range []string{r.ownGitDir(), r.Common} {
		if keys := filepath.Join(dir, "git-crypt"); fsutil.Exists(keys) {
			return os.Symlink(keys, filepath.Join(gitDir, "git-crypt"))
		}
	}
	return nil
}
