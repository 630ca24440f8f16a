package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The functions here change the repository's list of worktrees, which git does
// not guard. Callers hold a lock for the repository.

// Add registers an empty worktree at dir, on a new branch that starts at
// commit, or on the existing branch if commit is "".
func (r Repo) Add(ctx context.Context, dir, branch, commit string) error {
	args := []string{"worktree", "add", "--quiet", "--no-checkout"}
	if commit != "" {
		args = append(args, "--no-track", "-b", branch, "--", dir, commit)
	} else {
		args = append(args, "--", dir, branch)
	}
	add := r.git(args...)
	if exists(filepath.Join(r.Root, ".git")) {
		add = git(r.Root, args...) // from there, so that it inherits that checkout's sparse patterns
	}
	return add.run(ctx)
}

// AdminDir is the git folder of the worktree at dir. Git names it after the
// worktree, and a job's id is unique. We never trust the worktree's own .git
// file, which an agent can rewrite.
func (r Repo) AdminDir(dir string) string {
	return filepath.Join(r.Common, "worktrees", filepath.Base(dir))
}

// Registered reports whether git knows of the worktree at dir.
func (r Repo) Registered(dir string) bool { return exists(filepath.Join(r.AdminDir(dir), "HEAD")) }

// Locked reports whether someone ran `git worktree lock` on the worktree at dir.
func (r Repo) Locked(dir string) bool {
	reason, err := os.ReadFile(filepath.Join(r.AdminDir(dir), "locked"))
	return err == nil && !strings.HasPrefix(string(reason), "initializing") // git's own, left by a crash
}

// Forget makes git forget the worktree at dir, and that one alone, where
// `git worktree prune` would take the user's too.
func (r Repo) Forget(dir string) error {
	if err := os.RemoveAll(r.AdminDir(dir)); err != nil {
		return err
	}
	os.Remove(filepath.Join(r.Common, "worktrees")) // only if now empty
	return nil
}

// Reattach registers again a worktree that git has forgotten, leaving its files as they are.
func (t *Tree) Reattach(ctx context.Context, branch string) error {
	r, dir := t.Repo, t.Dir
	spare, err := os.MkdirTemp(filepath.Dir(dir), ".reattach-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(spare)
	if err := r.Forget(dir); err != nil { // half a git folder would take its name
		return err
	}
	if err := r.Add(ctx, filepath.Join(spare, filepath.Base(dir)), branch, ""); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(r.AdminDir(dir), "gitdir"), []byte(filepath.Join(dir, ".git")+"\n"), 0o644), r.Link(dir), t.shareIndex())
}

// Link points the worktree at dir to its git folder, for whoever runs git in
// it. That mends a moved repository and a .git that an agent removed.
func (r Repo) Link(dir string) error { return link(dir, r.AdminDir(dir)) }

func link(dir, gitDir string) error {
	path, want := filepath.Join(dir, ".git"), "gitdir: "+gitDir+"\n"
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(want)) {
		if got, _ := os.ReadFile(path); string(got) == want {
			return nil
		}
	}
	if err := RemoveAll(path); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(want), 0o644)
}

// RemoveAll is os.RemoveAll for trees that may hold read-only folders, as Go's
// module cache and some tests leave.
func RemoveAll(dir string) error {
	err := os.RemoveAll(dir)
	if errors.Is(err, fs.ErrPermission) {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // the second try reports what is still in the way
			}
			return nil
		})
		err = os.RemoveAll(dir)
	}
	if err != nil {
		return fmt.Errorf("remove %s: %w", dir, err)
	}
	return nil
}
