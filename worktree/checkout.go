package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/job"
)

// Checkout is the place that a command was called in.
type Checkout struct {
	Repo          // unset in a plain folder, but for Root
	Dir    string // the folder itself, at or under Root
	GitDir string // this worktree's own git folder
	Head   string // "" before the first commit
	Branch string // full name; "" when detached
	Plain  bool   // outside git
	Bare   bool
	Key    string // what its jobs are stored under: Common, or a plain folder's Root
}

// RealDir spells a folder that the user named as git and the store do: absolute, with no links.
func RealDir(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Find describes dir with, in the usual case, one git call.
func Find(ctx context.Context, dir string) (*Checkout, error) {
	real, err := RealDir(dir)
	if info, statErr := os.Stat(real); err != nil || statErr != nil || !info.IsDir() {
		return nil, job.Errorf(job.ExitUsage, "there is no folder %s", dir).Hintf("Check the path, or --cwd.")
	}
	c := &Checkout{Dir: real, Key: real, Repo: Repo{Root: real}}

	// git prints each answer until the first that it cannot give.
	out, err := git(real, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir",
		"--is-bare-repository", "--show-toplevel", "HEAD^{commit}", "--symbolic-full-name", "HEAD", "--").text(ctx)
	if _, refused := errors.AsType[*gitError](err); err != nil && !refused {
		return nil, err
	}
	answers := strings.Split(out, "\n")
	if len(answers) < 3 {
		if c.Plain = NearestGit(real) == ""; c.Plain {
			return c, nil
		}
		return nil, job.Errorf(job.ExitNoRepository, "cannot use the repository at %s: %v", real, err).
			Hintf("Make `git status` work there first.")
	}
	c.Common, c.GitDir, c.Bare = answers[0], answers[1], answers[2] == "true"
	c.Key = c.Common
	switch {
	case !c.Bare && answers[2] != "false":
		return nil, job.Errorf(job.ExitNoRepository, "cannot use the repository at %q", real).
			Hintf("sub-agy needs git %s or later, and a path with no line break in it.", MinVersion)
	case len(answers) == 3: // no work tree here: a bare repository, or inside a git folder
		c.Bare, c.Root, c.Dir = true, c.GitDir, c.GitDir
		answers, _ = git(real, "rev-parse", "HEAD^{commit}", "--symbolic-full-name", "HEAD", "--").lines(ctx)
	default:
		c.Root, answers = answers[3], answers[4:]
		if err != nil {
			answers = nil
		}
	}
	if len(answers) >= 2 {
		c.Head = answers[0]
		if answers[1] != "HEAD" {
			c.Branch = answers[1]
		}
	}
	if !strings.HasPrefix(c.Dir, c.Root) { // spelt otherwise, where case does not count
		prefix, _ := git(real, "rev-parse", "--show-prefix").text(ctx)
		c.Dir = filepath.Join(c.Root, prefix)
	}
	return c, nil
}

// NearestGit returns the path of the .git file or folder that is in dir or
// closest above it, or "". It tells a repository that git refuses from no
// repository at all, and starts no git.
func NearestGit(dir string) string {
	dir, err := RealDir(dir)
	for ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES")); err == nil; {
		path := filepath.Join(dir, ".git")
		if info, err := os.Stat(path); err == nil && (!info.IsDir() || fsutil.Exists(filepath.Join(path, "HEAD"))) {
			return path
		}
		parent := filepath.Dir(dir)
		if parent == dir || slices.Contains(ceilings, parent) {
			break
		}
		dir = parent
	}
	return ""
}

// CurrentBranch returns the full name of the branch checked out at r.Root, or "" if there is none.
func (r Repo) CurrentBranch(ctx context.Context) string {
	branch, _ := git(r.Root, "symbolic-ref", "--quiet", "HEAD").text(ctx) // the checkout may be gone
	return branch
}

// Uncommitted names the checkout's edited and untracked files.
func (c *Checkout) Uncommitted(ctx context.Context) ([]string, error) {
	if c.Bare || c.Plain {
		return nil, nil
	}
	entries, err := git(c.Root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty").fields(ctx)
	for i, entry := range entries {
		entries[i] = entry[len("XY "):]
	}
	return entries, err
}

// IgnoredPaths lists the ignored files in the checkout at r.Root. A folder that
// is ignored as a whole stands for its contents, and ends in "/".
func (r Repo) IgnoredPaths(ctx context.Context) ([]string, error) {
	args := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}
	if fsutil.Exists(filepath.Join(r.Root, ".git")) {
		return git(r.Root, args...).fields(ctx) // with that checkout's own index
	}
	return r.git(args...).fields(ctx)
}

// defaultBases are tried in order when no base is given.
var defaultBases = []string{"origin/HEAD", "main", "origin/main", "master", "origin/master", "trunk", "origin/trunk"}

// ForkPoint returns the commit at which head left base or, for "", the repository's main branch, and that one's name.
func (c *Checkout) ForkPoint(ctx context.Context, base, head string) (name, fork string, err error) {
	names := []string{base}
	if base == "" {
		names = defaultBases
	}
	var commit, branch string
	for _, base = range names {
		var err error
		if commit, branch, err = c.Resolve(ctx, base); err != nil {
			return "", "", err
		} else if commit != "" {
			break
		}
	}
	if commit == "" || head == "" {
		return "", "", job.Errorf(job.ExitUsage, "there is no commit named %s to compare with", strings.Join(names, " or ")).Hintf("Name one with --base.")
	}
	if base == "origin/HEAD" && branch != "" {
		base = Short(branch)
	}
	fork, err = c.MergeBase(ctx, commit, head)
	if err != nil {
		return "", "", err
	}
	if fork == "" {
		return "", "", job.Errorf(job.ExitFailure, "your work and %s have no commit in common", base).
			Hintf("Name another with --base. In a shallow clone, run: git fetch --unshallow")
	}
	return base, fork, nil
}
