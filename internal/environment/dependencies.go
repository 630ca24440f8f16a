package environment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
	"subagy/internal/textfile"
	"subagy/worktree"
)

const (
	// IncludeFile lists, as .gitignore would, the ignored files that a job needs.
	IncludeFile = ".worktreeinclude"
	nodeModules = "node_modules"
)

// Dependencies is what the user's checkout has, outside git, that a fresh tree
// needs in order to run the project.
type Dependencies struct {
	source string
	copies []string
	venvs  []string
}

// Empty reports whether there is nothing to bring.
func (f *Dependencies) Empty() bool { return len(f.copies)+len(f.venvs) == 0 }

// String lists what there is to bring.
func (f *Dependencies) String() string { return fmt.Sprintf("%q %q", f.copies, f.venvs) }

// findDependencies looks through the checkout at r.Root for installed dependencies
// and for what IncludeFile lists. prefix is the folder that the job works in.
func findDependencies(ctx context.Context, r worktree.Repo, prefix string) (*Dependencies, error) {
	f := &Dependencies{source: r.Root}
	if r.Root == r.Common || !fsutil.Exists(r.Root) {
		return f, nil
	}
	ignored, err := r.IgnoredPaths(ctx)
	if err != nil {
		return nil, err
	}
	include, err := readIncludes(r.Root)
	if err != nil {
		return nil, err
	}

	seen := worktree.NewPathSet(nil)
	for _, name := range []string{".venv", "venv", path.Join(prefix, ".venv"), path.Join(prefix, "venv")} {
		if !seen[name] && isVirtualenv(filepath.Join(r.Root, name)) { // whether ignored or not
			f.venvs, seen[name] = append(f.venvs, name), true
		}
	}
	for _, name := range ignored {
		if name = path.Clean(name); !seen.Covers(name) {
			f.consider(name, include, seen)
		}
	}
	return f, nil
}

// consider takes an ignored path if it is wanted, or else what is wanted inside it.
func (f *Dependencies) consider(name string, include gitignore.Matcher, seen worktree.PathSet) {
	_ = filepath.WalkDir(filepath.Join(f.source, name), func(full string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be read cannot be brought
		}
		inner := strings.TrimPrefix(full, f.source+"/")
		switch {
		case seen[inner]:
		case inner == name && installed(entry.Name()):
			f.copies, seen[inner] = append(f.copies, inner), true
		case inner == name && isVirtualenv(full):
			f.venvs, seen[inner] = append(f.venvs, inner), true
		case include == nil || entry.Name() == nodeModules || inner != name && fsutil.Exists(filepath.Join(full, ".git")):
		case entry.IsDir():
			return nil
		case include.Match(strings.Split(inner, "/"), false):
			f.copies, seen[inner] = append(f.copies, inner), true
		}
		if entry.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
}

// installed reports whether an ignored name is one that installing a project leaves in it.
func installed(name string) bool {
	return name == nodeModules || path.Ext(name) == ".egg-info" || name == "_version.py"
}

func readIncludes(root string) (gitignore.Matcher, error) {
	file, err := os.Open(filepath.Join(root, IncludeFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var text string
	if err == nil {
		defer file.Close()
		text, err = textfile.Read(file, 1<<20)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", IncludeFile, err)
	}
	var patterns []gitignore.Pattern
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(strings.TrimPrefix(line, "./"), nil))
		}
	}
	return gitignore.NewMatcher(patterns), nil
}

// CopyDependencies brings the checkout's into the tree. It overwrites nothing that is there.
func (t *Tree) CopyDependencies(ctx context.Context) error {
	f, err := t.Project.Dependencies()
	if err != nil {
		return err
	}
	copier := newCopier(ctx, f.source, t.Files.Dir)
	for _, name := range f.copies {
		if path.Base(name) != nodeModules || fsutil.Exists(filepath.Join(t.Files.Dir, path.Dir(name))) {
			copier.copy(name)
		}
	}
	if err := copier.wait(); err != nil {
		return err
	}
	for _, name := range f.venvs {
		if to := filepath.Join(t.Files.Dir, name); copier.makeParent(to) == nil {
			if err := overlayVirtualenv(filepath.Join(f.source, name), to, f.source, t.Files.Dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// Copies lists the files and folders that are copied into a tree as they are.
func (f *Dependencies) Copies() []string { return f.copies }

// digest changes when any of them does in the checkout.
func (f *Dependencies) digest() (string, error) {
	sum, err := stamp.Digest(f.source, f.copies, isToolCache)
	text := fmt.Sprintf("%s %x", f, sum)
	for _, name := range f.venvs {
		folders, _ := filepath.Glob(filepath.Join(f.source, name, "lib/*/site-packages"))
		for _, folder := range folders {
			if info, err := os.Stat(folder); err == nil {
				text += fmt.Sprint(" ", info.ModTime().UnixNano())
			}
		}
	}
	return text, err
}

// isToolCache picks out the folders in node_modules where tools keep what they built from the project's code.
func isToolCache(name string) bool {
	dir, base := path.Split(name)
	return strings.HasSuffix(dir, nodeModules+"/") && slices.Contains([]string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro"}, base)
}

// Paths lists what is brought into a tree.
func (f *Dependencies) Paths() []string { return slices.Concat(f.copies, f.venvs) }

// installedNames are what setting a project up leaves in it, whatever its code says.
var installedNames = []string{".env", "vendor", "deps", ".bundle", ".yarn", ".pnp.cjs", ".pnp.loader.mjs", ".tox", ".nox"}

// IsDependency reports whether an untracked path of the tree was installed, and not built from the project's code.
func (t *Tree) IsDependency(name string) bool {
	base := path.Base(name)
	return installed(base) || slices.Contains(installedNames, base) || name == ".husky/_" || isVirtualenv(filepath.Join(t.Files.Dir, name))
}
