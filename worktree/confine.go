package worktree

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
)

// confine puts a call on the terms of the tree's own commands, since it may run
// a filter that an agent wrote. It can also write our index and Git LFS's files.
func (t *Tree) confine(c *call) *call {
	c.base, c.sandbox = t.Env, t.Sandbox.Writing(t.Dir, t.Private, t.lfs())
	return t.storing(c)
}

// confinedRead is a call that reads the tree's files and makes no objects.
func (t *Tree) confinedRead(args ...string) *call { return t.confine(t.unconfined(args...)) }

// confinedWrite is a call that reads or writes the tree's files, and may make or fetch objects.
func (t *Tree) confinedWrite(args ...string) *call {
	c := t.confinedRead(args...)
	if t.Sandbox == nil || t.objects != "" {
		return c
	}
	// A tree always has the same inbox, so the next call delivers what a crash left there.
	objects := filepath.Join(t.Common, "objects")
	c.inbox = inbox(filepath.Join(objects, fmt.Sprintf("sub-agy-%.8x", sha256.Sum256([]byte(t.Private)))))
	c.sandbox = c.sandbox.Writing(string(c.inbox))
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(objects) + `"` // or a colon would split it
	return c.with("GIT_OBJECT_DIRECTORY="+string(c.inbox), "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted)
}

// inbox is a folder, inside a repository's objects, that takes the new objects
// of a confined git. Were that git free to write the objects themselves, a
// filter could delete the user's history. The zero inbox is none.
type inbox string

func (in inbox) open() error {
	if in == "" {
		return nil
	}
	return os.MkdirAll(filepath.Join(string(in), "pack"), 0o777)
}

// deliver moves the objects and packs into the repository, replacing nothing, and removes the inbox.
func (in inbox) deliver() error {
	if in == "" {
		return nil
	}
	folders, err := os.ReadDir(string(in))
	if err != nil {
		return err
	}
	for _, folder := range folders {
		if name := folder.Name(); folder.IsDir() && (len(name) == 2 || name == "pack") {
			if err := moveNew(filepath.Join(string(in), name), filepath.Join(filepath.Dir(string(in)), name)); err != nil {
				return err
			}
		}
	}
	return fsutil.RemoveAll(string(in))
}

func moveNew(from, to string) error {
	files, err := os.ReadDir(from)
	if err != nil || len(files) == 0 {
		return err
	}
	if info, err := os.Stat(from); err == nil && os.Mkdir(to, 0o777) == nil {
		_ = os.Chmod(to, info.Mode()) // as git made it, which matters only in a shared repository
	}
	for _, file := range files {
		if name := file.Name(); file.Type().IsRegular() && !strings.HasPrefix(name, "tmp_") && !fsutil.Exists(filepath.Join(to, name)) {
			if err := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
