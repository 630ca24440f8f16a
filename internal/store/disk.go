package store

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"subagy/internal/job"
)

// reserveSize is room enough to record the end of a job.
const reserveSize = 256 << 10

func (h Home) reserve() string { return h.join("reserve") }

// KeepReserve sets a little of the disk aside, unless that has been done, so
// that a job which fills the rest can still be recorded.
func (h Home) KeepReserve() {
	if info, err := os.Stat(h.reserve()); err != nil || info.Size() < reserveSize {
		filler := make([]byte, reserveSize)
		_, _ = rand.Read(filler)                     // zeros would take no room on a disk that compresses
		_ = os.WriteFile(h.reserve(), filler, 0o600) // with no room now, the next job tries again
	}
}

// FreeReserve gives that room back, and reports whether there was any.
func (h Home) FreeReserve() bool { return os.Remove(h.reserve()) == nil }

// claimHost refuses a state folder that another machine uses over the network.
// SQLite's WAL is shared through memory, so two machines would corrupt it.
func (h Home) claimHost() error {
	var disk unix.Statfs_t
	if unix.Statfs(string(h), &disk) != nil || !isRemote(&disk) {
		return nil //nolint:nilerr // opening the database reports a folder that cannot be used
	}
	ours, _ := os.Hostname()
	return claim(h.join("host"), ours)
}

// claim makes the link at path name the host ours, unless it names another.
func claim(path, ours string) error {
	if err := os.Symlink(ours, path); !errors.Is(err, fs.ErrExist) {
		return nil // a disk with no links cannot be guarded
	}
	if theirs, err := os.Readlink(path); err == nil && theirs != ours {
		return job.Errorf(job.ExitFailure, "the state folder %s is on a network disk, and the machine %s uses it", filepath.Dir(path), theirs).
			Hintf("Set XDG_STATE_HOME to a folder on this machine's own disk. If that machine is gone, delete %s.", path)
	}
	return nil
}
