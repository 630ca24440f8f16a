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
	ours contender = iota
	peer
	pueue
	bareGit
	contenders
)

// seat is one contender in a throw-away home, with a repository of its own.
type seat struct {
	*bench
	who     contender
	program string
	home    string
	repo    string
	env     []string
	orders  int
}

// seats gives a seat to each of the wanted contenders that is taking part.
func (b *bench) seats(files, slots int, wanted ...contender) (seats []*seat) {
	for _, who := range wanted {
		if (who != peer || b.peer != "") && (who != pueue || b.pueue != "") {
			seats = append(seats, b.seat(who, files, slots))
		}
	}
	return seats
}

// seat readies a contender to run so many jobs at once, on a repository of so many files.
func (b *bench) seat(who contender, files, slots int) *seat {
	s := b.emptySeat(who)
	s.write(".gitconfig", "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n[maintenance]\nauto = false\n")
	check(os.Mkdir(order.Stamps(s.home), 0o700))
	switch who {
	case ours, peer:
		s.write(".config/sub-agy/config.toml", fmt.Sprintf("agy_bin = %q\nmax_concurrent = %d\nsandbox = \"on\"\nsandbox_writable = [%q]\n",
			b.agent, slots, order.Stamps(s.home)))
		check(os.Symlink(s.program, filepath.Join(s.home, "bin", "sub-agy")))
	case pueue:
		s.startPueue(slots)
	}
	s.makeRepo(files)
	s.flush()
	return s
}

func (b *bench) emptySeat(who contender) *seat {
	check(os.MkdirAll(b.homes(), 0o700))
	s := &seat{bench: b, who: who, home: must(os.MkdirTemp(b.homes(), ""))}
	s.program = [contenders]string{ours: b.bin, peer: b.peer, pueue: filepath.Join(b.pueue, "pueue"), bareGit: b.git}[who]
	s.repo = filepath.Join(s.home, "project")
	path := []string{filepath.Join(s.home, "bin"), filepath.Dir(s.program), filepath.Dir(b.git), "/usr/bin", "/bin"}
	s.env = []string{"HOME=" + s.home, "PATH=" + strings.Join(path, ":")}
	check(os.Mkdir(s.repo, 0o700))
	check(os.Mkdir(path[0], 0o700))
	return s
}

// write makes a file, named from the seat's home.
func (s *seat) write(name, text string) {
	path := filepath.Join(s.home, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

// flush puts on the disk what setting up wrote, so that no timed fsync pays for it.
func (s *seat) flush() {
	if !s.quick {
		syscall.Sync() //nolint:errcheck,nolintlint // it returns an error on macOS alone
	}
}
