package stamp

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// entry is a file, a link or a folder that a walk has come to.
type entry struct {
	name string // relative to where the walk began
	stat unix.Stat_t
}

func (e *entry) isDir() bool { return e.stat.Mode&unix.S_IFMT == unix.S_IFDIR }

// hash changes when the entry is replaced or written. A folder's does not
// depend on what it holds.
//
// The change time also catches a write whose time was set back, but it moves
// whenever another link to the file is made, so it is optional.
func (e *entry) hash(changeTime bool) uint64 {
	s := &e.stat
	facts := [5]uint64{uint64(s.Mode)}
	if !e.isDir() {
		facts[1], facts[2], facts[3] = s.Ino, uint64(s.Size), uint64(s.Mtim.Nano())
		if changeTime {
			facts[4] = uint64(s.Ctim.Nano())
		}
	}
	text := append(make([]byte, 0, 256), e.name...)
	for _, fact := range facts {
		text = binary.LittleEndian.AppendUint64(text, fact)
	}
	sum := fnv.New64a()
	sum.Write(text)
	return sum.Sum64()
}

// walk calls visit, from several goroutines, on the named paths under dir and
// on all that is in them, but for the folders of which visit says false. It
// follows no link, and passes over what is missing or cannot be read. visit must not keep the entry.
func walk(dir string, names []string, visit func(*entry) (enter bool, err error)) error {
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	var list func(name string) error
	at := func(e *entry, folder int, path, name string) error {
		e.name = name
		if unix.Fstatat(folder, path, &e.stat, unix.AT_SYMLINK_NOFOLLOW) != nil || isBytecode(name) {
			return nil //nolint:nilerr // it has gone, or cannot be read
		}
		enter, err := visit(e)
		if err != nil || !enter || !e.isDir() || group.TryGo(func() error { return list(name) }) {
			return err
		}
		return list(name)
	}
	list = func(name string) error {
		fd, err := unix.Open(filepath.Join(dir, name), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return nil
		} else if err != nil {
			return &fs.PathError{Op: "open", Path: filepath.Join(dir, name), Err: err}
		}
		folder := os.NewFile(uintptr(fd), name)
		defer folder.Close()
		entries, err := folder.Readdirnames(0)
		e := new(entry) // one for the folder, since the garbage of one for each file slows the walk
		for i := 0; err == nil && i < len(entries); i++ {
			err = at(e, fd, entries[i], name+"/"+entries[i])
		}
		return err
	}
	var err error
	for _, name := range names {
		if err == nil && Inside(dir, name) {
			err = at(new(entry), unix.AT_FDCWD, filepath.Join(dir, name), name)
		}
	}
	return errors.Join(err, group.Wait())
}

// Inside reports whether the folder that holds name exists under dir, with no link on the way to it.
func Inside(dir, name string) bool {
	for name = filepath.Dir(name); name != "."; name = filepath.Dir(name) {
		if info, err := os.Lstat(filepath.Join(dir, name)); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// isBytecode picks out what Python compiles from installed packages as it
// imports them. That follows from files that are stamped, and is slow to make again.
func isBytecode(name string) bool {
	return strings.HasSuffix(name, "/__pycache__") && strings.Contains(name, "/site-packages/")
}
