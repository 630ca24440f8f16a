package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
)

// Add registers the worktree and leaves its files, if it has any, as they are.
// It is on a new branch that starts at commit, or on the existing branch if
// commit is "".
//
// It writes the worktree's git folder itself, as gitrepository-layout describes.
// `git worktree add` takes three processes, reads every other worktree, fails
// now and then beside another of its kind, and picks the git folder's name.
func (t *Tree) Add(ctx context.Context, branch, commit string) error {
	r, dir := t.Repo, t.Dir
	ref := Heads + branch
	if commit != "" {
		if err := r.git("update-ref", "-m", "sub-agy: start", ref, commit, "").run(ctx); err != nil {
			return err
		}
	} else if user, err := r.git("for-each-ref", "--format=%(worktreepath)", ref).text(ctx); err != nil {
		return err
	} else if user != "" {
		return fmt.Errorf("%s is checked out at %s; switch to another branch there", branch, user)
	}

	// It appears whole, by a rename, and only once `git worktree prune` would keep it.
	admin, draft := t.GitDir, t.draftDir()
	err := errors.Join(os.MkdirAll(dir, 0o700), t.Link(), r.makeGitDir(ctx, draft, "../..", r.ownGitDir()))
	if err == nil {
		err = errors.Join(os.WriteFile(filepath.Join(draft, "gitdir"), []byte(filepath.Join(dir, ".git")+"\n"), 0o666), r.writeHead(draft, "ref: "+ref))
	}
	if os.Mkdir(filepath.Dir(admin), 0o777) == nil {
		r.share(filepath.Dir(admin))
	}
	r.share(draft)
	if err == nil {
		err = os.Rename(draft, admin)
	}
	if err == nil && r.usesReftable() {
		err = t.unconfined("symbolic-ref", "HEAD", ref).run(ctx)
	}
	return err
}

// share opens all under dir to the group, if the repository is a shared one.
func (r Repo) share(dir string) {
	info, err := os.Stat(r.Common)
	if err != nil || info.Mode()&0o020 == 0 {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		mode := info.Mode()
		if entry != nil && entry.Type() == fs.ModeSymlink {
			return nil
		}
		if entry == nil || !entry.IsDir() {
			mode &= 0o666
		}
		return os.Chmod(path, mode) // without it, only other members of the group are held up
	})
}

// makeGitDir makes the git folder of a further tree, with no commit checked out.
// If like names another tree's, it has the same settings and sparse patterns.
func (r Repo) makeGitDir(ctx context.Context, gitDir, common, like string) error {
	err := errors.Join(
		os.RemoveAll(gitDir),
		os.MkdirAll(filepath.Join(gitDir, "info"), 0o777),
		os.WriteFile(filepath.Join(gitDir, "commondir"), []byte(common+"\n"), 0o666),
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte("ref: refs/heads/.invalid\n"), 0o666),
		r.shareKeys(gitDir),
	)
	if r.usesReftable() {
		err = errors.Join(err, os.Mkdir(filepath.Join(gitDir, "reftable"), 0o777), os.WriteFile(filepath.Join(gitDir, "reftable", "tables.list"), nil, 0o666))
	}
	for _, name := range []string{"config.worktree", "info/sparse-checkout"} {
		if from := filepath.Join(like, name); err == nil && like != "" && fsutil.Exists(from) {
			err = fsutil.CopyFile(from, filepath.Join(gitDir, name))
		}
	}
	config := filepath.Join(gitDir, "config.worktree")
	for _, key := range []string{"core.bare", "core.worktree"} { // these are about the other tree
		if err == nil && fsutil.Exists(config) {
			if err = git("/", "config", "--file", config, "--unset-all", key).run(ctx); exited(err, 5) { // it was not set
				err = nil
			}
		}
	}
	return err
}

// usesReftable reports whether refs, HEAD among them, are kept in tables that only git can write.
func (r Repo) usesReftable() bool { return fsutil.Exists(filepath.Join(r.Common, "reftable")) }

// writeHead sets a tree's HEAD, unless that is left to git.
func (r Repo) writeHead(gitDir, head string) error {
	if r.usesReftable() {
		return nil
	}
	return os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte(head+"\n"), 0o666)
}

// ownGitDir is the git folder of the checkout at Root.
func (r Repo) ownGitDir() string {
	pointer, _ := os.ReadFile(filepath.Join(r.Root, ".git")) // none in the main checkout
	gitDir, linked := strings.CutPrefix(strings.TrimSpace(string(pointer)), "gitdir: ")
	if !linked {
		return r.Common
	} else if !filepath.IsAbs(gitDir) {
		return filepath.Join(r.Root, gitDir)
	}
	return gitDir
}

// draftDir is where a worktree's git folder is while git should not see it.
func (t *Tree) draftDir() string { return filepath.Join(t.Common, "sub-agy-"+filepath.Base(t.GitDir)) }

// Registered reports whether git knows of the worktree.
func (t *Tree) Registered() bool { return fsutil.Exists(filepath.Join(t.GitDir, "HEAD")) }

// Locked reports whether someone ran `git worktree lock` on it.
func (t *Tree) Locked() bool { return fsutil.Exists(filepath.Join(t.GitDir, "locked")) }

// Forget makes git forget the worktree, and that one alone, where
// `git worktree prune` would take the user's too.
func (t *Tree) Forget() error {
	draft := t.draftDir()
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Rename(t.GitDir, draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(draft)
}

// Reattach registers again a worktree that git has forgotten.
func (t *Tree) Reattach(ctx context.Context, branch string) error {
	if err := t.Forget(); err != nil { // half a git folder may have its name
		return err
	}
	if err := t.Add(ctx, branch, ""); err != nil || !t.Filled() {
		return err
	}
	return t.shareIndex()
}

// Link points the worktree to its git folder, for whoever runs git in it. That
// mends a moved repository and a .git that an agent removed.
func (t *Tree) Link() error { return link(t.Dir, t.GitDir) }

func link(dir, gitDir string) error {
	path, want := filepath.Join(dir, ".git"), "gitdir: "+gitDir+"\n"
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(want)) {
		if got, _ := os.ReadFile(path); string(got) == want {
			return nil
		}
	}
	if err := fsutil.RemoveAll(path); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(want), 0o644)
}
