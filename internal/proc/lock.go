package proc

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Lock is an exclusive flock. The kernel frees it when its holder dies, which
// makes it both a test of life and a wake-up. Its file exists only while it is
// held, or after a crash; a missing file is a free lock.
type Lock struct {
	file *os.File
	path string
}

// Acquire takes the lock at path, blocking while another holds it.
func Acquire(path string) (*Lock, error) {
	for {
		f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		if err := flock(f, syscall.LOCK_EX); err != nil {
			f.Close()
			return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
		}
		// The holder that we waited for removed the file; lock the new one.
		held, err := f.Stat()
		if named, _ := os.Stat(path); err == nil && os.SameFile(held, named) {
			return &Lock{file: f, path: path}, nil
		}
		f.Close()
		if err != nil {
			return nil, err
		}
	}
}

// Release frees the lock. It does nothing to a nil, freed or handed-over one.
func (l *Lock) Release() {
	if l == nil || l.file == nil {
		return
	}
	os.Remove(l.path)
	_ = flock(l.file, syscall.LOCK_UN) // closing frees it too, unless a fork is under way
	l.file.Close()
	l.file = nil
}

// Held reports whether someone holds the lock at path. It needs no right to
// write. When it cannot tell it says yes, so that no living job is taken for dead.
func Held(path string) bool { return share(path, syscall.LOCK_NB) != nil }

// Freed returns a channel that is closed once nobody holds the lock at path.
// The wait takes a thread and cannot be called off.
func Freed(path string) <-chan struct{} {
	freed := make(chan struct{})
	go func() {
		_ = share(path, 0) // the caller looks again at why it waited
		close(freed)
	}()
	return freed
}

func share(path string, flags int) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	return flock(f, syscall.LOCK_SH|flags)
}

func flock(f *os.File, how int) error {
	for {
		if err := syscall.Flock(int(f.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
