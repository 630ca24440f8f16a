package worktree

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	absentMode  = "000000"
	gitlinkMode = "160000"
)

// Entry is a file as a commit holds it.
type Entry struct{ Mode, ID string }

// Absent reports whether the commit has no such file.
func (e Entry) Absent() bool { return e.Mode == absentMode }

// Regular reports whether it is a plain file, executable or not.
func (e Entry) Regular() bool { return strings.HasPrefix(e.Mode, "100") }

// Change is a path that differs between two commits, in content, mode or type.
// A rename is two of them.
type Change struct {
	Path     string
	Old, New Entry
}

// Reversed undoes the change.
func (c Change) Reversed() Change { return Change{c.Path, c.New, c.Old} }

// Paths lists the changes' paths.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

func (r Repo) diff(args ...string) *call {
	return r.git(append([]string{"diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"}, args...)...)
}

// Changes lists what differs between two commits.
func (r Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	fields, err := r.diff("-z", "--raw", "--no-renames", "--no-abbrev", from, to).fields(ctx)
	var changes []Change
	for i := 0; i+1 < len(fields); i += 2 {
		part := strings.Fields(fields[i][1:]) // old mode, new mode, old id, new id, letter
		changes = append(changes, Change{fields[i+1], Entry{part[0], part[2]}, Entry{part[1], part[3]}})
	}
	return changes, err
}

// Written names the files of a scratch tree that differ from the commit it was
// given. Its index is not out of an agent's reach, so what is staged counts too.
func (t *Tree) Written(ctx context.Context, commit string) ([]string, error) {
	staged, err := t.unconfined("diff-index", "--cached", "--name-only", "-z", commit, "--").fields(ctx)
	if err != nil {
		return nil, err
	}
	edits, err := t.Edits(ctx)
	return slices.Compact(slices.Sorted(slices.Values(append(staged, edits...)))), err
}

// ShortStat is git's summary of a diff, listing its first files only.
func (r Repo) ShortStat(ctx context.Context, from, to string) (string, error) {
	if from == to {
		return "", nil
	}
	return r.diff("--find-renames", "--stat=76", "--stat-count=40", from, to).text(ctx)
}

// Patch writes the diff between two commits, as a patch that applies or as a summary.
func (r Repo) Patch(ctx context.Context, w io.Writer, from, to string, stat bool) error {
	format := "--binary"
	if stat {
		format = "--stat"
	}
	return r.diff("--find-renames", format, from, to).stream(ctx, w)
}

// Apply returns a commit that is commit with each change's New side put in place.
func (r Repo) Apply(ctx context.Context, commit string, changes []Change) (string, error) {
	if len(changes) == 0 {
		return commit, nil
	}
	scratch, err := os.MkdirTemp("", "sub-agy-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	index := "GIT_INDEX_FILE=" + filepath.Join(scratch, "index")

	entries := make([]string, len(changes))
	for i, c := range changes {
		entries[i] = fmt.Sprintf("%s %s\t%s", c.New.Mode, c.New.ID, c.Path)
	}
	if err := r.git("read-tree", commit).with(index).run(ctx); err != nil {
		return "", err
	}
	if err := r.git("update-index", "-z", "--index-info").with(index).paths(entries).run(ctx); err != nil {
		return "", err
	}
	tree, err := r.git("write-tree", "--missing-ok").with(index).text(ctx)
	if err != nil {
		return "", err
	}
	return r.NewCommit(ctx, tree, "Try a part of the changes", commit)
}
