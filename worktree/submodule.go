package worktree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// submodule is a repository inside a tree.
type submodule struct {
	Path  string   `json:"path"`
	Known []string `json:"known"` // commits that it came with; none if it was left empty
}

// FillSubmodules checks out each submodule from its clone in the checkout at
// source, without the network. It names those that it had to leave empty.
func (t *Tree) FillSubmodules(ctx context.Context, source string) (empty []string, err error) {
	t.submodules = nil
	if err := t.fillSubmodules(ctx, source, "", t.trusted); err != nil {
		return nil, err
	}
	for _, sub := range t.submodules {
		if len(sub.Known) == 0 {
			empty = append(empty, sub.Path)
		}
	}
	return empty, nil
}

func (t *Tree) fillSubmodules(ctx context.Context, source, parent string, in func(...string) *call) error {
	if !exists(filepath.Join(t.Dir, parent, ".gitmodules")) {
		return nil
	}
	entries, err := in("ls-files", "-z", "--stage").fields(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		info, name, _ := strings.Cut(entry, "\t") // mode id stage
		if !strings.HasPrefix(info, gitlinkMode) {
			continue
		}
		sub, commit := submodule{Path: path.Join(parent, name)}, strings.Fields(info)[1]
		from, to := filepath.Join(source, sub.Path), filepath.Join(t.Dir, sub.Path)
		if real, err := filepath.EvalSymlinks(to); err != nil || real != to {
			continue // outside the sparse patterns
		}
		inside := func(args ...string) *call { return t.confine(git(to, args...)) }
		if exists(filepath.Join(from, ".git")) {
			sub.Known, _ = git(from, "rev-parse", "HEAD", commit+"^{commit}", "--").lines(ctx) // none if it lacks the commit
			sub.Known = sub.Known[:min(2, len(sub.Known))]
		}
		t.submodules = append(t.submodules, sub)
		if len(sub.Known) == 0 {
			continue
		}
		if files, _ := os.ReadDir(to); len(files) == 0 {
			if err := git(from, "clone", "--quiet", "--shared", "--no-checkout", "--template=", "--", from, to).run(ctx); err != nil {
				return err
			}
		}
		if err := inside("checkout", "--quiet", "--force", "--detach", commit).run(ctx); err != nil {
			return err
		}
		if err := t.fillSubmodules(ctx, source, sub.Path, inside); err != nil {
			return err
		}
	}
	return nil
}
