package proc

import "golang.org/x/sys/unix"

// This processor also has the older calls, most of which take no descriptor.
func init() {
	metadataCalls[unix.SYS_CHMOD] = metadataCall{path: true, mode: 1}
	metadataCalls[unix.SYS_CHOWN] = metadataCall{path: true}
	metadataCalls[unix.SYS_LCHOWN] = metadataCall{path: true, link: true}
	metadataCalls[unix.SYS_UTIME] = metadataCall{path: true, times: true}
	metadataCalls[unix.SYS_UTIMES] = metadataCall{path: true, times: true}
	metadataCalls[unix.SYS_FUTIMESAT] = metadataCall{fd: true, path: true, times: true}

	first, second := pathArgument{-1, 0}, pathArgument{-1, 1}
	writeCalls[unix.SYS_OPEN] = writeCall{paths: []pathArgument{first}, flags: 1, follows: true}
	writeCalls[unix.SYS_CREAT] = writeCall{paths: []pathArgument{first}, follows: true}
	writeCalls[unix.SYS_MKDIR] = writeCall{paths: []pathArgument{first}, folder: true}
	writeCalls[unix.SYS_RMDIR] = writeCall{paths: []pathArgument{first}}
	writeCalls[unix.SYS_UNLINK] = writeCall{paths: []pathArgument{first}}
	writeCalls[unix.SYS_SYMLINK] = writeCall{paths: []pathArgument{second}}
	writeCalls[unix.SYS_LINK] = writeCall{paths: []pathArgument{first, second}}
	writeCalls[unix.SYS_RENAME] = writeCall{paths: []pathArgument{first, second}}
	writeCalls[unix.SYS_RENAMEAT] = twoPaths
}
