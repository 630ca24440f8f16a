package worktree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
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
	if err := t.fillSubmodules(ctx, source, "", t.unconfined); err != nil {
		return nil, err
	}
	for _, sub := range t.submodules {
		if len(sub.Known) == 0 {
			empty = append(empty, sub.Path)
		}
	}
	return empty, nil
}

// FollowSubmodules brings the submodules to the commits that the index now
// names, after a merge. One that holds edits is left as it is.
func (t *Tree) FollowSubmodules(ctx context.Context) error {
	base, err := t.baseline()
	if err != nil || !fsutil.Exists(filepath.Join(t.Dir, ".gitmodules")) {
		return err
	}
	if _, err := t.FillSubmodules(ctx, t.Root); err != nil {
		return err
	}
	for i, sub := range t.submodules {
		if was := slices.IndexFunc(base.Submodules, func(s submodule) bool { return s.Path == sub.Path }); was >= 0 {
			t.submodules[i].Known = append(sub.Known, base.Submodules[was].Known...)
		}
	}
	base.Submodules = t.submodules
	return t.putBaseline(base)
}

func (t *Tree) fillSubmodules(ctx context.Context, source, parent string, in func(...string) *call) error {
	if !fsutil.Exists(filepath.Join(t.Dir, parent, ".gitmodules")) {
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
		if fsutil.Exists(filepath.Join(from, ".git")) {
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
		args := []string{"checkout", "--quiet", "--detach", commit}
		if !t.Ready() { // nobody's work is there to lose
			args = slices.Insert(args, 1, "--force")
		}
		if err := inside(args...).run(ctx); err != nil && !t.Ready() {
			return err
		}
		if err := t.fillSubmodules(ctx, source, sub.Path, inside); err != nil {
			return err
		}
	}
	return nil
}
