package store

import "golang.org/x/sys/unix"

func isRemote(disk *unix.Statfs_t) bool { return disk.Flags&unix.MNT_LOCAL == 0 }
