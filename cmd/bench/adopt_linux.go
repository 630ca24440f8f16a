package main

import "golang.org/x/sys/unix"

// adoptOrphans keeps detached supervisors among our descendants, to be measured and ended.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
