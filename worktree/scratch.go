package worktree

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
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
	return s.eachStray(ctx, func(name string) error { return RemoveAll(filepath.Join(s.Dir, name)) })
}

// Restore is Show for the commit's own files. It removes no others.
func (s *Scratch) Restore(ctx context.Context, commit string, always []string) error {
	if err := s.Fill(ctx, commit, false); err != nil || len(always) == 0 || !exists(filepath.Join(s.GitDir, "info", "sparse-checkout")) {
		return err
	}
	err := s.confined("checkout-index", "--quiet", "--force", "--ignore-skip-worktree-bits", "-z", "--stdin").paths(always).run(ctx)
	if exited(err, 1) || exited(err, 128) { // some of them are not in this commit
		return nil
	}
	return err
}

// dependencyNames are what setting a project up leaves in it, whatever its code says.
var dependencyNames = []string{".env", "vendor", "deps", ".bundle", ".yarn", ".pnp.cjs", ".pnp.loader.mjs", ".tox", ".nox"}

// Keep notes the furniture, and the dependencies that are installed now, as
// files for Show to leave. It reports whether there are other untracked files,
// which may have been built from the commit and so cannot outlast it.
func (s *Scratch) Keep(ctx context.Context, f *Furniture) (built bool, err error) {
	s.keep(slices.Concat(f.copies, f.venvs)...)
	err = s.eachStray(ctx, func(name string) error {
		switch base := path.Base(name); {
		case installed(base), slices.Contains(dependencyNames, base), name == ".husky/_", isVirtualenv(filepath.Join(s.Dir, name)):
			s.keep(name)
		case base != "__pycache__":
			built = true
		}
		return nil
	})
	return built, err
}

func (s *Scratch) keep(names ...string) {
	for _, name := range names {
		s.kept[name] = true
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			s.holders[dir] = true
		}
	}
}

// eachStray visits every untracked file or folder that is not kept and holds nothing that is.
func (s *Scratch) eachStray(ctx context.Context, visit func(name string) error) error {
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
