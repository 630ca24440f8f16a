package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"

	"golang.org/x/sync/errgroup"
)

// Saved is the outcome of saving a tree.
type Saved struct {
	Commit  string
	LeftOut []Omission

	ignored []string // newly so, by whichever rule
}

// Saving says where a worktree's files are to go.
type Saving struct {
	Branch  string
	Last    string // the commit that we last saved or filled
	Merging string // a further parent, if any
	Message string
	// Rewritable accepts a branch that no longer contains Last. People may
	// rebase between rounds, but an agent may not drop an earlier round.
	Rewritable bool
	// Staged, if set, is told the git tree of the files as soon as there is one. It must not block.
	Staged func(tree string)
}

// Save commits the worktree's files as they are onto the branch, along with
// any commits made in it, on whichever branch. It leaves the worktree clean
// and on that branch.
func (t *Tree) Save(ctx context.Context, s Saving) (Saved, error) {
	ref := Heads + s.Branch
	found, err := t.status(ctx)
	if err != nil {
		return Saved{}, err
	}
	if s.Rewritable {
		if err := t.noteHandEdits(found); err != nil {
			return Saved{}, err
		}
	}
	parents, tip := []string{s.Last}, s.Last
	strayed := found.head != s.Last || found.branch != s.Branch
	if strayed {
		if found, err = t.follow(ctx, found, s.Last); err != nil {
			return Saved{}, err
		}
		if tip, err = t.ResolveCommit(ctx, ref); err != nil {
			return Saved{}, err
		}
		tips := slices.DeleteFunc([]string{tip, found.head}, func(c string) bool { return c == "" })
		if !s.Rewritable || len(tips) == 0 {
			tips = append(tips, s.Last)
		}
		if parents, err = t.git(append([]string{"merge-base", "--independent"}, tips...)...).lines(ctx); err != nil {
			return Saved{}, err
		}
	}
	if s.Merging != "" {
		parents = append(parents, s.Merging)
	}

	saved, err := t.commit(ctx, found, s, parents)
	if err == nil && saved.Commit != tip {
		err = t.git("update-ref", "-m", "sub-agy", ref, saved.Commit, tip).run(ctx)
	}
	if err == nil && strayed {
		err = t.unconfined("symbolic-ref", "HEAD", ref).run(ctx)
	}
	if err != nil {
		return Saved{}, err
	}
	return saved, errors.Join(t.shareIndex(), link(t.Dir, t.GitDir), t.MarkIdle())
}

// Snapshot commits the files as they are on top of parent, which may be "",
// and touches no ref and nothing in the tree. It returns parent if nothing differs.
func (t *Tree) Snapshot(ctx context.Context, parent, message string) (Saved, error) {
	found, err := t.status(ctx)
	if err != nil {
		return Saved{}, err
	}
	return t.commit(ctx, found, Saving{Message: message}, strings.Fields(parent))
}

func (r Repo) treeOf(ctx context.Context, commit string) (string, error) {
	return r.git("rev-parse", "--verify", commit+"^{tree}").text(ctx)
}

// follow brings our index up to commits that someone else made in the tree,
// but for what was ignored at the start, and returns the status from there.
func (t *Tree) follow(ctx context.Context, found *status, last string) (*status, error) {
	if found.head == last || found.head == "" {
		return found, nil
	}
	base, err := t.baseline()
	if err != nil {
		return nil, err
	}
	pathspecs := []string{":/"}
	for _, name := range base.Ignored {
		pathspecs = append(pathspecs, ":(top,literal,exclude)"+name)
	}
	err = t.confinedWrite("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", found.head).paths(pathspecs).run(ctx)
	if err == nil {
		err = t.adoptLinks(ctx, base, last, found.head)
	}
	if err != nil {
		return nil, err
	}
	return t.status(ctx)
}

// adoptLinks notes the repositories that commits from last to head link to. One
// that .gitmodules does not name could never be fetched, so its link leaves
// our index and its files are saved like those of any nested repository.
func (t *Tree) adoptLinks(ctx context.Context, base *baseline, last, head string) error {
	changes, err := t.Changes(ctx, last, head)
	links := Paths(slices.DeleteFunc(changes, func(c Change) bool {
		return c.New.Mode != gitlinkMode || c.Old.Mode == gitlinkMode || !fsutil.Exists(filepath.Join(t.Dir, c.Path, ".git"))
	}))
	if err != nil || len(links) == 0 {
		return err
	}
	base.Nested = append(base.Nested, links...)
	if err := t.putBaseline(base); err != nil {
		return err
	}
	named, _ := t.git("config", "-z", "--blob="+head+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`).fields(ctx) // none without the file
	return t.unstage(ctx, slices.DeleteFunc(links, func(link string) bool {
		return slices.ContainsFunc(named, func(entry string) bool { return strings.HasSuffix(entry, "\n"+link) })
	}))
}

// commit stages the work in found and commits it, unless it equals its only parent.
func (t *Tree) commit(ctx context.Context, found *status, s Saving, parents []string) (Saved, error) {
	saved, err := t.stage(ctx, found)
	if err != nil {
		return saved, err
	}
	var group errgroup.Group
	var parentTree string
	if len(parents) == 1 { // look up the parent's tree while write-tree syncs
		group.Go(func() (err error) {
			parentTree, err = t.treeOf(ctx, parents[0])
			return err
		})
	}
	tree, err := t.confinedWrite("write-tree").text(ctx)
	if err = errors.Join(err, group.Wait()); err != nil {
		return saved, err
	}
	if s.Staged != nil {
		s.Staged(tree)
	}
	if tree == parentTree {
		saved.Commit = parents[0]
		return saved, nil
	}
	saved.Commit, err = t.NewCommit(ctx, tree, s.Message, parents...)
	return saved, err
}
