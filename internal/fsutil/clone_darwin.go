package fsutil

import "golang.org/x/sys/unix"

// clone copies a file by copy-on-write, which takes APFS and a single volume.
func clone(from, to string) bool { return unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil }
