package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/proc"
)

// Scratch is a throw-away tree in which git works, but which the repository
// does not list among its worktrees, so that making one takes no lock and a
// crash leaves nothing there.
type Scratch struct {
	Tree
	kept PathSet // untracked, and part of the setting up
}

// NewScratch makes an empty scratch tree under dir. If like names a worktree's
// git folder, it has the same sparse patterns.
func (r Repo) NewScratch(dir, like string) (*Scratch, error) {
	gitDir := filepath.Join(dir, "git")
	s := &Scratch{Tree: Tree{Repo: r, Dir: filepath.Join(dir, "tree"), GitDir: gitDir, Private: gitDir}}
	err := errors.Join(
		os.MkdirAll(s.Dir, 0o755),
		os.MkdirAll(filepath.Join(gitDir, "info"), 0o700),
		os.WriteFile(filepath.Join(gitDir, "commondir"), []byte(r.Common+"\n"), 0o600),
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte("ref: refs/heads/.invalid\n"), 0o600),
	)
	for _, name := range []string{"config.worktree", "info/sparse-checkout"} {
		if from := filepath.Join(like, name); err == nil && like != "" && exists(from) {
			err = copyFile(from, filepath.Join(gitDir, name))
		}
	}
	return s, err
}

// Show makes the tree hold commit, what Keep noted, and nothing else. Paths in
// always are written even outside the sparse patterns.
func (s *Scratch) Show(ctx context.Context, commit string, trusted bool, always []string) error {
	used := s.Filled()
	if err := errors.Join(s.detach(ctx, commit), link(s.Dir, s.GitDir)); err != nil {
		return err
	}
	if err := s.Fill(ctx, commit, trusted); err != nil || !used {
		return err
	}
	strays, err := s.untracked(ctx)
	if err != nil {
		return err
	}
	for _, name := range strays {
		if !s.kept.Covers(name) && !s.holdsKept(name) {
			if err := RemoveAll(filepath.Join(s.Dir, name)); err != nil {
				return err
			}
		}
	}
	if len(always) == 0 || !exists(filepath.Join(s.GitDir, "info", "sparse-checkout")) {
		return nil
	}
	err = s.confined("checkout-index", "--quiet", "--force", "--ignore-skip-worktree-bits", "-z", "--stdin").paths(always).run(ctx)
	if exited(err, 1) || exited(err, 128) { // some of them are not in this commit
		return nil
	}
	return err
}

func (s *Scratch) holdsKept(dir string) bool {
	for kept := range s.kept {
		if strings.HasSuffix(dir, "/") && proc.Within(kept, strings.TrimSuffix(dir, "/")) {
			return true
		}
	}
	return false
}

// Keep notes the untracked files that are there now as ones for Show to leave.
func (s *Scratch) Keep(ctx context.Context) error {
	kept, err := s.untracked(ctx)
	s.kept = NewPathSet(slices.DeleteFunc(kept, func(name string) bool { return filepath.Base(name) == "__pycache__" }))
	return err
}

func (s *Scratch) untracked(ctx context.Context) ([]string, error) {
	return s.trusted("ls-files", "-z", "--others", "--directory").fields(ctx)
}

func (s *Scratch) detach(ctx context.Context, commit string) error {
	if !exists(filepath.Join(s.Common, "reftable")) {
		return os.WriteFile(filepath.Join(s.GitDir, "HEAD"), []byte(commit+"\n"), 0o600)
	}
	if err := os.MkdirAll(filepath.Join(s.GitDir, "reftable"), 0o700); err != nil {
		return err
	}
	return s.trusted("update-ref", "--no-deref", "HEAD", commit).run(ctx)
}
