package proc

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const openToWrite = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// writesSealed reports whether a call would write, make, replace or remove a sealed path.
func (n *notification) writesSealed(call writeCall, rules *Rules) bool {
	if call.how > 0 {
		if flags, _ := n.text(n.args[call.how]); flags == "" || int(flags[0])&openToWrite == 0 { // the lowest byte tells
			return false
		}
	}
	for _, arg := range call.paths {
		path, err := n.path(arg)
		if err != nil {
			continue // what we cannot read is let through, and is most likely an error for the kernel too
		}
		folder, name := filepath.Split(strings.TrimRight(path, "/"))
		switch {
		case call.folder && unix.Access(path, 0) == nil: // programs expect to hear that it exists
		case rules.seals(filepath.Join(kernelPath(folder), name)), call.follows && rules.seals(kernelPath(path)):
			return true
		}
	}
	return false
}

// kernelPath is the real path of a file that exists, or "".
func kernelPath(path string) string {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	real, _ := pathOf(fd)
	return real
}
