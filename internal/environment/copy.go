package environment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

// copier copies files from one tree to the same place in another, in parallel.
type copier struct {
	ctx      context.Context
	group    *errgroup.Group
	from, to string
}

func newCopier(ctx context.Context, from, to string) *copier {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.NumCPU())
	return &copier{ctx, group, from, to}
}

func (c *copier) wait() error { return c.group.Wait() }

func (c *copier) copy(name string) {
	c.group.Go(func() error {
		info, err := os.Lstat(filepath.Join(c.from, name))
		if err == nil {
			err = c.makeParent(filepath.Join(c.to, name))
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

// makeParent makes path's folder, unless a link in the commit would lead it out of the tree.
func (c *copier) makeParent(path string) error {
	root, err := os.OpenRoot(c.to)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(strings.TrimPrefix(filepath.Dir(path)+"/.", c.to+"/"), 0o755); err != nil {
		return fmt.Errorf("%w: %w", fs.ErrExist, err)
	}
	return nil
}

func (c *copier) entry(name string, kind fs.FileMode) error {
	from, to := filepath.Join(c.from, name), filepath.Join(c.to, name)
	switch {
	case kind.IsRegular():
		return fsutil.CopyFile(from, to)
	case kind&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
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
		return rebase(target, c.from, c.to)
	}
	if full := filepath.Join(filepath.Dir(link), target); !proc.Within(full, c.from) {
		return full
	}
	return target
}

// rebase moves a path from one tree to another, if it is in the first.
func rebase(path, from, to string) string {
	if clean := filepath.Clean(path); proc.Within(clean, from) {
		return filepath.Join(to, strings.TrimPrefix(clean, from))
	}
	return path
}
