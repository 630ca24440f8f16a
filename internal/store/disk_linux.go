package store

import "golang.org/x/sys/unix"

func isRemote(disk *unix.Statfs_t) bool {
	switch uint32(disk.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC:
		return true
	}
	return false
}
