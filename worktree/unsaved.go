package worktree

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"subagy/internal/fsutil"
)

// Unsaved names what exists only in the worktree, and would be lost with it.
// last is the commit that we last saved there, and base the one that the job
// started from.
func (t *Tree) Unsaved(ctx context.Context, base, last string) ([]string, error) {
	if !fsutil.Exists(t.Dir) {
		return t.unsavedInGitDir(ctx, last)
	}
	found, err := t.status(ctx)
	if err != nil {
		return nil, err
	}
	var lost edits
	if lost.leftOut, err = t.stray(ctx, found.head, last); err != nil {
		return nil, err
	}
	if found, err = t.follow(ctx, found, last); err != nil {
		return nil, err
	}
	start, err := t.baseline()
	if err != nil {
		return nil, err
	}
	work := t.sort(found, start)

	fresh := slices.DeleteFunc(slices.Clone(found.ignored), NewPathSet(start.Ignored).Covers)
	var hidden []Omission
	if len(fresh) > 0 {
		changes, err := t.Changes(ctx, base, last)
		if err == nil {
			hidden, err = t.Hidden(ctx, Saved{ignored: fresh}, base, changes)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, name := range t.handEdits(found, start) {
		lost.leave(name, "ignored, and changed by hand")
	}

	inner := start.Submodules
	for _, dir := range slices.Sorted(maps.Keys(NewPathSet(start.Nested))) {
		inner = append(inner, submodule{Path: dir})
	}
	for _, repo := range inner {
		if t.hasOwnCommits(ctx, repo) {
			lost.leave(repo.Path, "commits in a repository of its own")
		}
	}
	return slices.Concat(work.add, work.remove, work.nested, Describe(slices.Concat(work.leftOut, hidden, lost.leftOut))), nil
}

// unsavedInGitDir is Unsaved for a worktree whose folder has been deleted.
func (t *Tree) unsavedInGitDir(ctx context.Context, last string) ([]string, error) {
	if !t.Registered() {
		return nil, nil
	}
	head, err := resolve(ctx, Repo{Common: t.GitDir, Root: t.GitDir}.git, "HEAD^{commit}")
	if err != nil {
		return nil, err
	}
	lost, err := t.stray(ctx, head, last)
	if modules := filepath.Join(t.GitDir, "modules"); fsutil.Exists(modules) {
		lost = append(lost, Omission{modules, "its submodules' repositories"})
	}
	return Describe(lost), err
}

// stray names the commit at the worktree's HEAD, if nothing else holds it.
func (t *Tree) stray(ctx context.Context, head, last string) ([]Omission, error) {
	if head == last || head == "" {
		return nil, nil
	}
	holder, err := t.git("for-each-ref", "--count=1", "--contains="+head).text(ctx)
	if err != nil || holder != "" {
		return nil, err
	}
	return []Omission{{head[:12], "a commit on no branch"}}, nil
}

// hasOwnCommits reports whether a repository inside the tree has commits that
// it did not get from elsewhere. In doubt it says yes.
func (t *Tree) hasOwnCommits(ctx context.Context, repo submodule) bool {
	dir := filepath.Join(t.Dir, repo.Path)
	if !fsutil.Exists(filepath.Join(dir, ".git")) {
		return false
	}
	args := append([]string{"rev-list", "-n1", "--exclude=refs/tags/*", "--all", "--reflog", "--not", "--remotes"}, repo.Known...)
	list := git(dir, args...)
	list.options = []string{"--git-dir=" + filepath.Join(dir, ".git")}
	commit, err := t.confine(list).text(ctx)
	return err != nil || commit != ""
}
