package worktree

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
)

// Scratch is a throw-away tree in which git works, but which the repository
// does not list among its worktrees, so that a crash leaves nothing there.
type Scratch struct {
	Tree
	kept    PathSet // untracked, and part of the setting up
	holders PathSet // the folders above those
}

// NewScratch makes an empty scratch tree under dir. If like names a worktree's
// git folder, it has the same sparse patterns.
func (r Repo) NewScratch(ctx context.Context, dir, like string) (*Scratch, error) {
	gitDir := filepath.Join(dir, "git")
	s := &Scratch{Tree: Tree{Repo: r, Dir: filepath.Join(dir, "tree"), GitDir: gitDir, Private: gitDir}, kept: PathSet{}, holders: PathSet{}}
	return s, errors.Join(os.MkdirAll(s.Dir, 0o755), r.makeGitDir(ctx, gitDir, r.Common, like))
}

// Show makes the tree hold commit, what Keep noted, and nothing else. Paths in
// always are written even outside the sparse patterns.
func (s *Scratch) Show(ctx context.Context, commit string, trusted bool, always []string) error {
	used := s.Filled()
	if err := errors.Join(s.detach(ctx, commit), link(s.Dir, s.GitDir)); err != nil {
		return err
	}
	if !used {
		return s.Fill(ctx, commit, trusted)
	}
	if err := s.Restore(ctx, commit, always); err != nil {
		return err
	}
	return s.EachStray(ctx, func(name string) error { return fsutil.RemoveAll(filepath.Join(s.Dir, name)) })
}

// Restore is Show for the commit's own files. It removes no others.
func (s *Scratch) Restore(ctx context.Context, commit string, always []string) error {
	if err := s.Fill(ctx, commit, false); err != nil || len(always) == 0 || !fsutil.Exists(filepath.Join(s.GitDir, "info", "sparse-checkout")) {
		return err
	}
	err := s.confined("checkout-index", "--quiet", "--force", "--ignore-skip-worktree-bits", "-z", "--stdin").paths(always).run(ctx)
	if exited(err, 1) || exited(err, 128) { // some of them are not in this commit
		return nil
	}
	return err
}

// Keep names untracked files and folders for Show to leave.
func (s *Scratch) Keep(names ...string) {
	for _, name := range names {
		s.kept[name] = true
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			s.holders[dir] = true
		}
	}
}

// EachStray visits every untracked file or folder that is not kept and holds nothing that is.
func (s *Scratch) EachStray(ctx context.Context, visit func(name string) error) error {
	names, err := s.untracked(ctx)
	for ; err == nil && len(names) > 0; names = names[1:] {
		switch name := path.Clean(names[0]); {
		case s.kept.Covers(name):
		case s.holders[name] && strings.HasSuffix(names[0], "/"):
			entries, _ := os.ReadDir(filepath.Join(s.Dir, name)) // unreadable to a check too
			for _, entry := range entries {
				inner := path.Join(name, entry.Name())
				if entry.IsDir() {
					inner += "/"
				}
				names = append(names, inner)
			}
		default:
			err = visit(name)
		}
	}
	return err
}

func (s *Scratch) untracked(ctx context.Context) ([]string, error) {
	return s.trusted("ls-files", "-z", "--others", "--directory").fields(ctx)
}

func (s *Scratch) detach(ctx context.Context, commit string) error {
	if err := s.writeHead(s.GitDir, commit); err != nil || !s.usesReftable() {
		return err
	}
	return s.trusted("update-ref", "--no-deref", "HEAD", commit).run(ctx)
}
