package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// small and large count a repository's files.
const small = 100

func (b *bench) large() int { return b.size(11_000, 300) }

func sourcePath(i int) string { return fmt.Sprintf("src/area%d/part%d/file%d.txt", i/400, i/16, i) }

// makeRepo makes the same repository every time, as a clone is after some use:
// its objects packed, and its index newer than its files.
func (s *seat) makeRepo(files int) {
	var stream strings.Builder
	add := func(path, text string) { fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", path, len(text), text) }
	stream.WriteString("commit refs/heads/main\ncommitter Bench <bench@example.invalid> 1600000000 +0000\ndata 5\nStart\n")
	add(".gitignore", "node_modules/\n")
	random := rand.New(rand.NewPCG(1, 1))
	for i := range files {
		var text strings.Builder
		for line := range 10 + random.IntN(140) { // 3 kB on average
			fmt.Fprintf(&text, "\tvalue%d := compute(input, %d)\n", line, random.Uint32())
		}
		add(sourcePath(i), text.String())
	}
	s.runGit("init", "--quiet", "--initial-branch=main")
	s.do(command{argv: []string{s.git, "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--depth=0"}, stdin: stream.String()})
	s.runGit("-c", "checkout.workers=0", "reset", "--quiet", "--hard")

	earlier := time.Now().Add(-time.Hour)
	for i := range files {
		check(os.Chtimes(filepath.Join(s.repo, sourcePath(i)), earlier, earlier))
	}
	s.runGit("update-index", "--refresh")
}

// advance moves main on by one edited file, and returns how long git took to save it.
func (s *seat) advance() float64 {
	s.write("project/"+sourcePath(0), s.order().Name+"\n")
	return s.runGit("add", "-A").ms() + s.runGit("commit", "--quiet", "-m", "Move on").ms()
}

// gitWorktree is how long git alone takes to add a worktree.
func (s *seat) gitWorktree(flags ...string) float64 {
	tree := filepath.Join(s.home, s.order().Name)
	return s.runGit(append([]string{"-c", "checkout.workers=0", "worktree", "add", "--quiet", tree}, flags...)...).ms()
}
