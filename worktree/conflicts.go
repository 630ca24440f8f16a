package worktree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Marked returns those of paths that hold conflict markers in a commit.
func (r Repo) Marked(ctx context.Context, commit string, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// Merge labels each side with its commit id, which tells its markers from
	// those that a file holds on purpose.
	args := append([]string{"grep", "-l", "-z", "--no-color", "-E", "-e", "^(<{7,}|>{7,}) [0-9a-f]{40}", commit, "--"}, paths...)
	marked, err := r.git(args...).with("GIT_LITERAL_PATHSPECS=1").fields(ctx)
	if exited(err, 1) {
		return nil, nil
	}
	for i, name := range marked {
		marked[i] = strings.TrimPrefix(name, commit+":")
	}
	return marked, err
}

// MarkAll returns the files of merged, as a commit, with markers in every
// conflict. Git writes none where a side deleted the file or it is no text: it
// keeps one side, which would then pass for resolved though nobody had chosen.
func (r Repo) MarkAll(ctx context.Context, merged Merged, ours, theirs string) (string, error) {
	commit, err := r.NewCommit(ctx, merged.Tree, "A merge with conflicts", ours, theirs)
	if err != nil {
		return "", err
	}
	marked, err := r.Marked(ctx, commit, merged.Conflicts)
	if err != nil {
		return "", err
	}
	var changes []Change
	for _, path := range merged.Conflicts {
		sides := merged.sides[path]
		if slices.Contains(marked, path) || sides == [2]Entry{} { // the latter is the old name of a renamed file
			continue
		}
		var texts [2]string
		for i, side := range sides {
			if side.Mode == gitlinkMode {
				return "", fmt.Errorf("the submodule %s conflicts, which only a merge by hand in the job's worktree can settle", path)
			}
			if texts[i], err = r.sideText(ctx, side); err != nil {
				return "", err
			}
		}
		text := fmt.Sprintf("<<<<<<< %s\n%s\n=======\n%s\n>>>>>>> %s\n", ours, texts[0], texts[1], theirs)
		entry := Entry{Mode: "100644"}
		if cmp.Or(sides[0].Mode, sides[1].Mode) == "100755" {
			entry.Mode = "100755"
		}
		if entry.ID, err = r.WriteBlob(ctx, text); err != nil {
			return "", err
		}
		changes = append(changes, Change{Path: path, New: entry})
	}
	return r.Apply(ctx, commit, changes)
}

// sideText is what stands between the markers for one side of a conflict.
func (r Repo) sideText(ctx context.Context, side Entry) (string, error) {
	if side == (Entry{}) {
		return "[This side deleted or moved the file. To take this side, delete it.]", nil
	}
	text, err := r.Blob(ctx, side.ID)
	switch {
	case !side.Regular():
		text = "[This side has a symbolic link to " + text + "]"
	case strings.Contains(text, "\x00"):
		text = "[This side is binary. To take it, replace this file with the output of: git cat-file blob " + side.ID + "]"
	}
	return text, err
}

// Yield returns the tree of merged with every conflicting path as theirs has it.
func (r Repo) Yield(ctx context.Context, merged Merged, theirs string) (string, error) {
	changes, err := r.Changes(ctx, merged.Tree, theirs)
	if err != nil {
		return "", err
	}
	commit, err := r.NewCommit(ctx, merged.Tree, "A merge with conflicts", theirs)
	if err != nil {
		return "", err
	}
	conflicts := NewPathSet(merged.Conflicts)
	commit, err = r.Apply(ctx, commit, slices.DeleteFunc(changes, func(c Change) bool { return !conflicts[c.Path] }))
	return commit + "^{tree}", err
}
