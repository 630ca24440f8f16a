package worktree

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"subagy/internal/job"
)

// Pick applies the changes from base to head on top of the commit onto, as `git cherry-pick` would.
func (r Repo) Pick(ctx context.Context, onto, base, head string) (Merged, error) {
	if onto == base {
		tree, err := r.treeOf(ctx, head)
		return Merged{Tree: tree, Clean: true}, err
	}
	// As children of base, the two have no other ancestor in common.
	ours, err := r.NewCommit(ctx, onto+"^{tree}", "Ours", base)
	if err != nil {
		return Merged{}, err
	}
	theirs, err := r.NewCommit(ctx, head+"^{tree}", "Theirs", base)
	if err != nil {
		return Merged{}, err
	}
	return r.Merge(ctx, ours, theirs)
}

// Committer returns a function that commits as the user would in this checkout: under
// their identity, and signed if sign is set and their settings ask for that.
func (c *Checkout) Committer(ctx context.Context, sign bool) (func(tree, message, parent string) (string, error), error) {
	if !HasIdentity(ctx, c.Dir) {
		return nil, job.Errorf(job.ExitFailure, "git does not know who you are").Hintf("Set user.name and user.email with git config.")
	}
	signing := "--no-gpg-sign"
	if wanted, _ := git(c.Dir, "config", "--type=bool", "commit.gpgSign").text(ctx); sign && wanted == "true" { // it exits 1 if unset
		signing = "--gpg-sign"
	}
	return func(tree, message, parent string) (string, error) {
		commit, err := git(c.Dir, "commit-tree", signing, tree, "-p", parent).input(message + "\n").text(ctx)
		if err != nil && signing == "--gpg-sign" {
			err = job.Errorf(job.ExitFailure, "commit.gpgSign is set, and a commit could not be signed: %v", err).
				Hintf("Check user.signingKey. Git cannot ask for a passphrase here, so unlock the key in ssh-agent or gpg-agent first.")
		}
		return commit, err
	}, nil
}

// ValidBranch reports whether git takes name, as it is, for a branch.
func (c *Checkout) ValidBranch(ctx context.Context, name string) bool {
	return !strings.HasPrefix(name, "-") && name != "HEAD" && git(c.Dir, "check-ref-format", Heads+name).run(ctx) == nil
}

// CreateBranch makes a branch, and fails if there is one of that name.
func (r Repo) CreateBranch(ctx context.Context, name, commit string) error {
	return r.git("update-ref", "-m", "sub-agy: land", Heads+name, commit, "").run(ctx)
}

// FastForward moves the checkout's branch and files to commit. Git refuses,
// having changed nothing, if that would overwrite an edit or an ignored file.
func (c *Checkout) FastForward(ctx context.Context, commit string) error {
	// It runs in a session of its own and prints nothing, so it ends its work even if we are killed.
	return git(c.Root, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", commit).
		with("GIT_REFLOG_ACTION=sub-agy land").run(context.WithoutCancel(ctx))
}

// BranchesLike lists a few branches, none of them a job's, that have most lately
// changed the files that commit changes. A squash of it would be on one of them.
func (r Repo) BranchesLike(ctx context.Context, commit string) ([]string, error) {
	const mostCommits, mostBranches, mostPaths = "200", 10, 100
	changes, err := r.Changes(ctx, commit+"^", commit)
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"log", "--format=%S", "--no-show-signature", "-n", mostCommits}, otherBranches,
		[]string{"^" + commit, "--"}, Paths(changes[:min(len(changes), mostPaths)]))
	sources, err := r.git(args...).with("GIT_LITERAL_PATHSPECS=1").lines(ctx)
	var branches []string
	for _, name := range sources {
		if len(branches) < mostBranches && !slices.Contains(branches, name) {
			branches = append(branches, name)
		}
	}
	return branches, err
}

// PushRemote names the remote that a new branch would go to.
func (c *Checkout) PushRemote(ctx context.Context) string {
	preferred, _ := git(c.Dir, "config", "remote.pushDefault").text(ctx)
	if remotes, _ := git(c.Dir, "remote").lines(ctx); preferred == "" && len(remotes) > 0 && !slices.Contains(remotes, "origin") {
		return remotes[0]
	}
	return cmp.Or(preferred, "origin")
}
