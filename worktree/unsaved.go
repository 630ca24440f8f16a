package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Unsaved names what exists only in the worktree, and would be lost with it.
// last is the commit that we last saved there, at savedAt, and base the one
// that the job started from.
func (t *Tree) Unsaved(ctx context.Context, base, last string, savedAt time.Time) ([]string, error) {
	found, err := t.status(ctx)
	if err != nil {
		return nil, err
	}
	var lost edits
	if found.head != last && found.head != "" {
		holders, err := t.git("for-each-ref", "--count=1", "--contains="+found.head).text(ctx)
		if err != nil {
			return nil, err
		}
		if holders == "" {
			lost.leave(found.head[:12], "a commit on no branch")
		}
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
	for _, name := range found.ignored {
		// Ignored folders are what builds make. A lone ignored file may be someone's .env.
		info, err := os.Lstat(filepath.Join(t.Dir, name))
		if err == nil && info.Mode().IsRegular() && info.ModTime().After(savedAt) && !t.isToolOutput(name) {
			lost.leave(name, "ignored, and changed since the job ended")
		}
	}

	inner := start.Submodules
	for _, dir := range start.Nested {
		inner = append(inner, submodule{Path: strings.TrimSuffix(dir, "/")})
	}
	for _, repo := range inner {
		if t.hasOwnCommits(ctx, repo) {
			lost.leave(repo.Path, "commits in a repository of its own")
		}
	}
	return slices.Concat(work.add, work.remove, work.nested, Describe(slices.Concat(work.leftOut, hidden, lost.leftOut))), nil
}

// hasOwnCommits reports whether a repository inside the tree has commits that
// it did not get from elsewhere. In doubt it says yes.
func (t *Tree) hasOwnCommits(ctx context.Context, repo submodule) bool {
	dir := filepath.Join(t.Dir, repo.Path)
	if !exists(filepath.Join(dir, ".git")) {
		return false
	}
	args := append([]string{"rev-list", "-n1", "--all", "--reflog", "--not", "--remotes", "--tags"}, repo.Known...)
	list := git(dir, args...)
	list.options = []string{"--git-dir=" + filepath.Join(dir, ".git")}
	commit, err := t.confine(list).text(ctx)
	return err != nil || commit != ""
}
