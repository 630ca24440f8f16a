package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"subagy/cmd/bench/order"
)

// A contender is a column of the headline table.
type contender int

const (
	ours     contender = iota
	baseline           // an earlier commit of ours
	peer
	pueue
	bareGit
	contenders
)

// subject is one contender in a throw-away home, with a repository of its own.
type subject struct {
	*bench
	who     contender
	program string
	home    string
	repo    string
	env     []string
	orders  int
	latest  task
}

// programOf is "" for a contender that is not taking part.
func (b *bench) programOf(who contender) string {
	if who == pueue && b.pueue != "" {
		return filepath.Join(b.pueue, "pueue")
	}
	return [contenders]string{ours: b.bin, baseline: b.older, peer: b.peer, bareGit: b.git}[who]
}

// subjects gives a subject to each of the wanted contenders that is taking part.
func (b *bench) subjects(files, slots int, wanted ...contender) (subjects []*subject) {
	for _, who := range wanted {
		if b.programOf(who) != "" {
			subjects = append(subjects, b.subject(who, files, slots))
		}
	}
	return subjects
}

// subject readies a contender to run so many jobs at once, on a repository of so many files.
// With 0 files the caller makes the repository.
func (b *bench) subject(who contender, files, slots int) *subject {
	s := b.emptySubject(who)
	s.write(".gitconfig", "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n[maintenance]\nauto = false\n")
	check(os.Mkdir(order.Stamps(s.home), 0o700))
	switch who {
	case ours, baseline, peer:
		s.configure(slots, "on")
		check(os.Symlink(s.program, filepath.Join(s.home, "bin", "sub-agy")))
	case pueue:
		s.startPueue(slots)
	}
	if files > 0 {
		s.makeRepo(files)
	}
	s.flush()
	return s
}

func (s *subject) configure(slots int, sandbox string) {
	s.write(".config/sub-agy/config.toml", fmt.Sprintf("agy_bin = %q\nmax_concurrent = %d\nsandbox = %q\nsandbox_writable = [%q]\n",
		s.agent, slots, sandbox, order.Stamps(s.home)))
}

func (b *bench) emptySubject(who contender) *subject {
	check(os.MkdirAll(b.homes(), 0o700))
	s := &subject{bench: b, who: who, home: must(os.MkdirTemp(b.homes(), ""))}
	s.program = b.programOf(who)
	s.repo = filepath.Join(s.home, "project")
	path := s.path()
	s.env = []string{"HOME=" + s.home, "PATH=" + strings.Join(path, ":")}
	check(os.Mkdir(s.repo, 0o700))
	check(os.Mkdir(path[0], 0o700))
	return s
}

func (s *subject) path() []string {
	return []string{filepath.Join(s.home, "bin"), filepath.Dir(s.program), filepath.Dir(s.git), "/usr/bin", "/bin"}
}

// write makes a file, named from the subject's home.
func (s *subject) write(name, text string) {
	path := filepath.Join(s.home, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

// flush puts on the disk what setting up wrote, so that no timed fsync pays for it.
func (s *subject) flush() {
	if !s.quick {
		syscall.Sync() //nolint:errcheck,nolintlint // it returns an error on macOS alone
	}
}
