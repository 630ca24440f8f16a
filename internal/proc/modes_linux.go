package proc

import (
	"strings"

	"golang.org/x/sys/unix"
)

// mayChangeMetadata lets a file's mode, owner, times or extended attributes change only if it is writable.
func (n *notification) mayChangeMetadata(call metadataCall, rules *Rules) bool {
	fd, err := n.open(call)
	if err != nil {
		return true // what we cannot find is let through, and is most likely an error for the kernel too
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	path, err := pathOf(fd)
	switch {
	case err != nil || unix.Fstat(fd, &stat) != nil:
		return false
	case !strings.HasPrefix(path, "/") || stat.Nlink == 0: // a pipe, a socket, or a file with no name
		return true
	case call.mode > 0 && uint32(n.args[call.mode])&0o7777 == stat.Mode&0o7777: // no change
		return true
	case call.times && innermost(path, rules.Touchable) >= 0:
		return true
	case stat.Mode&unix.S_IFMT == unix.S_IFCHR && !call.times && !Within(path, "/dev/pts"): // writable, yet the machine's
		return false
	}
	return rules.writes(path)
}

// open finds the file that a call names.
func (n *notification) open(call metadataCall) (int, error) {
	name := pathArgument{fd: -1, path: 0}
	if call.fd {
		name = pathArgument{fd: 0, path: 1}
	}
	flags := unix.O_PATH | unix.O_CLOEXEC
	if !call.path || n.args[name.path] == 0 {
		return unix.Open(n.folder(name), flags, 0)
	}
	path, err := n.path(name)
	if err != nil {
		return -1, err
	}
	if path != n.folder(name) && (call.link || call.flags > 0 && n.args[call.flags]&unix.AT_SYMLINK_NOFOLLOW != 0) {
		flags |= unix.O_NOFOLLOW
	}
	return unix.Open(path, flags, 0)
}
