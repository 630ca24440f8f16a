package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"subagy/internal/textfile"
)

const (
	// IncludeFile lists, as .gitignore would, the ignored files that a job needs.
	IncludeFile = ".worktreeinclude"
	nodeModules = "node_modules"
)

// Furniture is what the user's checkout has, outside git, that a fresh tree
// needs in order to be the project.
type Furniture struct {
	source string
	copies []string
	venvs  []string
}

// Empty reports whether there is nothing to bring.
func (f *Furniture) Empty() bool { return len(f.copies)+len(f.venvs) == 0 }

// String lists what there is to bring.
func (f *Furniture) String() string { return fmt.Sprintf("%q %q", f.copies, f.venvs) }

// Furniture looks through the checkout at r.Root for installed dependencies
// and for what IncludeFile lists. prefix is the folder that the job works in.
func (r Repo) Furniture(ctx context.Context, prefix string) (*Furniture, error) {
	f := &Furniture{source: r.Root}
	if r.Root == r.Common || !exists(r.Root) {
		return f, nil
	}
	args := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}
	list := r.git(args...)
	if exists(filepath.Join(r.Root, ".git")) {
		list = git(r.Root, args...) // with that checkout's own index
	}
	ignored, err := list.fields(ctx)
	if err != nil {
		return nil, err
	}
	include, err := readIncludes(r.Root)
	if err != nil {
		return nil, err
	}

	seen := NewPathSet(nil)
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
func (f *Furniture) consider(name string, include gitignore.Matcher, seen PathSet) {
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
		case include == nil || entry.Name() == nodeModules || inner != name && exists(filepath.Join(full, ".git")):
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

// Furnish brings the furniture into the tree. It overwrites nothing that the
// commit holds.
func (t *Tree) Furnish(ctx context.Context, f *Furniture) error {
	copier := newCopier(ctx, f.source, t.Dir)
	for _, name := range f.copies {
		if path.Base(name) != nodeModules || exists(filepath.Join(t.Dir, path.Dir(name))) {
			copier.copy(name)
		}
	}
	if err := copier.wait(); err != nil {
		return err
	}
	for _, name := range f.venvs {
		if to := filepath.Join(t.Dir, name); copier.makeParent(to) == nil {
			if err := overlayVirtualenv(filepath.Join(f.source, name), to, f.source, t.Dir); err != nil {
				return err
			}
		}
	}
	return nil
}
