package worktree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Hidden names what a save passed over only because of ignore rules that the
// base commit does not have.
func (t *Tree) Hidden(ctx context.Context, saved Saved, base string, changes []Change) ([]Omission, error) {
	ignored := slices.DeleteFunc(slices.Clone(saved.ignored), t.isToolOutput)
	isRules := func(name string) bool { return path.Base(name) == ".gitignore" }
	edited := slices.ContainsFunc(ignored, isRules) || slices.ContainsFunc(changes, func(c Change) bool { return isRules(c.Path) })
	if len(ignored) == 0 || !edited {
		return nil, nil
	}

	// Ask git about the same names in a folder that holds only the base's rules.
	scratch, err := os.MkdirTemp(t.Private, "rules-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	old := &Tree{Repo: t.Repo, Dir: scratch, GitDir: t.GitDir, Private: scratch}
	files, err := t.Files(ctx, base)
	if err != nil {
		return nil, err
	}
	for _, name := range files {
		if !isRules(name) {
			continue
		}
		rules, err := t.Blob(ctx, base+":"+name)
		if err == nil {
			err = os.MkdirAll(filepath.Join(scratch, path.Dir(name)), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(scratch, name), []byte(rules), 0o600)
		}
		if err != nil {
			return nil, err
		}
	}
	asked := make([]string, len(ignored))
	for i, name := range ignored {
		asked[i] = "./" + name // or a leading colon would be read as magic
	}
	always, err := old.unconfined("check-ignore", "--no-index", "-z", "--stdin").paths(asked).fields(ctx)
	if err != nil && !exited(err, 1) {
		return nil, err
	}

	var hidden edits
	for _, name := range slices.DeleteFunc(ignored, NewPathSet(always).Covers) {
		hidden.leave(name, "newly ignored")
	}
	return hidden.leftOut, nil
}
