package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// patience is the longest that any one command or wait may take.
const patience = 3 * time.Minute

// bench is one run of the benchmark.
type bench struct {
	options
	ctx    context.Context
	report report

	root   string // the temporary folder that holds everything
	module string // the top of our source
	agent  string
	git    string
}

// open builds the programs, and notes what they run on.
func (b *bench) open() {
	check(adoptOrphans())
	b.root = must(os.MkdirTemp("", "bench-"))
	b.root = must(filepath.EvalSymlinks(b.root))
	b.git = must(exec.LookPath("git"))
	b.module = filepath.Dir(b.goTool("env", "GOMOD"))
	if _, err := os.Stat(filepath.Join(b.module, "cmd", "bench")); err != nil {
		failf("run this from inside sub-agy's repository, which holds the agent and the hook")
	}
	for _, path := range []*string{&b.bin, &b.peer, &b.peerHook, &b.pueue} {
		if *path != "" {
			*path = must(filepath.EvalSymlinks(must(filepath.Abs(*path))))
		}
	}
	b.agent = b.build("cmd/bench/agent")
	if b.bin == "" {
		b.bin = b.build("cmd/sub-agy")
	}
	b.report.setting = b.describe()
}

func (b *bench) close() {
	if b.root != "" {
		os.RemoveAll(b.root)
	}
}

func (b *bench) build(pkg string) string {
	program := filepath.Join(b.root, filepath.Base(pkg))
	b.goTool("build", "-C", b.module, "-o", program, "./"+pkg)
	return program
}

func (b *bench) goTool(args ...string) string {
	cmd := exec.CommandContext(b.ctx, "go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return strings.TrimSpace(string(must(cmd.Output())))
}

// homes holds the seats of the scenario being played.
func (b *bench) homes() string { return filepath.Join(b.root, "homes") }

// play runs a scenario, and leaves none of its processes or homes.
func (b *bench) play(s scenario) error {
	defer b.clear()
	return attempt(func() { s.play(b) })
}

func (b *bench) clear() {
	endDescendants()
	os.RemoveAll(b.homes())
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
		if time.Since(began) > patience {
			failf("gave up waiting for %s", what)
		}
	}
}
