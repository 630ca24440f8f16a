package worktree

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/job"
)

// Heads starts the full name of every branch.
const Heads = "refs/heads/"

// Repo is a repository's objects and refs.
type Repo struct {
	Common string // its git folder, shared by all its worktrees
	Root   string // a checkout, whose attributes apply to merges; may be gone

	objects string // where new objects go instead, in a trial
}

func (r Repo) git(args ...string) *call {
	c := git(r.Common, args...)
	c.options = []string{"--git-dir=" + r.Common}
	if r.Root != r.Common && fsutil.Exists(r.Root) {
		c.dir, c.options = r.Root, append(c.options, "--work-tree="+r.Root)
	}
	return r.storing(c)
}

func (r Repo) storing(c *call) *call {
	if r.objects != "" {
		c.with("GIT_OBJECT_DIRECTORY=" + r.objects)
		c.options = append(c.options, "-c", "core.fsync=none") // they are about to be thrown away
	}
	return c
}

// Trial returns the repository as one that keeps nothing: new objects go to a
// temporary folder, which done removes. It works where the repository is read-only.
func (r Repo) Trial() (trial Repo, done func(), err error) {
	if r.objects, err = os.MkdirTemp("", "sub-agy-"); err != nil {
		return r, nil, err
	}
	done = func() { os.RemoveAll(r.objects) }
	if err = os.Mkdir(filepath.Join(r.objects, "info"), 0o700); err == nil {
		err = os.WriteFile(filepath.Join(r.objects, "info", "alternates"), []byte(filepath.Join(r.Common, "objects")+"\n"), 0o600)
	}
	if err != nil {
		done()
	}
	return r, done, err
}

// InitPrivate makes, if need be, a repository of our own for a plain folder.
func InitPrivate(ctx context.Context, dir, root string) (Repo, error) {
	repo := Repo{Common: dir, Root: root}
	exclude := filepath.Join(dir, "info", "exclude")
	if fsutil.Exists(exclude) {
		return repo, nil
	}
	if err := git("/", "init", "--quiet", "--bare", "--template=", "--", dir).run(ctx); err != nil {
		return repo, err
	}
	if err := os.MkdirAll(filepath.Dir(exclude), 0o700); err != nil {
		return repo, err
	}
	// Nobody writes a .gitignore outside git, so stand in for the usual one.
	return repo, os.WriteFile(exclude, []byte("node_modules/\n.venv/\nvenv/\n__pycache__/\n.DS_Store\n"), 0o600)
}

// ResolveCommit returns the commit that a name stands for, or "" if there is none.
func (r Repo) ResolveCommit(ctx context.Context, name string) (string, error) {
	return resolve(ctx, r.git, name+"^{commit}")
}

// Resolve is ResolveCommit for a name that the user typed in this checkout. It also
// returns the name's full form if it is a branch, local or remote.
func (c *Checkout) Resolve(ctx context.Context, name string) (commit, branch string, err error) {
	here := func(args ...string) *call { return git(c.Dir, args...) }
	if commit, err = resolve(ctx, here, name+"^{commit}"); commit == "" {
		return "", "", err
	}
	full, _ := here("rev-parse", "--symbolic-full-name", "--verify", "--quiet", "--end-of-options", name).text(ctx)
	if strings.HasPrefix(full, Heads) || strings.HasPrefix(full, "refs/remotes/") {
		branch = full
	}
	return commit, branch, nil
}

func resolve(ctx context.Context, git func(...string) *call, name string) (string, error) {
	oid, err := git("rev-parse", "--verify", "--quiet", "--end-of-options", name).text(ctx)
	if exited(err, 1) {
		return "", nil
	}
	return oid, err
}

// Short is a ref's name as people type it.
func Short(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, Heads), "refs/remotes/")
}

// SetRef points a ref at a commit, whatever it pointed at.
func (r Repo) SetRef(ctx context.Context, ref, commit string) error {
	return r.git("update-ref", ref, commit).run(ctx)
}

// DeleteRef deletes a ref, if there is one. It refuses a branch that is checked out.
func (r Repo) DeleteRef(ctx context.Context, ref string) error {
	if commit, err := r.ResolveCommit(ctx, ref); commit == "" {
		return err
	}
	if branch, ok := strings.CutPrefix(ref, Heads); ok {
		return r.git("branch", "--delete", "--force", "--", branch).run(ctx)
	}
	return r.git("update-ref", "-d", ref).run(ctx)
}

// JobBranches returns the tip of each job's branch, by job id. With notIn, it
// leaves out those that the commit already contains.
func (r Repo) JobBranches(ctx context.Context, notIn string) (map[string]string, error) {
	args := []string{"for-each-ref", "--format=%(refname) %(objectname)"}
	if notIn != "" {
		args = append(args, "--no-merged="+notIn)
	}
	lines, err := r.git(append(args, Heads+job.BranchPrefix)...).lines(ctx)
	tips := make(map[string]string, len(lines))
	for _, line := range lines {
		id, tip, _ := strings.Cut(strings.TrimPrefix(line, Heads+job.BranchPrefix), " ")
		tips[id] = tip
	}
	return tips, err
}

// Contains reports whether ancestor is commit or leads to it.
func (r Repo) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	if commit == ancestor {
		return true, nil
	}
	return r.git("merge-base", "--is-ancestor", ancestor, commit).ask(ctx)
}

// ownIdentity signs commits for a user who has told git no name.
var ownIdentity = []string{
	"GIT_AUTHOR_NAME=sub-agy", "GIT_AUTHOR_EMAIL=sub-agy@localhost",
	"GIT_COMMITTER_NAME=sub-agy", "GIT_COMMITTER_EMAIL=sub-agy@localhost",
}

// NewCommit makes a commit that no hook, signing key or missing identity can stop.
func (r Repo) NewCommit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	message = strings.ReplaceAll(message, "\x00", "") + "\n"
	commit, err := r.git(args...).input(message).text(ctx)
	if err == nil || ctx.Err() != nil {
		return commit, err
	}
	return r.git(args...).input(message).with(ownIdentity...).text(ctx)
}

// Blob returns a file's content, given its id or as COMMIT:PATH.
func (r Repo) Blob(ctx context.Context, name string) (string, error) {
	return r.git("cat-file", "blob", name).text(ctx)
}

// Files lists every path in a commit.
func (r Repo) Files(ctx context.Context, commit string) ([]string, error) {
	return r.git("ls-tree", "-r", "-z", "--full-tree", "--name-only", commit).fields(ctx)
}

// Init makes a repository of the files in dir, with one commit on main.
func Init(ctx context.Context, dir, message string) error {
	if err := git(dir, "init", "--quiet", "--template=", "--initial-branch=main").run(ctx); err != nil {
		return err
	}
	if err := git(dir, "add", "--all").run(ctx); err != nil {
		return err
	}
	return git(dir, "commit", "--quiet", "--no-gpg-sign", "--message", message).with(ownIdentity...).run(ctx)
}
