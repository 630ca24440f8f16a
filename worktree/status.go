package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"

	"golang.org/x/sys/unix"
)

// maxNewFile is the size of the largest new file that is committed.
const maxNewFile = 50 << 20

// status is how a tree's files differ from our index.
type status struct {
	head, branch string // where the tree's HEAD is; branch is "(detached)" if none

	modified, deleted  []string
	untracked, ignored []string // a folder ends in "/"
	submodules         []string // with edits or commits of their own
	closed             []string // folders that cannot be read
	litter             PathSet  // of the untracked
}

func (t *Tree) status(ctx context.Context) (*status, error) {
	list := t.confinedRead("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=none")
	entries, err := list.fields(ctx)
	if err != nil {
		return nil, err
	}
	s := new(status)
	for _, entry := range entries {
		kind, rest, _ := strings.Cut(entry, " ")
		switch kind {
		case "#":
			if head, ok := strings.CutPrefix(rest, "branch.oid "); ok && head != "(initial)" {
				s.head = head
			} else if branch, ok := strings.CutPrefix(rest, "branch.head "); ok {
				s.branch = branch
			}
		case "?":
			s.untracked = append(s.untracked, rest)
		case "!":
			s.ignored = append(s.ignored, rest)
		case "u": // XY sub m1 m2 m3 mW h1 h2 h3 path
			s.modified = append(s.modified, strings.SplitN(rest, " ", 10)[9])
		case "1": // XY sub mH mI mW hH hI path
			field := strings.SplitN(rest, " ", 8)
			switch change, name := field[0][1], field[7]; {
			case change == '.':
			case change == 'D':
				s.deleted = append(s.deleted, name)
			case field[4] == gitlinkMode && field[3] == gitlinkMode:
				s.submodules = append(s.submodules, name)
			case field[4] == gitlinkMode: // a file has become a repository
				s.deleted = append(s.deleted, name)
				s.untracked = append(s.untracked, name+"/")
			default:
				s.modified = append(s.modified, name)
			}
		}
	}
	if list.warned { // which is all that git does about a folder that it cannot open
		s.closed = t.closedFolders(NewPathSet(s.ignored))
	}
	if err := t.findCaseRenames(ctx, s); err != nil {
		return nil, err
	}
	s.litter, err = t.findLitter(ctx, s.untracked)
	return s, err
}

func (t *Tree) closedFolders(ignored PathSet) (closed []string) {
	_ = filepath.WalkDir(t.Dir, func(full string, entry fs.DirEntry, _ error) error {
		name := strings.TrimPrefix(full, t.Dir+"/")
		switch {
		case entry == nil || !entry.IsDir():
			return nil
		case ignored[name] || entry.Name() == ".git":
		case unix.Access(full, unix.R_OK|unix.X_OK) != nil:
			closed = append(closed, name+"/")
		default:
			return nil
		}
		return filepath.SkipDir
	})
	return closed
}

// Edits names the files that differ from what the tree was filled with.
func (t *Tree) Edits(ctx context.Context) ([]string, error) {
	found, err := t.status(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Concat(found.modified, found.deleted, found.untracked, found.ignored), nil
}

// edits is what to do about a status.
type edits struct {
	add, remove []string
	nested      []string // repositories whose files have yet to be listed
	leftOut     []Omission
	refusals    int // how many of those git itself rejected
}

func (e *edits) leave(path, why string) { e.leftOut = append(e.leftOut, Omission{path, why}) }

// Omission is something in a tree that is not in its commit.
type Omission struct{ Path, Why string }

// Describe words each omission for a person.
func Describe(omissions []Omission) []string {
	var words []string
	for _, o := range omissions {
		words = append(words, o.Path+" ("+o.Why+")")
	}
	return words
}

// sort decides which of the differences are work, and which of those can be committed.
func (t *Tree) sort(s *status, base *baseline) *edits {
	e := new(edits)
	ignored := NewPathSet(base.Ignored)
	e.remove = slices.DeleteFunc(slices.Clone(s.deleted), func(name string) bool { return t.bySetup(base, name) })
	for i, name := range slices.Concat(s.modified, s.untracked) {
		isNew := i >= len(s.modified)
		full := filepath.Join(t.Dir, name)
		info, err := os.Lstat(full)
		switch {
		case t.bySetup(base, name), isNew && s.litter.Covers(name):
		case os.IsNotExist(err):
			e.remove = append(e.remove, name)
		case err != nil:
			e.leave(name, "unreadable")
		case isNew && ignored.Covers(name):
			if info.ModTime().After(base.At) {
				e.leave(name, "ignored when the job began")
			}
		case strings.HasSuffix(name, "/"):
			e.nested = append(e.nested, name)
		case info.Mode()&fs.ModeSymlink != 0:
			e.add = append(e.add, name)
		case !info.Mode().IsRegular() || unix.Access(full, unix.R_OK) != nil:
			e.leave(name, "unreadable")
		case isNew && info.Size() > maxNewFile:
			e.leave(name, "over 50 MB")
		default:
			e.add = append(e.add, name)
		}
	}
	for _, name := range s.closed {
		if _, bySetup := base.Touched[name]; !bySetup {
			e.leave(name, "unreadable")
		}
	}
	for _, name := range s.submodules {
		if _, bySetup := base.Touched[name]; !bySetup {
			e.leave(name, "changes inside a submodule")
		}
	}
	for _, sub := range base.Submodules {
		// Git does not look into the folder of a submodule that was never filled.
		if files, _ := os.ReadDir(filepath.Join(t.Dir, sub.Path)); len(sub.Known) == 0 && len(files) > 0 && !fsutil.Exists(filepath.Join(t.Dir, sub.Path, ".git")) {
			e.leave(sub.Path, "changes inside a submodule")
		}
	}
	return e
}
