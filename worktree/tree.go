package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"subagy/internal/fsutil"
	"subagy/internal/proc"
	"subagy/internal/secret"
)

// Tree is a folder of files seen through an index of our own, which whoever
// works in the folder cannot change.
type Tree struct {
	Repo
	Dir     string
	GitDir  string
	Private string // our folder, for the index and the baseline

	// Git runs filters on the files, and a filter may be a script among them.
	// So the calls that touch them are confined as that script would be.
	Sandbox *proc.Rules
	Env     proc.Env

	// Secrets, if set, gives those that keep a file from being committed.
	Secrets func() *secret.Set

	ours       bool        // GitDir is that of a job's worktree, not the user's
	submodules []submodule // filled since the last baseline
}

// Worktree is the worktree at dir of the job with this id, after which its git
// folder is named. We never trust its .git file, which an agent can rewrite.
func (r Repo) Worktree(id, dir, private string) *Tree {
	return &Tree{Repo: r, Dir: dir, GitDir: filepath.Join(r.Common, "worktrees", id), Private: private, ours: true}
}

// InPlace is the user's own folder, at r.Root. Only Track and Snapshot apply to it.
func (r Repo) InPlace(gitDir, private string) *Tree {
	return &Tree{Repo: r, Dir: r.Root, GitDir: gitDir, Private: private}
}

func (t *Tree) index() string { return filepath.Join(t.Private, "index") }

// unconfined is a call that reads none of the tree's files, or none that an agent wrote.
func (t *Tree) unconfined(args ...string) *call {
	c := git(t.Dir, args...).with("GIT_INDEX_FILE=" + t.index())
	c.options = []string{"--git-dir=" + t.GitDir, "--work-tree=" + t.Dir}
	return t.storing(c)
}

// HeadCommit returns the commit that the tree's HEAD is at, or "" if it has none yet.
func (t *Tree) HeadCommit(ctx context.Context) (string, error) {
	return resolve(ctx, t.unconfined, "HEAD^{commit}")
}

// SparseFrom is the git folder whose sparse patterns a copy of the tree should have, or "".
func (t *Tree) SparseFrom() string {
	if t.ours {
		return t.GitDir
	}
	return ""
}

// Filled reports whether the tree's files have been put in place.
func (t *Tree) Filled() bool { return fsutil.Exists(t.index()) }

// Fill puts a commit's files in the tree, over any edits. A commit that no
// agent had a hand in is trusted, so git may use the user's credentials to
// fetch what a partial clone lacks.
func (t *Tree) Fill(ctx context.Context, commit string, trusted bool) error {
	if err := os.MkdirAll(t.Private, 0o700); err != nil {
		return err
	}
	git := t.confinedWrite
	if trusted && !t.Filled() { // once it is filled, others have been at its files
		git = t.unconfined
	}
	if err := git("read-tree", "-u", "--reset", commit).run(ctx); err != nil {
		return err
	}
	return t.shareIndex()
}

// Track starts to follow a folder whose files are already there. head may be "".
func (t *Tree) Track(ctx context.Context, head string) error {
	if err := os.MkdirAll(t.Private, 0o700); err != nil {
		return err
	}
	if head == "" {
		head = "--empty"
	}
	if err := t.unconfined("read-tree", head).run(ctx); err != nil {
		return err
	}
	return t.refresh(ctx)
}

// Move carries the tree from one commit's files to those of another commit or
// tree. It refuses rather than overwrite an edit, unless that is setup's.
func (t *Tree) Move(ctx context.Context, from, to string) error {
	if err := t.dropSetupsEdits(ctx, from, to); err != nil {
		return err
	}
	if err := t.refresh(ctx); err != nil {
		return err
	}
	if err := t.confinedWrite("read-tree", "-m", "-u", from, to).run(ctx); err != nil {
		return err
	}
	return t.shareIndex()
}

// dropSetupsEdits puts back, of the files that a move will change, those that
// are as setup left them, such as a lock file that it rewrote.
func (t *Tree) dropSetupsEdits(ctx context.Context, from, to string) error {
	base, err := t.baseline()
	if err != nil || len(base.Touched) == 0 {
		return err
	}
	changes, err := t.Changes(ctx, from, to)
	if err != nil {
		return err
	}
	var tracked []string
	for _, c := range changes {
		switch {
		case !t.bySetup(base, c.Path) || c.Old.Mode == gitlinkMode:
		case c.Old.Absent():
			err = errors.Join(err, os.Remove(filepath.Join(t.Dir, c.Path)))
		default:
			tracked = append(tracked, c.Path)
		}
	}
	if err != nil || len(tracked) == 0 {
		return err
	}
	return t.confinedWrite("checkout-index", "--force", "-z", "--stdin").paths(tracked).run(ctx)
}

// RefreshLater makes a later Save cheap. Git cannot trust the times of files written
// in the same second as its index, and reads them all until the index is
// written again; so this waits for the next second and writes it.
func (t *Tree) RefreshLater(ctx context.Context) {
	info, err := os.Stat(t.index())
	if err != nil {
		return
	}
	select {
	case <-time.After(time.Until(info.ModTime().Truncate(time.Second).Add(1020 * time.Millisecond))):
		_ = t.refresh(ctx) // only ever saves time
	case <-ctx.Done():
	}
}

func (t *Tree) refresh(ctx context.Context) error {
	return t.confinedRead("update-index", "-q", "--ignore-submodules", "--refresh").run(ctx)
}

// shareIndex gives a worktree of ours a copy of our index, so that git makes
// sense to the agent and the user there.
func (t *Tree) shareIndex() error {
	if !t.ours {
		return nil
	}
	theirs := filepath.Join(t.GitDir, "index")
	next := theirs + ".sub-agy"
	os.Remove(next)
	if err := fsutil.CopyFile(t.index(), next); err != nil {
		return err
	}
	return os.Rename(next, theirs)
}

// ClearLocks removes the lock files that a killed git leaves. Only call it
// once every process that could hold them is gone.
func (t *Tree) ClearLocks(ref string) {
	os.Remove(t.index() + ".lock")
	if ref != "" {
		os.Remove(filepath.Join(t.Common, filepath.FromSlash(ref)+".lock"))
	}
	if t.ours {
		os.Remove(filepath.Join(t.GitDir, "index.lock"))
		os.Remove(filepath.Join(t.GitDir, "HEAD.lock"))
	}
}
