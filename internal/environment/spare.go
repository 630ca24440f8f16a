package environment

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

// modules is the record of the node_modules folders that were copied into an
// agent's tree. If they are still as they were when its job ends, they become
// the project's spare, which the next job takes by a rename instead of a copy.
type modules struct {
	Digest string   // of the checkout's dependencies
	Names  []string // the folders
	Fitted []string // what in them names the tree's path
	Stamp  stamp.Stamp
}

const (
	modulesFile   = "modules"
	releasingFile = "releasing"
	draftPrefix   = "released-"
)

// spareDir holds the spare's folders, each named by its place in modules.Names, and its record.
func (p *Project) spareDir() string { return filepath.Join(Kept(proc.RealPath(p.Trees)), "spare") }

// DiscardSpare removes a project's spares, and what a killed process left of one. trees is as in Options.
func DiscardSpare(trees string) (err error) {
	p := Project{Options: Options{Trees: trees}}
	defer p.releasing(syscall.LOCK_EX)()
	for _, spare := range []string{p.spareDir(), filepath.Join(Kept(trees), buildsFolder)} {
		_ = os.Rename(spare, filepath.Join(Kept(trees), draftPrefix+proc.NewToken())) // so that no job takes half of it
	}
	drafts, _ := fs.Glob(os.DirFS(Kept(trees)), draftPrefix+"*")
	for _, draft := range append(drafts, releasingFile) {
		err = errors.Join(err, fsutil.RemoveAll(filepath.Join(Kept(trees), draft)))
	}
	return err
}

// readGob reports whether it could decode the file.
func readGob(path string, into any) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return gob.NewDecoder(bufio.NewReader(file)).Decode(into) == nil
}

// writeGob may fail, as on a full disk, for records without which work is only done again.
func writeGob(path string, value any) {
	if file, err := os.Create(path); err == nil {
		_ = gob.NewEncoder(file).Encode(value)
		file.Close()
	}
}

// bringModules gives an agent's tree the checkout's node_modules folders.
func (t *Tree) bringModules(ctx context.Context, f *Dependencies) error {
	var m modules
	whole := true // nothing of the commit's is among them
	for _, name := range f.copies {
		if path.Base(name) == nodeModules && stamp.Inside(t.Files.Dir, name) {
			m.Names = append(m.Names, name)
			whole = whole && !fsutil.Exists(filepath.Join(t.Files.Dir, name))
		}
	}
	if len(m.Names) == 0 || !whole {
		_, err := t.copy(ctx, f, m.Names)
		return err
	}
	var err error
	if m.Digest, err = f.digest(); err != nil {
		return err
	}
	names := m.Names
	if t.takeSpare(&m) {
		// Only what names the tree is copied again.
		old, err := stamp.Take(t.Files.Dir, m.Fitted)
		if err != nil {
			return err
		}
		for _, name := range m.Fitted {
			os.Remove(filepath.Join(t.Files.Dir, name))
		}
		names, m.Stamp = m.Fitted, m.Stamp.Without(old)
	}
	if m.Fitted, err = t.copy(ctx, f, names); err != nil {
		return err
	}
	fresh, err := stamp.Take(t.Files.Dir, names)
	m.Stamp = m.Stamp.With(fresh)
	writeGob(filepath.Join(t.Files.Private, modulesFile), m)
	return err
}

// takeSpare moves the project's spare into the tree, if it is what m asks for, and fills in the rest of m.
func (t *Tree) takeSpare(m *modules) bool {
	spare, taken := t.Project.spareDir(), filepath.Join(t.Project.Scratch(), "spare")
	if t.ownsParent() { // which is surely on the same file system
		taken = filepath.Join(filepath.Dir(t.Files.Dir), ".spare")
	}
	if os.Rename(spare, taken) != nil {
		if t.Project.awaitReleases(); os.Rename(spare, taken) != nil {
			return false
		}
	}
	defer fsutil.RemoveAll(taken) //nolint:errcheck // it goes with the folder that holds it
	var have modules
	if !readGob(filepath.Join(taken, modulesFile), &have) || have.Digest != m.Digest || !slices.Equal(have.Names, m.Names) {
		return false
	}
	for i, name := range m.Names {
		if os.Rename(numbered(taken, i), filepath.Join(t.Files.Dir, name)) != nil {
			return false // the copy fills in the rest
		}
	}
	*m = have
	return true
}

func numbered(dir string, i int) string { return filepath.Join(dir, strconv.Itoa(i)) }

// releasing is a lock that is shared by all who are giving up a tree's folders.
func (p *Project) releasing(how int) (release func()) {
	file, err := os.OpenFile(filepath.Join(Kept(p.Trees), releasingFile), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return func() {}
	}
	for errors.Is(syscall.Flock(int(file.Fd()), how), syscall.EINTR) {
	}
	return func() {
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) // closing frees it too, unless a fork is under way
		file.Close()
	}
}

func (p *Project) awaitReleases() { p.releasing(syscall.LOCK_EX)() }

// Release is for an agent's worktree whose job is about to end. It returns at
// once. Call the result when the job is final and nobody waits: that gives up
// the tree's copies of node_modules, if they are unchanged, and leaves links to
// the checkout's packages so that a person can still run the project there.
// It gives up Cargo's compiled dependencies too.
// TakeBack undoes it, and waits for one that has begun.
func (t *Tree) Release() func() {
	record := filepath.Join(t.Files.Private, modulesFile)
	if t.Use != AgentWorktree || !fsutil.Exists(record) && t.target() == "" || os.MkdirAll(Kept(t.Project.Trees), 0o700) != nil {
		return func() {}
	}
	unlock := t.Project.releasing(syscall.LOCK_SH)
	return func() {
		defer unlock()
		t.giveUpBuild()
		var m modules
		if !readGob(record, &m) {
			return
		}
		extra, whole, err := m.Stamp.Compare(t.Files.Dir, m.Names)
		if err != nil || !whole || slices.ContainsFunc(extra, func(name string) bool { return !isToolCache(name) }) {
			return
		}
		// A crash or an error from here on leaves the tree for TakeBack to mend.
		draft := filepath.Join(Kept(proc.RealPath(t.Project.Trees)), draftPrefix+t.Project.Owner)
		defer fsutil.RemoveAll(draft) //nolint:errcheck // DiscardSpare gets what stays
		if os.Mkdir(draft, 0o700) != nil || os.Rename(record, record+releasedSuffix) != nil {
			return
		}
		for _, name := range extra {
			err = errors.Join(err, fsutil.RemoveAll(filepath.Join(t.Files.Dir, name)))
		}
		for i, name := range m.Names {
			if err == nil {
				err = t.swapForLinks(name, numbered(draft, i))
			}
		}
		if writeGob(filepath.Join(draft, modulesFile), m); err == nil {
			_ = os.Rename(draft, t.Project.spareDir()) // unless there is one already
		}
	}
}
