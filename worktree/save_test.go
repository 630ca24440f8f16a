package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"

	"subagy/internal/proc"
)

// workbench is a repository of one commit, and a job's worktree of it that has been set up.
type workbench struct {
	*testing.T
	tree *Tree
	base string
}

func newWorkbench(t *testing.T, setup string) *workbench {
	dir := proc.RealPath(t.TempDir())
	root, b := filepath.Join(dir, "repo"), &workbench{T: t}
	repo, err := gogit.PlainInit(root, false)
	b.check(err)
	files, err := repo.Worktree()
	b.check(err)
	for name, text := range map[string]string{"a": "old\n", "dir/b": "old\n", ".gitignore": ".env\n"} {
		b.check(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		b.check(os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	b.check(files.AddGlob("."))
	first, err := files.Commit("start", &gogit.CommitOptions{Author: &object.Signature{Name: "Test", Email: "test@localhost"}})
	b.check(err)

	b.base, b.tree = first.String(), Repo{Common: filepath.Join(root, ".git"), Root: root}.Worktree("job", filepath.Join(dir, "job"), filepath.Join(dir, "private"))
	b.tree.Env = proc.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}.With(ownIdentity...)
	b.check(b.tree.Add(t.Context(), "agy/job", b.base))
	b.check(b.tree.Fill(t.Context(), b.base, false))
	b.sh(setup)
	b.check(b.tree.MarkReady(t.Context(), map[bool]Readiness{true: Pristine, false: SetUp}[setup == ""]))
	return b
}

func (b *workbench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// sh runs a script in the worktree, unconfined, and returns its output's lines joined by "|".
func (b *workbench) sh(script string) string {
	b.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = b.tree.Dir, b.tree.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.ReplaceAll(strings.TrimSpace(string(out)), "\n", "|")
}

// save returns the new commit, the paths that differ from the base, and those left out.
func (b *workbench) save(last string) (commit, changed, leftOut string) {
	b.Helper()
	saved, err := b.tree.Save(b.Context(), Saving{Branch: "agy/job", Last: last, Message: "Save"})
	b.check(err)
	changes, err := b.tree.Changes(b.Context(), b.base, saved.Commit)
	b.check(err)
	hidden, err := b.tree.Hidden(b.Context(), saved, b.base, changes)
	b.check(err)
	var left []string
	for _, o := range slices.Concat(saved.LeftOut, hidden) {
		left = append(left, o.Path)
	}
	slices.Sort(left)
	return saved.Commit, strings.Join(Paths(changes), "|"), strings.Join(left, "|")
}

// lastName sorts after the other odd names. It is not UTF-8, but on macOS, which refuses such a one.
var lastName = map[bool]string{false: "\xff", true: "龙"}[runtime.GOOS == "darwin"]

func TestSaveTakesTheFilesAsTheyAre(t *testing.T) {
	const nested = "git init -q sub; echo new > sub/c; "
	for name, c := range map[string]struct{ setup, work, changed, leftOut, subjects string }{
		"nothing":            {subjects: "start"},
		"an edit at once":    {work: "echo new > a", changed: "a"},
		"an edit, backdated": {work: "cp -p a ../was; echo new > a; touch -r ../was a", changed: "a"},
		"assume-unchanged":   {work: "git update-index --assume-unchanged a; git update-index --skip-worktree dir/b; echo new | tee a dir/b", changed: "a|dir/b"},
		"an emptied index":   {work: "git read-tree --empty; echo '*' > .gitignore", changed: ".gitignore"},
		"kinds swapped":      {work: "rm -r a dir; mkdir a; touch a/c; ln -s a dir", changed: "a|a/c|dir|dir/b"},
		"a mode":             {work: "chmod +x a", changed: "a"},
		"odd names": {
			work:    `touch -- -n ' ' $'new\nline' "it's" '"q"' ':(top)x' '*' 说明 'back\slash' ` + lastName,
			changed: " |\"q\"|*|-n|:(top)x|back\\slash|it's|new\nline|说明|" + lastName,
		},
		"a nested repository with no commit": {work: nested, changed: "sub/c"},
		"nested repositories with commits":   {work: nested + "cd sub; git add c; git commit -qm c; " + nested, changed: "sub/c|sub/sub/c"},
		"a nested repository, committed as a link": {
			work: nested + "git -C sub add c; git -C sub commit -qm c; git add -A; git commit -qm link", changed: "sub/c", subjects: "Save|link|start",
		},
		"a secret no longer ignored": {setup: "echo dummy > .env", work: ": > .gitignore", changed: ".gitignore"},
		"source newly ignored":       {work: "echo new.c >> .gitignore; touch new.c .env", changed: ".gitignore", leftOut: "new.c"},
		"what setup made":            {setup: "touch made edited; echo new > a", work: "echo new > edited", changed: "edited"},
		"a name that git refuses":    {work: "mkdir .GIT; touch .GIT/x c", changed: "c", leftOut: ".GIT/x"},
		"a huge file":                {work: "dd if=/dev/null of=huge bs=1048576 seek=51 2>/dev/null; touch c", changed: "c", leftOut: "huge"},
		"a file that git rejects": {
			work: "echo 'm working-tree-encoding=UTF-16' > .gitattributes; echo new | tee c m z", changed: ".gitattributes|c|z", leftOut: "m",
		},
		"hooks and signing that fail": {
			work: `git config commit.gpgSign true; git config gpg.program false; git config core.hooksPath "$PWD/../hooks"; mkdir ../hooks
				for hook in pre-commit reference-transaction post-index-change; do
					printf '#!/bin/sh\ntouch hooked; exit 1\n' > ../hooks/$hook; chmod +x ../hooks/$hook
				done; echo new > a`,
			changed: "a",
		},
		"its own commit":       {work: "echo new > a; git commit -qam own", changed: "a", subjects: "own|start"},
		"another branch":       {work: "git switch -qc side; echo new > a; git commit -qam own; touch c", changed: "a|c", subjects: "Save|own|start"},
		"a detached HEAD":      {work: "git switch -q --detach; echo new > a; git commit -qam own", changed: "a", subjects: "own|start"},
		"an orphan branch":     {work: "git checkout -q --orphan side; touch c", changed: "c"},
		"its branch deleted":   {work: "git switch -q --detach; git branch -qD agy/job; touch c", changed: "c"},
		"no .git":              {work: "rm .git; touch c", changed: "c"},
		"a .git of its own":    {work: "rm .git; git init -q; touch c", changed: "c"},
		"a .git that misleads": {work: `echo "gitdir: $PWD/../repo/.git" > .git; touch c`, changed: "c"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newWorkbench(t, c.setup)
			b.sh(c.work)
			commit, changed, leftOut := b.save(b.base)
			if changed != c.changed || leftOut != c.leftOut {
				t.Errorf("saved %q and left out %q", changed, leftOut)
			}
			if c.subjects == "" {
				c.subjects = "Save|start"
			}
			want := "refs/heads/agy/job|" + commit + "|" + c.subjects
			if got := b.sh("test ! -e hooked; git symbolic-ref HEAD; git rev-parse HEAD; git log --format=%s; git diff --cached --name-only"); got != want {
				t.Errorf("the worktree is at %s, want %s", got, want)
			}
		})
	}
}

func TestWhatCannotBeReadIsLeftOut(t *testing.T) {
	t.Parallel()
	if os.Getuid() == 0 {
		t.Skip("root can read anything")
	}
	b := newWorkbench(t, "")
	b.sh("mkdir closed; touch closed/c file open; chmod 0 closed file")
	defer b.sh("chmod 700 closed")
	if _, changed, leftOut := b.save(b.base); changed != "open" || leftOut != "closed/|file" {
		t.Errorf("saved %q and left out %q", changed, leftOut)
	}
}

func TestAResetCannotDropAnEarlierRound(t *testing.T) {
	t.Parallel()
	b := newWorkbench(t, "")
	b.sh("touch first")
	first, _, _ := b.save(b.base)
	b.sh("git reset -q --hard HEAD~; touch second; git add second; git commit -qm own")
	if _, changed, _ := b.save(first); changed != "second" {
		t.Errorf("saved %q", changed)
	}
	b.sh("git merge-base --is-ancestor " + first + " agy/job")
}

func TestAnInboxThatACrashLeftIsDelivered(t *testing.T) {
	t.Parallel()
	if err := proc.SandboxAvailable(); err != nil {
		t.Skip(err)
	}
	b := newWorkbench(t, "")
	b.tree.Sandbox = &proc.Rules{Writable: []string{os.DevNull}}
	b.sh("echo new > a")
	cutShort := b.tree.confinedWrite("update-index", "a")
	b.check(cutShort.inbox.open())
	cutShort.inbox = ""
	b.check(cutShort.run(t.Context()))

	b.save(b.base)
	if got := b.sh("git show agy/job:a; git fsck 2>/dev/null; ls ../repo/.git/objects | grep sub-agy || :"); got != "new" {
		t.Errorf("got %s", got)
	}
}
