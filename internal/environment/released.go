package environment

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
)

// releasedSuffix marks the record of folders that Release has replaced with links.
const releasedSuffix = ".released"

// swapForLinks moves one of the tree's node_modules folders to the path to, and puts links in its place.
func (t *Tree) swapForLinks(name, to string) error {
	full, links := filepath.Join(t.Files.Dir, name), to+".links"
	if err := t.linkPackages(name, links); err != nil {
		return err
	}
	if err := os.Rename(full, to); err != nil {
		return err
	}
	return os.Rename(links, full)
}

// holdsPackages reports whether a folder in node_modules is one that package
// managers add to and remove from. Through a link they would do so in the checkout.
func holdsPackages(name string) bool {
	dir, base := path.Split(name)
	return base == nodeModules || base[0] == '.' || base[0] == '@' && strings.HasSuffix(dir, nodeModules+"/")
}

// linkPackages makes a folder at to that is like the tree's folder name, but
// with a link to the checkout's copy in place of each package. It leaves out
// the managers' records, so that they would install afresh.
func (t *Tree) linkPackages(name, to string) error {
	entries, err := os.ReadDir(filepath.Join(t.Files.Dir, name))
	err = errors.Join(err, os.Mkdir(to, 0o755))
	for _, entry := range entries {
		inner, next := name+"/"+entry.Name(), filepath.Join(to, entry.Name())
		switch own := filepath.Join(t.Files.Dir, inner); {
		case err != nil:
			return err
		case entry.Type() == os.ModeSymlink:
			target, _ := os.Readlink(own)
			err = os.Symlink(target, next)
		case entry.IsDir() && holdsPackages(inner):
			err = t.linkPackages(inner, next)
		case entry.IsDir():
			err = os.Symlink(filepath.Join(t.Files.Root, inner), next)
		case path.Base(name) == ".bin":
			err = fsutil.CopyFile(own, next)
		}
	}
	return err
}

// unlinkPackages removes the links that linkPackages made, and reports whether the folder holds a package of its own.
func (t *Tree) unlinkPackages(name string) (own bool) {
	entries, _ := os.ReadDir(filepath.Join(t.Files.Dir, name))
	for _, entry := range entries {
		inner := name + "/" + entry.Name()
		full := filepath.Join(t.Files.Dir, inner)
		switch target, _ := os.Readlink(full); {
		case filepath.IsAbs(target) && strings.HasSuffix(target, "/"+inner): // the checkout may have moved since
			os.Remove(full)
		case !entry.IsDir() || isToolCache(inner):
		case holdsPackages(inner):
			own = t.unlinkPackages(inner) || own
		default:
			own = true
		}
	}
	return own
}

// TakeBack gives a worktree back what Release took. What a person has installed there since stays.
func (t *Tree) TakeBack(ctx context.Context) error {
	t.takeBuild()
	record := filepath.Join(t.Files.Private, modulesFile)
	if !fsutil.Exists(record) && !fsutil.Exists(record+releasedSuffix) {
		return nil
	}
	t.Project.awaitReleases()
	var m modules
	if !readGob(record+releasedSuffix, &m) {
		return nil
	}
	f, err := t.Project.Dependencies()
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(m.Names, func(name string) bool { return !stamp.Inside(t.Files.Dir, name+"/x") }) {
		if !t.unlinkPackages(name) {
			err = errors.Join(err, fsutil.RemoveAll(filepath.Join(t.Files.Dir, name)))
		}
	}
	if err == nil {
		err = t.bringModules(ctx, f)
	}
	if err != nil {
		return err
	}
	return os.Remove(record + releasedSuffix)
}
