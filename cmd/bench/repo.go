package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"subagy/cmd/bench/order"
)

// small and large count a repository's files.
const small = 100

func (b *bench) large() int { return b.size(11_000, 300) }

func sourcePath(i int) string { return fmt.Sprintf("src/area%d/part%d/file%d.txt", i/400, i/16, i) }

// makeRepo makes the same repository every time, as a clone is after some use:
// its objects packed, and its index newer than its files.
func (s *subject) makeRepo(files int) {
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

// writeFiles puts files, given by name, in the repository's folder.
func (s *subject) writeFiles(files map[string]string) {
	for name, text := range files {
		s.write(filepath.Join(filepath.Base(s.repo), name), text)
	}
}

// commit writes files, and commits all that the folder holds. It makes the repository if need be.
func (s *subject) commit(files map[string]string) {
	s.writeFiles(files)
	s.runGit("init", "--quiet", "--initial-branch=main")
	s.runGit("add", "-A")
	s.runGit("commit", "--quiet", "-m", "Start")
}

// installModules puts so many files in the checkout's node_modules.
func (s *subject) installModules(files int) {
	for i := range files {
		s.write(fmt.Sprintf("project/node_modules/package%d/lib/file%d.js", i/20, i), strings.Repeat("exports.a = 1;\n", 100))
	}
	s.flush()
}

// needsWork is a check that fails until the order is carried out, and so proves it.
func needsWork(o order.Order) string { return "test -f work/" + o.Folder + "/0/0.txt" }

// needsModules is needsWork for a tree that must also have node_modules.
func needsModules(o order.Order) string {
	return needsWork(o) + " -a -f node_modules/package0/lib/file0.js"
}

// advance moves main on by one edited file, and returns how long git took to save it.
func (s *subject) advance() float64 {
	s.write("project/"+sourcePath(0), s.order().Name+"\n")
	return s.runGit("add", "-A").ms() + s.runGit("commit", "--quiet", "-m", "Move on").ms()
}

// gitWorktree is how long git alone takes to add a worktree.
func (s *subject) gitWorktree(flags ...string) float64 {
	tree := filepath.Join(s.home, s.order().Name)
	return s.runGit(append([]string{"-c", "checkout.workers=0", "worktree", "add", "--quiet", tree}, flags...)...).ms()
}
