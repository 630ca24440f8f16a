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

// Scratch is a tree in which git works, but which the repository does not list
// among its worktrees, so that a crash leaves nothing there.
type Scratch struct{ Tree }

// NewScratch makes an empty scratch tree under dir. If like names a worktree's
// git folder, it has the same sparse patterns.
func (r Repo) NewScratch(ctx context.Context, dir, like string) (*Scratch, error) {
	s := r.ScratchAt(filepath.Join(dir, "tree"), filepath.Join(dir, "git"))
	return s, s.Create(ctx, like)
}

// ScratchAt is the scratch tree that has its files in dir. It need not exist yet.
func (r Repo) ScratchAt(dir, gitDir string) *Scratch {
	return &Scratch{Tree{Repo: r, Dir: dir, GitDir: gitDir, Private: gitDir}}
}

// Create makes the tree, with no files. like is as for NewScratch.
func (s *Scratch) Create(ctx context.Context, like string) error {
	return errors.Join(os.MkdirAll(s.Dir, 0o755), s.makeGitDir(ctx, s.GitDir, s.Common, like))
}

// Show makes the tree hold commit and nothing else. Paths in always are written
// even outside the sparse patterns.
func (s *Scratch) Show(ctx context.Context, commit string, trusted bool, always []string) error {
	used := s.Filled()
	if err := s.Switch(ctx, commit, trusted, always); err != nil || !used {
		return err
	}
	return s.EachStray(ctx, nil, func(name string) error { return fsutil.RemoveAll(filepath.Join(s.Dir, name)) })
}

// Switch is Show, but leaves untracked files. It writes only the files that
// differ, so the others keep their times.
func (s *Scratch) Switch(ctx context.Context, commit string, trusted bool, always []string) error {
	if err := errors.Join(s.detach(ctx, commit), link(s.Dir, s.GitDir)); err != nil {
		return err
	}
	if !s.Filled() {
		if err := s.Fill(ctx, commit, trusted); err != nil || len(always) == 0 {
			return err
		}
	}
	return s.Restore(ctx, commit, always)
}

// Restore puts back the files of the commit that the tree is at. It removes no others.
func (s *Scratch) Restore(ctx context.Context, commit string, always []string) error {
	if err := s.Fill(ctx, commit, false); err != nil || len(always) == 0 || !fsutil.Exists(filepath.Join(s.GitDir, "info", "sparse-checkout")) {
		return err
	}
	err := s.confinedWrite("checkout-index", "--quiet", "--force", "--ignore-skip-worktree-bits", "-z", "--stdin").paths(always).run(ctx)
	if exited(err, 1) || exited(err, 128) { // some of them are not in this commit
		return nil
	}
	return err
}

// Modified names the tracked files that differ from the commit's.
func (s *Scratch) Modified(ctx context.Context) ([]string, error) {
	return s.confinedRead("ls-files", "-z", "--modified").fields(ctx)
}

// Refresh notes which files have only new times, so that Restore leaves them alone.
func (s *Scratch) Refresh(ctx context.Context) error { return s.refresh(ctx) }

// EachStray visits every untracked file or folder that is not in kept and holds nothing that is.
func (s *Scratch) EachStray(ctx context.Context, kept []string, visit func(name string) error) error {
	keep, holders := NewPathSet(kept), PathSet{}
	for name := range keep {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			holders[dir] = true
		}
	}
	names, err := s.untracked(ctx)
	for ; err == nil && len(names) > 0; names = names[1:] {
		switch name := path.Clean(names[0]); {
		case keep.Covers(name):
		case holders[name] && strings.HasSuffix(names[0], "/"):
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

// untracked looks into the submodules that have been filled too.
func (s *Scratch) untracked(ctx context.Context) ([]string, error) {
	list := []string{"ls-files", "-z", "--others", "--directory"}
	names, err := s.unconfined(list...).fields(ctx)
	for _, sub := range s.submodules {
		var inner []string
		if err == nil && len(sub.Known) > 0 {
			inner, err = s.confine(git(filepath.Join(s.Dir, sub.Path), list...)).fields(ctx)
		}
		for _, name := range inner {
			names = append(names, sub.Path+"/"+name)
		}
	}
	return names, err
}

func (s *Scratch) detach(ctx context.Context, commit string) error {
	if err := s.writeHead(s.GitDir, commit); err != nil || !s.usesReftable() {
		return err
	}
	return s.unconfined("update-ref", "--no-deref", "HEAD", commit).run(ctx)
}
