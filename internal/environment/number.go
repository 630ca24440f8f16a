package environment

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
)

// SlotVariable holds a number from 1 that no other agent or check has at the
// same time, by which a project's tests can choose a port or a database.
const SlotVariable = "SUB_AGY_SLOT"

// treeNumber is what that variable holds, which has nothing to do with the queue's slots. It is held by a lock, so it is freed when its holder dies.
type treeNumber struct {
	mu   sync.Mutex
	file *os.File // named by the number; nil if there is none
}

// take returns the number, which if there is none yet is the lowest that is free among the locks in dir.
func (s *treeNumber) take(dir string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	for number := 1; s.file == nil; number++ {
		file, err := os.OpenFile(filepath.Join(dir, strconv.Itoa(number)), os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return "", err
		}
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			s.file = file
		} else if file.Close(); !errors.Is(err, syscall.EWOULDBLOCK) {
			return "", &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
		}
	}
	return filepath.Base(s.file.Name()), nil
}

// FreeNumber gives up the number that the tree's commands have had. The next command takes one again.
func (t *Tree) FreeNumber() {
	s := &t.number
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = syscall.Flock(int(s.file.Fd()), syscall.LOCK_UN) // closing frees it too, unless a fork is under way
		s.file.Close()
		s.file = nil
	}
}
