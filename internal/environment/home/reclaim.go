package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
)

// What is kept of a project's homes.
const (
	longestUnused = 14 * 24 * time.Hour
	mostBytes     = 10 << 30
)

const useFile = "used"

// use takes a shared lock on a project's homes, and notes the time.
func use(dir string) (*os.File, error) {
	for {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		name := filepath.Join(dir, useFile)
		file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH); err != nil && !errors.Is(err, syscall.EINTR) {
			file.Close()
			return nil, &fs.PathError{Op: "lock", Path: name, Err: err}
		} else if err == nil && os.Chtimes(name, time.Time{}, time.Now()) == nil { // unless they have just been removed
			return file, nil
		}
		file.Close()
	}
}

// Remove deletes a project's homes, so that its next job starts from the user's
// caches alone. It reports false if a job is using them.
func Remove(root, key string) (bool, error) { return remove(projectDir(root, key)) }

func remove(dir string) (bool, error) {
	if file, err := os.Open(filepath.Join(dir, useFile)); err == nil {
		defer file.Close()
		if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
			return false, nil
		}
	}
	// Out of the way first, so that no job finds a part of a cache.
	gone := dir + ".old"
	if err := errors.Join(fsutil.RemoveAll(gone), os.Rename(dir, gone)); errors.Is(err, fs.ErrNotExist) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	return true, fsutil.RemoveAll(gone)
}

// Reclaim removes the homes that have gone unused or grown too large. It looks once a day at most.
func Reclaim(root string, now time.Time) {
	looked := filepath.Join(root, ".reclaimed")
	info, err := os.Stat(looked)
	if err == nil && now.Sub(info.ModTime()) < 24*time.Hour || os.WriteFile(looked, []byte(now.String()), 0o600) != nil || err != nil {
		return
	}
	projects, _ := os.ReadDir(root)
	for _, project := range projects {
		dir := filepath.Join(root, project.Name())
		used, err := os.Stat(filepath.Join(dir, useFile))
		if project.IsDir() && (err != nil || filepath.Ext(dir) == ".old" || now.Sub(used.ModTime()) > longestUnused || stamp.Size(dir) > mostBytes) {
			_, _ = remove(dir) // tomorrow it is tried again
		}
	}
}
