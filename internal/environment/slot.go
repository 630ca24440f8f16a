package environment

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// SlotVariable holds a number from 1 that no other agent or check has at the
// same time, by which a project's tests can choose a port or a database.
const SlotVariable = "SUB_AGY_SLOT"

// Slot is such a number. It is held by a lock, so it is freed when its holder dies.
type Slot struct {
	number int
	file   *os.File
}

// TakeSlot returns the lowest free number, among the jobs of all projects.
func (p *Project) TakeSlot() (*Slot, error) {
	dir := filepath.Join(string(p.State), "slots")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for number := 1; ; number++ {
		file, err := os.OpenFile(filepath.Join(dir, strconv.Itoa(number)), os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return &Slot{number, file}, nil
		}
		file.Close()
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
		}
	}
}

// Entry is the slot as an environment entry.
func (s *Slot) Entry() string { return SlotVariable + "=" + strconv.Itoa(s.number) }

// Release frees the number.
func (s *Slot) Release() {
	_ = syscall.Flock(int(s.file.Fd()), syscall.LOCK_UN) // closing frees it too, unless a fork is under way
	s.file.Close()
}
