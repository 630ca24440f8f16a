package environment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"subagy/internal/environment/python"
	"subagy/internal/fsutil"
	"subagy/internal/lazy"
	"subagy/internal/proc"
)

// CopyDependencies brings the checkout's into the tree. It overwrites nothing that is there.
func (t *Tree) CopyDependencies(ctx context.Context) error {
	f, err := t.Project.Dependencies()
	if err != nil {
		return err
	}
	if _, err = t.copy(ctx, f, f.copies); err != nil {
		return err
	}
	return t.borrowEnvironments(f)
}

// copy copies the named paths from the checkout, and lists the files and links among them that it fitted to the tree's path.
func (t *Tree) copy(ctx context.Context, f *Dependencies, names []string) (fitted []string, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.NumCPU())
	c := &copier{ctx: ctx, group: group, from: f.source, to: t.Files.Dir, store: t.Files.Env.Get("pnpm_config_store_dir")}
	c.toTree = sync.OnceValue(func() func([]byte) []byte { return fsutil.PathReplacer(c.to, c.from) })
	for _, name := range names {
		if path.Base(name) != nodeModules || fsutil.Exists(filepath.Join(c.to, path.Dir(name))) {
			c.copy(name)
		}
	}
	err = group.Wait()
	return c.fitted, err
}

// borrowEnvironments gives the tree the Python environments that lie in the checkout.
func (t *Tree) borrowEnvironments(f *Dependencies) (err error) {
	for _, name := range slices.Concat(f.venvs, f.condas) {
		switch from, to := filepath.Join(f.source, name), filepath.Join(t.Files.Dir, name); {
		case makeParent(t.Files.Dir, name) != nil:
		case slices.Contains(f.condas, name):
			err = errors.Join(err, tolerated(os.Symlink(from, to)))
		default:
			err = errors.Join(err, python.Overlay(from, to, f.source, t.Files.Dir))
		}
	}
	return err
}

// copier copies files from one tree to the same place in another, in parallel.
type copier struct {
	ctx      context.Context
	group    *errgroup.Group
	from, to string
	store    string // pnpm's, for commands in the copy; "" is the user's
	toTree   func() func([]byte) []byte

	mu     sync.Mutex
	fitted []string
}

func (c *copier) fit(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fitted = append(c.fitted, name)
}

func (c *copier) copy(name string) {
	c.group.Go(func() error {
		info, err := os.Lstat(filepath.Join(c.from, name))
		if err == nil {
			err = makeParent(c.to, name)
		}
		if err == nil {
			err = c.entry(name, info.Mode().Type())
		}
		return tolerated(err)
	})
}

// tolerated lets pass a file that has vanished, or whose place is taken.
func tolerated(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// makeParent makes name's folder, unless a link in the commit would lead it out of the tree.
func makeParent(tree, name string) error {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return fmt.Errorf("%w: %w", fs.ErrExist, err)
	}
	return nil
}

func (c *copier) entry(name string, kind fs.FileMode) error {
	from, to := filepath.Join(c.from, name), filepath.Join(c.to, name)
	switch {
	case kind.IsRegular() && namesItsPlace(name):
		c.fit(name)
		return fsutil.Rewrite(from, to, func(text []byte) []byte { return withStore(c.toTree()(text), c.store) })
	case kind.IsRegular():
		return fsutil.CopyFile(from, to)
	case kind&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		if filepath.IsAbs(target) {
			c.fit(name)
		}
		return os.Symlink(c.retarget(from, target), to)
	case !kind.IsDir() || isToolCache(name):
		return nil
	}
	if err := os.Mkdir(to, 0o755); err != nil {
		if info, statErr := os.Lstat(to); statErr != nil || !info.IsDir() {
			return err
		}
	}
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		next := func() error { return tolerated(c.entry(filepath.Join(name, entry.Name()), entry.Type())) }
		if err = c.ctx.Err(); err == nil && (!entry.IsDir() || !c.group.TryGo(next)) {
			err = next()
		}
		if err != nil {
			break
		}
	}
	return err
}

// retarget keeps a link that points into the source pointing into the copy,
// and one that points out of it pointing at the same thing.
func (c *copier) retarget(link, target string) string {
	if filepath.IsAbs(target) {
		return fsutil.Rebase(target, c.from, c.to)
	}
	if full := filepath.Join(filepath.Dir(link), target); !proc.Within(full, c.from) {
		return full
	}
	return target
}

// namesItsPlace picks out the files in which pnpm writes the project's path: its records, and the scripts that start programs.
func namesItsPlace(name string) bool {
	dir, base := path.Split(name)
	return strings.HasSuffix(dir, nodeModules+"/.bin/") ||
		strings.HasSuffix(dir, nodeModules+"/") && (base == ".modules.yaml" || strings.HasPrefix(base, ".pnpm-workspace-state"))
}

var storeSetting = lazy.Regexp(`(?m)^(\s*"?storeDir"?: *["']?).*(/v\d+["']?,?)$`)

// withStore names another store in pnpm's record, or it would refuse to add to what is installed.
func withStore(record []byte, store string) []byte {
	if store == "" || !bytes.Contains(record, []byte("storeDir")) {
		return record
	}
	return storeSetting().ReplaceAll(record, []byte("${1}"+strings.ReplaceAll(store, "$", "$$")+"${2}"))
}
