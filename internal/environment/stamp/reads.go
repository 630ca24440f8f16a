package stamp

import (
	"os"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// longAgo is an access time that any read moves, even where the kernel updates
// such times only when they are older than the last write.
var longAgo = time.Unix(1, 0)

// Reads is which files and folders some commands read, going by access times.
type Reads struct {
	All     bool            // the file system does not say
	Files   map[string]bool // that were read
	Folders map[string]bool // every folder, with whether it was listed
}

// WatchReads returns what run reads of the named files under dir, and of the
// folders that hold them. It moves their change times. probe is a path on the
// same file system, where it may make a folder.
func WatchReads(dir string, files []string, probe string, run func()) Reads {
	if !recordsReads(probe) {
		run()
		return Reads{All: true}
	}
	reads := Reads{Files: map[string]bool{}, Folders: map[string]bool{".": false}}
	for _, name := range files {
		markUnread(filepath.Join(dir, name))
		for name = path.Dir(name); name != "."; name = path.Dir(name) {
			reads.Folders[name] = false
		}
	}
	for name := range reads.Folders {
		markUnread(filepath.Join(dir, name))
	}
	run()
	for _, name := range files {
		if wasRead(filepath.Join(dir, name)) {
			reads.Files[name] = true
		}
	}
	for name := range reads.Folders {
		reads.Folders[name] = wasRead(filepath.Join(dir, name))
	}
	return reads
}

// markUnread may fail, which leaves the file counted as read. So is a link.
func markUnread(path string) {
	if info, err := os.Lstat(path); err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		_ = os.Chtimes(path, longAgo, time.Time{})
	}
}

func wasRead(path string) bool {
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) != nil || stat.Atim.Nano() != longAgo.UnixNano()
}

// recordsReads tries whether reading a file and listing a folder move their access times.
func recordsReads(probe string) bool {
	defer os.RemoveAll(probe)
	file := filepath.Join(probe, "file")
	if os.MkdirAll(probe, 0o700) != nil || os.WriteFile(file, []byte("x"), 0o600) != nil {
		return false
	}
	markUnread(file)
	markUnread(probe)
	_, _ = os.ReadFile(file) // a failure shows below
	_, _ = os.ReadDir(probe)
	return wasRead(file) && wasRead(probe)
}

// Covers reports whether the commands would have read a file, which isNew if
// they ran without it. That is taken to be so when they listed the folder that
// it is added to, and read something under it that routine does not pick out.
func (r Reads) Covers(name string, isNew bool, routine func(name string) bool) bool {
	if r.All || !isNew {
		return r.All || r.Files[name]
	}
	folder := path.Dir(name)
	for _, known := r.Folders[folder]; !known && folder != "."; _, known = r.Folders[folder] {
		folder = path.Dir(folder)
	}
	if !r.Folders[folder] {
		return false
	}
	for file := range r.Files {
		if under, _ := filepath.Rel(folder, file); filepath.IsLocal(under) && !routine(file) {
			return true
		}
	}
	return false
}
