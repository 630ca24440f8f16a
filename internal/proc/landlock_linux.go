package proc

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	readAccess = unix.LANDLOCK_ACCESS_FS_READ_FILE
	// fileAccess is what may be granted on a file rather than a folder.
	fileAccess  = readAccess | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	writeAccess = unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_REFER | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	neverGranted = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

func landlockVersion() (int, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, fmt.Errorf("this kernel offers no Landlock: %w", errno)
	}
	if version < 2 { // the first forbids every move between folders, which builds and git need
		return 0, fmt.Errorf("this kernel's Landlock is version %d; Linux 5.19 or later is needed", version)
	}
	return int(version), nil
}

type ruleset struct {
	fd      int
	handled uint64
}

var createRuleset = func(attr *unix.LandlockRulesetAttr) (int, unix.Errno) {
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(attr)), unsafe.Sizeof(*attr), 0)
	return int(fd), errno
}

func newRuleset(rules *Rules) (*ruleset, error) {
	version, err := landlockVersion()
	if err != nil {
		return nil, err
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: readAccess | writeAccess | neverGranted}
	if version < 3 {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version >= 6 {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, errno := createRuleset(&attr)
	if errno == unix.EINVAL && attr.Scoped != 0 { // some RHEL 9 kernels report version 6 without signal scoping
		attr.Scoped = 0
		fd, errno = createRuleset(&attr)
	}
	if errno != 0 {
		return nil, errno
	}
	set := &ruleset{fd, attr.Handled_access_fs}

	err = set.grant("/", readAccess, rules.Unreadable)
	for _, path := range rules.Readable {
		if err == nil && innermost(path, rules.Unreadable) >= 0 { // or else it has a rule already
			err = set.grant(path, readAccess, rules.Unreadable)
		}
	}
	closed := slices.Concat(rules.Protected, rules.Unreadable)
	for _, path := range rules.Writable {
		if err == nil {
			err = set.grant(path, readAccess|writeAccess, closed)
		}
	}
	if err != nil {
		unix.Close(set.fd)
		return nil, err
	}
	return set, nil
}

// grant allows access to all under path but the exceptions. Landlock can only
// allow, so a folder that holds an exception is granted entry by entry. A rule
// binds to an inode: an entry that is later added or replaced there is closed.
func (s *ruleset) grant(path string, access uint64, except []string) error {
	var inside []string
	for _, e := range except {
		if e == path {
			return nil
		}
		if Within(e, path) {
			inside = append(inside, e)
		}
	}
	if len(inside) == 0 {
		return s.allow(path, access)
	}
	entries, _ := os.ReadDir(path) // what we cannot list stays closed
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink != 0 {
			continue // its target has a rule of its own
		}
		if err := s.grant(filepath.Join(path, entry.Name()), access, inside); err != nil {
			return err
		}
	}
	return nil
}

func (s *ruleset) allow(path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= fileAccess
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access & s.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(s.fd), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 && errno != unix.EBADFD { // pipes and their like take no rules and need none
		return fmt.Errorf("allow %s: %w", path, errno)
	}
	return nil
}
