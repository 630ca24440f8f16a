package proc

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock does not govern a file's mode, owner, times or extended attributes.
// A seccomp filter hands the calls that change them to this process, which lets
// one go on only if its file is writable. A program that swaps the path between
// our look and the kernel's gets past it; a careless one does not.

var modesUnguarded atomic.Pointer[unix.Errno]

// ModesUnguarded says why a confined command of this process was left able to
// change modes and owners anywhere, or nil.
func ModesUnguarded() error {
	if errno := modesUnguarded.Load(); errno != nil {
		return fmt.Errorf("cannot listen to seccomp: %w", *errno)
	}
	return nil
}

// guardModes applies to the calling thread and its children. The kernel allows
// them one listener, which another sandbox or WSL2 may have taken.
func guardModes(rules *Rules) {
	if auditArch == 0 {
		modesUnguarded.Store(new(unix.ENOSYS))
		return
	}
	calls := slices.Sorted(maps.Keys(metadataCalls))
	n := uint8(len(calls))
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: 4}, // the architecture
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jf: n + 1},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the call's number
	}
	for i, call := range calls {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(call), Jt: n - uint8(i)})
	}
	filter = append(filter,
		unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF})

	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		modesUnguarded.Store(&errno)
		return
	}
	go serveModes(int(listener), rules)
}

// notification is the kernel's seccomp_notif.
type notification struct {
	id     uint64
	thread int32
	_      uint32
	call   int32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is the kernel's seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// serveModes answers until the last process under the filter is gone.
func serveModes(listener int, rules *Rules) {
	defer unix.Close(listener)
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP) // only faster, from Linux 6.6
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || ready[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return
		}
		var n notification
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
			continue // the caller was interrupted
		}
		answer := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if !n.allowed(rules) {
			answer = response{id: n.id, errno: -int32(unix.EPERM)}
		}
		for errno := unix.EINTR; errno == unix.EINTR; {
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
		}
	}
}

func (n *notification) allowed(rules *Rules) bool {
	call := metadataCalls[n.call]
	fd, err := n.open(call)
	if err != nil {
		return true // the kernel gives the caller the same error
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	path, err := os.Readlink(fmt.Sprint("/proc/self/fd/", fd))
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

// open finds the file that a call names, as the caller's thread would.
func (n *notification) open(call metadataCall) (int, error) {
	thread := fmt.Sprint("/proc/", n.thread)
	path, args := thread+"/cwd", n.args[:]
	if call.fd {
		if fd := int32(args[0]); fd != unix.AT_FDCWD {
			path = fmt.Sprint(thread, "/fd/", fd)
		}
		args = args[1:]
	}
	flags := unix.O_PATH | unix.O_CLOEXEC
	if !call.path || args[0] == 0 {
		return unix.Open(path, flags, 0)
	}
	name, err := n.text(args[0])
	if err != nil {
		return -1, err
	}
	if name != "" && (call.link || call.flags > 0 && n.args[call.flags]&unix.AT_SYMLINK_NOFOLLOW != 0) {
		flags |= unix.O_NOFOLLOW
	}
	if strings.HasPrefix(name, "/") {
		path = name
		for _, own := range [][2]string{{"/proc/self/", "/"}, {"/proc/thread-self/", "/"}, {"/dev/fd/", "/fd/"}} {
			if rest, ok := strings.CutPrefix(name, own[0]); ok {
				path = thread + own[1] + rest
			}
		}
	} else if name != "" {
		path += "/" + name
	}
	return unix.Open(path, flags, 0)
}

// text reads a C string from the caller's memory.
func (n *notification) text(address uint64) (string, error) {
	var buf [unix.PathMax]byte
	// In two parts, since the string may end just before a page that is not mapped.
	first := len(buf) - int(address%uint64(len(buf)))
	local := []unix.Iovec{{Base: &buf[0]}}
	local[0].SetLen(len(buf))
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: first}, {Base: uintptr(address) + uintptr(first), Len: len(buf) - first}}
	_, err := unix.ProcessVMReadv(int(n.thread), local, remote, 0)
	text, _, _ := bytes.Cut(buf[:], []byte{0})
	return string(text), err
}
