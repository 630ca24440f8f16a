package proc

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// auditArch is 0 on a processor whose calls are not all listed here.
var auditArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64}[runtime.GOARCH]

// metadataCall describes the arguments of a call that changes a file without writing it.
type metadataCall struct {
	fd, path bool // which of these its arguments start with, in this order
	link     bool // it never follows a final symlink
	flags    int  // the position of its AT_ flags, or 0
	mode     int  // the position of the new mode, or 0
	times    bool // it sets times alone
}

var metadataCalls = map[int32]metadataCall{
	unix.SYS_FCHMOD:        {fd: true, mode: 1},
	unix.SYS_FCHMODAT:      {fd: true, path: true, mode: 2},
	unix.SYS_FCHMODAT2:     {fd: true, path: true, mode: 2, flags: 3},
	unix.SYS_FCHOWN:        {fd: true},
	unix.SYS_FCHOWNAT:      {fd: true, path: true, flags: 4},
	unix.SYS_UTIMENSAT:     {fd: true, path: true, flags: 3, times: true},
	unix.SYS_SETXATTR:      {path: true}, // an access control list is an attribute
	unix.SYS_LSETXATTR:     {path: true, link: true},
	unix.SYS_FSETXATTR:     {fd: true},
	unix.SYS_SETXATTRAT:    {fd: true, path: true, flags: 2},
	unix.SYS_REMOVEXATTR:   {path: true},
	unix.SYS_LREMOVEXATTR:  {path: true, link: true},
	unix.SYS_FREMOVEXATTR:  {fd: true},
	unix.SYS_REMOVEXATTRAT: {fd: true, path: true, flags: 2},
	unix.SYS_TRUNCATE:      {path: true}, // which Landlock governs only from Linux 6.2
}

// writeCall describes the arguments of a call that writes a file or a folder's entry.
type writeCall struct {
	paths   []pathArgument
	flags   int  // the position of open's flags, or 0
	how     int  // the position of a pointer to those, or 0
	follows bool // it follows a final symlink
	folder  bool // it makes one
}

var writeCalls = map[int32]writeCall{
	unix.SYS_OPENAT:    {paths: []pathArgument{{0, 1}}, flags: 2, follows: true},
	unix.SYS_OPENAT2:   {paths: []pathArgument{{0, 1}}, how: 2, follows: true},
	unix.SYS_MKDIRAT:   {paths: []pathArgument{{0, 1}}, folder: true},
	unix.SYS_UNLINKAT:  {paths: []pathArgument{{0, 1}}},
	unix.SYS_SYMLINKAT: {paths: []pathArgument{{1, 2}}},
	unix.SYS_LINKAT:    twoPaths,
	unix.SYS_RENAMEAT2: twoPaths,
}

var twoPaths = writeCall{paths: []pathArgument{{0, 1}, {2, 3}}}
