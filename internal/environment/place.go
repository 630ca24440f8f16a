package environment

import (
	"cmp"
	"path/filepath"
	"strings"
)

// Kept is the folder, among a project's trees, for what is kept between its jobs.
func Kept(trees string) string { return filepath.Join(trees, "kept") }

// TreeName is the name of every tree of the checkout at root. Some tools go by
// that name, and some refuse one that starts with a dot.
func TreeName(root string) string {
	return cmp.Or(strings.TrimLeft(strings.TrimSuffix(filepath.Base(root), ".git"), "./"), "project")
}

// Prepare makes what the tree's commands need beside it, which they otherwise make as they start.
func (t *Tree) Prepare() error {
	_, _, err := t.access(ForChecks)
	return err
}
