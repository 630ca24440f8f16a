package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// leaveSecrets keeps the files that hold a secret from ever becoming objects.
// The first snapshot of the user's own folder takes all, so that nothing can be lost.
func (t *Tree) leaveSecrets(work *edits) {
	if t.Secrets == nil || len(work.add) == 0 || !t.ours && !t.Ready() || t.Secrets().Empty() {
		return
	}
	work.add = slices.DeleteFunc(work.add, func(name string) bool {
		file, err := os.OpenFile(filepath.Join(t.Dir, name), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
		if err != nil {
			return false // a link, whose content is not committed
		}
		defer file.Close()
		secret, _ := t.Secrets().Find(file) // git cannot read it either
		if secret != "" {
			work.leave(name, "holds the secret "+secret)
		}
		return secret != ""
	})
}

// Holds reports whether any file of a commit has a line with this text, which has no newline.
func (r Repo) Holds(ctx context.Context, commit, text string) (bool, error) {
	return r.git("grep", "--quiet", "--fixed-strings", "--no-textconv", "-f", "-", commit, "--").input(text + "\n").ask(ctx)
}
