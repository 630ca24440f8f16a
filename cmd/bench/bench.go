package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"subagy/internal/fsutil"
)

// timeLimit is the longest that any one command or wait may take.
const timeLimit = 3 * time.Minute

// bench is one run of the benchmark.
type bench struct {
	options
	ctx    context.Context
	report report

	root   string // the temporary folder that holds everything
	module string // the top of our source
	agent  string
	git    string
	older  string // the program built from the baseline
}

// open builds the programs, and notes what they run on.
func (b *bench) open() {
	check(adoptOrphans())
	b.root = must(os.MkdirTemp("", "bench-"))
	b.root = must(filepath.EvalSymlinks(b.root))
	b.git = must(exec.LookPath("git"))
	b.module = filepath.Dir(b.tool("go", "env", "GOMOD"))
	if _, err := os.Stat(filepath.Join(b.module, "cmd", "bench")); err != nil {
		failf("run this from inside sub-agy's repository, which holds the agent and the hook")
	}
	for _, path := range []*string{&b.bin, &b.peer, &b.peerHook, &b.pueue, &b.replay} {
		if *path != "" {
			*path = must(filepath.EvalSymlinks(must(filepath.Abs(*path))))
		}
	}
	b.agent = b.build(b.module, "cmd/bench/agent", "agent")
	if b.bin == "" {
		b.bin = b.build(b.module, "cmd/sub-agy", "sub-agy")
	}
	if b.baseline != "" {
		b.older = b.build(b.export(b.baseline), "cmd/sub-agy", "baseline/sub-agy")
	}
	b.report.setting = b.describe()
}

func (b *bench) close() {
	if b.root != "" {
		_ = fsutil.RemoveAll(b.root) // it is a temporary folder
	}
}

func (b *bench) build(module, pkg, name string) string {
	program := filepath.Join(b.root, name)
	b.tool("go", "build", "-C", module, "-o", program, "./"+pkg)
	return program
}

// export returns a new folder that holds one of our commits.
func (b *bench) export(commit string) string {
	dir := filepath.Join(b.root, "source")
	check(os.Mkdir(dir, 0o700))
	b.tool(b.git, "-C", b.module, "archive", "--output", dir+".tar", "--end-of-options", commit)
	b.tool("tar", "-xf", dir+".tar", "-C", dir)
	return dir
}

// tool runs a program in the user's own environment, and returns its output.
func (b *bench) tool(program string, args ...string) string {
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return strings.TrimSpace(string(must(cmd.Output())))
}

// homes holds the subjects of the scenario being run.
func (b *bench) homes() string { return filepath.Join(b.root, "homes") }

// run runs a scenario, and leaves none of its processes or homes.
func (b *bench) run(s scenario) error {
	defer b.clear()
	return attempt(func() { s.run(b) })
}

func (b *bench) clear() {
	endDescendants()
	_ = fsutil.RemoveAll(b.homes()) // close tries again
}

// size picks between the real size of something and its size under --quick.
func (b *bench) size(full, quick int) int {
	if b.quick {
		return quick
	}
	return full
}

// fastRuns is how many samples to take of what lasts milliseconds.
func (b *bench) fastRuns() int { return 4 * b.runs }

func (b *bench) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
		check(context.Cause(b.ctx))
	}
}

// until waits for something that is not itself being timed.
func (b *bench) until(what string, done func() bool) {
	for began := time.Now(); !done(); b.sleep(20 * time.Millisecond) {
		if time.Since(began) > timeLimit {
			failf("gave up waiting for %s", what)
		}
	}
}
