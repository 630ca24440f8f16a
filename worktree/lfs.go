package worktree

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
)

func (r Repo) lfs() string { return filepath.Join(r.Common, "lfs") }

// ReadyLFS reports whether the repository uses Git LFS. It makes the folder for
// LFS's files if there is none yet, since a confined filter could not.
func (r Repo) ReadyLFS() bool {
	if fsutil.Exists(r.lfs()) {
		return true
	}
	attributes, _ := os.ReadFile(filepath.Join(r.Root, ".gitattributes"))
	return bytes.Contains(attributes, []byte("filter=lfs")) && os.Mkdir(r.lfs(), 0o777) == nil
}

// LFSStorage is an environment entry that makes Git LFS keep its files in dir.
// Even `git status` stores some, so a command that may not write the repository
// needs this. Our own calls drop it.
func LFSStorage(dir string) string {
	return "GIT_CONFIG_PARAMETERS='lfs.storage=" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
}
