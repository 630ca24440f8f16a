package environment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"subagy/internal/environment/python"
	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
	"subagy/internal/proc"
	"subagy/internal/textfile"
	"subagy/worktree"
)

const (
	// IncludeFile lists, as .gitignore would, the ignored files that a job needs.
	IncludeFile = ".worktreeinclude"
	nodeModules = "node_modules"
)

// Dependencies is what the user's checkout has, outside git, that a fresh tree
// needs in order to run the project. Its paths are relative to the checkout.
type Dependencies struct {
	source       string
	copies       []string
	venvs        []string // overlaid
	condas       []string // linked to, since they cannot be moved
	plugAndPlay  []string // folders in which Yarn installs without a node_modules
	instructions []string // for agents alone

	active  string // the virtualenv that the project's commands use, wherever it is
	imports python.Imports
	around  surroundings
	linked  []string // see findLinked

	localCopies func() map[string]string // see findLocalCopies
	digest      func() (string, error)
}

// Empty reports whether there is nothing to bring.
func (f *Dependencies) Empty() bool { return len(f.Paths())+len(f.plugAndPlay) == 0 }

// String lists what there is to bring.
func (f *Dependencies) String() string {
	return fmt.Sprintf("%q %q %q %q %q %v", f.copies, f.venvs, f.condas, f.plugAndPlay, f.active, f.around)
}

// Copies lists the files and folders that are copied into a tree as they are.
func (f *Dependencies) Copies() []string { return f.copies }

// Paths lists what is brought into every tree.
func (f *Dependencies) Paths() []string { return slices.Concat(f.copies, f.venvs, f.condas) }

// findDependencies looks through the checkout for installed dependencies and for what IncludeFile lists.
func findDependencies(ctx context.Context, o Options) (*Dependencies, error) {
	r := o.Repo
	f := &Dependencies{source: r.Root}
	f.localCopies, f.digest = sync.OnceValue(f.findLocalCopies), sync.OnceValues(f.sum)
	if r.Root == r.Common || !fsutil.Exists(r.Root) {
		return f, nil
	}
	var outside sync.WaitGroup
	defer outside.Wait()
	outside.Go(func() {
		f.around = findSurroundings(r.Root)
		for _, site := range python.SharedSites(os.Environ()) {
			f.imports.AddEditable(site, r.Root)
		}
	})
	ignored, err := r.IgnoredPaths(ctx)
	if err != nil {
		return nil, err
	}
	include, err := readIncludes(r.Root)
	if err != nil {
		return nil, err
	}

	seen := worktree.NewPathSet(nil)
	for _, name := range []string{".venv", "venv", path.Join(o.Prefix, ".venv"), path.Join(o.Prefix, "venv")} {
		if !seen[name] && python.IsVirtualenv(filepath.Join(r.Root, name)) { // whether ignored or not
			f.venvs, seen[name] = append(f.venvs, name), true
		}
	}
	for _, name := range ignored {
		if name = path.Clean(name); !seen.Covers(name) {
			f.consider(name, include, seen)
		}
	}
	f.linked = f.findLinked()
	outside.Wait()
	f.findPython(o)
	return f, nil
}

// findPython settles which virtualenv is active, and which installs of the project are stale copies.
func (f *Dependencies) findPython(o Options) {
	env, sites := proc.Env(os.Environ()), []string(nil)
	if f.active = python.Active(env); f.active == "" && len(f.venvs) == 0 {
		f.active = cmp.Or(python.Managed(env, filepath.Join(f.source, o.Prefix)), python.Managed(env, f.source))
	}
	for _, name := range f.condas {
		sites = append(sites, python.SitePackages(filepath.Join(f.source, name))...)
	}
	for _, site := range sites {
		f.imports.AddEditable(site, f.source)
	}
	isPackage := func(name string) bool {
		return fsutil.Exists(filepath.Join(f.source, name)) || fsutil.Exists(filepath.Join(f.source, o.Prefix, name))
	}
	if len(o.Setup) > 0 { // which may install the project itself
		f.condas = slices.DeleteFunc(f.condas, func(name string) bool { return strings.Contains(strings.Join(o.Setup, " "), name) })
	} else if isPackage("pyproject.toml") || isPackage("setup.py") {
		for _, site := range slices.Concat(sites, f.virtualenvSites(), python.SharedSites(env)) {
			f.imports.AddCopies(site, f.source)
		}
	}
}

func (f *Dependencies) virtualenvSites() (sites []string) {
	for _, name := range f.venvs {
		sites = append(sites, python.SitePackages(filepath.Join(f.source, name))...)
	}
	if f.active != "" {
		sites = append(sites, python.SitePackages(f.active)...)
	}
	return sites
}

// consider takes an ignored path if it is wanted, or else what is wanted inside it.
func (f *Dependencies) consider(name string, include gitignore.Matcher, seen worktree.PathSet) {
	_ = filepath.WalkDir(filepath.Join(f.source, name), func(full string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be read cannot be brought
		}
		inner := strings.TrimPrefix(full, f.source+"/")
		switch top := inner == name; {
		case seen[inner]:
		case top && isInstalled(f.source, inner):
			f.copies, seen[inner] = append(f.copies, inner), true
		case top && entry.Name() == ".pnp.cjs":
			f.plugAndPlay = append(f.plugAndPlay, path.Dir(inner))
		case top && python.IsVirtualenv(full):
			f.venvs, seen[inner] = append(f.venvs, inner), true
		case top && python.IsCondaPrefix(full):
			f.condas, seen[inner] = append(f.condas, inner), true
		case isInstructions(inner):
			f.instructions, seen[inner] = append(f.instructions, inner), true
		case entry.IsDir() && slices.Contains(agentFolders, entry.Name()):
			return nil
		case include == nil || entry.Name() == nodeModules || !top && fsutil.Exists(filepath.Join(full, ".git")):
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

// sum changes when any of the dependencies does in the checkout.
func (f *Dependencies) sum() (string, error) {
	sum, err := stamp.Digest(f.source, f.copies, isToolCache)
	text := fmt.Sprintf("%q %s %x", f.source, f, sum)
	for _, site := range f.virtualenvSites() {
		if info, err := os.Stat(site); err == nil {
			text += fmt.Sprint(" ", info.ModTime().UnixNano())
		}
	}
	return text, err
}

func readIncludes(root string) (gitignore.Matcher, error) {
	text, err := textfile.ReadFile(filepath.Join(root, IncludeFile), 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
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
