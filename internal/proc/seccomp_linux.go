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

// Landlock does not govern a file's mode, owner or times, and cannot close one
// name in a folder that takes new ones. A seccomp filter hands the calls that
// concern those to this process, which decides. A program that swaps the path
// between our look and the kernel's gets past it; a careless one does not.

var seccompUnavailable atomic.Pointer[unix.Errno]

// SeccompUnavailable says why a confined command of this process was left able to
// change modes and owners anywhere, and to write what is sealed, or nil.
func SeccompUnavailable() error {
	if errno := seccompUnavailable.Load(); errno != nil {
		return fmt.Errorf("cannot listen to seccomp: %w", *errno)
	}
	return nil
}

// guardCalls applies to the calling thread and its children. The kernel allows
// them one listener, which another sandbox or WSL2 may have taken.
func guardCalls(rules *Rules) {
	if auditArch == 0 {
		seccompUnavailable.Store(new(unix.ENOSYS))
		return
	}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	filter := newFilter(len(rules.Sealed) > 0)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		seccompUnavailable.Store(&errno)
		return
	}
	go serve(int(listener), rules)
}

// newFilter asks about the calls that change metadata, and with writes about those that write a path too.
func newFilter(writes bool) []unix.SockFilter {
	const number, architecture, arguments = 0, 4, 16 // offsets in the kernel's seccomp_data
	load := func(offset int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
	}
	unless := func(test uint16, value uint32, skip uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: skip}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	ask := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}

	filter := []unix.SockFilter{load(number)}
	calls := slices.Collect(maps.Keys(metadataCalls))
	if writes {
		calls = slices.AppendSeq(calls, maps.Keys(writeCalls))
	}
	for _, call := range calls {
		if flags := writeCalls[call].flags; flags > 0 {
			filter = append(filter, unless(unix.BPF_JEQ, uint32(call), 4), load(arguments+8*flags), unless(unix.BPF_JSET, openToWrite, 1), ask, allow)
		} else {
			filter = append(filter, unless(unix.BPF_JEQ, uint32(call), 1), ask)
		}
	}
	return slices.Concat([]unix.SockFilter{load(architecture), unless(unix.BPF_JEQ, auditArch, uint8(len(filter)))}, filter, []unix.SockFilter{allow})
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

// serve answers until the last process under the filter is gone.
func serve(listener int, rules *Rules) {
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
		if errno := n.refusal(rules); errno != 0 {
			answer = response{id: n.id, errno: -int32(errno)}
		}
		for errno := unix.EINTR; errno == unix.EINTR; {
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
		}
	}
}

// refusal is the error that a call gets, or 0 if it may go on.
func (n *notification) refusal(rules *Rules) unix.Errno {
	if call, ok := metadataCalls[n.call]; ok && !n.mayChangeMetadata(call, rules) {
		return unix.EPERM
	}
	if call, ok := writeCalls[n.call]; ok && n.writesSealed(call, rules) {
		return unix.EACCES
	}
	return 0
}

// pathArgument gives the positions of a path among a call's arguments, and of
// the descriptor that it is relative to, or -1.
type pathArgument struct{ fd, path int }

// folder leads to what the caller's relative path starts from.
func (n *notification) folder(arg pathArgument) string {
	if arg.fd >= 0 && int32(n.args[arg.fd]) != unix.AT_FDCWD {
		return fmt.Sprint("/proc/", n.thread, "/fd/", int32(n.args[arg.fd]))
	}
	return fmt.Sprint("/proc/", n.thread, "/cwd")
}

// path leads this process to where an argument leads the caller.
func (n *notification) path(arg pathArgument) (string, error) {
	name, err := n.text(n.args[arg.path])
	if !strings.HasPrefix(name, "/") {
		return strings.TrimSuffix(n.folder(arg)+"/"+name, "/"), err
	}
	for _, own := range [][2]string{{"/proc/self/", "/"}, {"/proc/thread-self/", "/"}, {"/dev/fd/", "/fd/"}} {
		if rest, ok := strings.CutPrefix(name, own[0]); ok {
			return fmt.Sprint("/proc/", n.thread, own[1], rest), err
		}
	}
	return name, err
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

func pathOf(fd int) (string, error) { return os.Readlink(fmt.Sprint("/proc/self/fd/", fd)) }
