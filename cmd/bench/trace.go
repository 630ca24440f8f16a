package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"subagy/cmd/bench/order"
)

var traced = []scenario{{"calls", countCalls}}

// A call is a program's start or an fsync, as strace saw it.
type call struct {
	at      time.Time
	program string // "" for an fsync
}

var traceLine = regexp.MustCompile(`(?m)^\d+ +(\d+)\.(\d{6}) (?:execve\("([^"]+)"|f(?:data)?sync\()`)

// countCalls counts on a small repository whose store is already made.
func countCalls(b *bench) {
	s := b.subject(ours, small, 3)
	strace, err := exec.LookPath("strace")
	if err == nil {
		err = attempt(func() { s.trace(strace, command{argv: []string{s.program, "--version"}}) })
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench: counting no calls, for want of a working strace:", err)
		return
	}
	own := func(args ...string) []call {
		return s.trace(strace, command{argv: append([]string{s.program}, args...)})
	}
	first := s.complete(s.order())

	o := s.lasting(time.Duration(b.size(2000, 100)) * time.Millisecond)
	s.countJob("`run`", o, own("run", "--text", o.Prompt()))
	for _, name := range []string{"A first `run --check`", "A later `run --check`"} {
		o = s.lasting(o.Length)
		s.countJob(name, o, own("run", "--text", o.Prompt(), "--check", needsWork(o)))
	}
	o = s.question()
	s.countJob("`ask`", o, own("ask", o.Prompt()))

	s.advance()
	b.report.count("Stop hook, blocking", s.trace(strace, s.hook()))
	b.report.count("Stop hook, letting through", s.trace(strace, s.hook()))
	b.report.count("`review --job ID`", own("review", "--job", first.id))
	for _, line := range []string{"pending", "status ID", "list", "watch ID", "forecast", "result ID", "diff ID", "sync ID", "cleanup ID"} {
		b.report.count("`"+line+"`", own(strings.Fields(strings.ReplaceAll(line, "ID", first.id))...))
	}
}

// countJob splits a job's calls by who was waiting for them.
func (s *subject) countJob(name string, o order.Order, calls []call) {
	for _, stage := range []struct {
		name string
		ends time.Time
	}{
		{"until the agent's start", s.when(o, order.Started)},
		{"while the agent works", s.when(o, order.Exited)},
		{"after the agent's exit", time.Now()},
	} {
		n, _ := slices.BinarySearchFunc(calls, stage.ends, func(c call, t time.Time) int { return c.at.Compare(t) })
		s.report.count(name+", "+stage.name, calls[:n])
		calls = calls[n:]
	}
}

// trace runs a command until it and all that it started have ended, and returns their calls in order.
func (s *subject) trace(strace string, c command) (calls []call) {
	log := filepath.Join(s.home, "trace")
	c.argv = append([]string{strace, "-f", "-ttt", "--successful-only", "-e", "trace=execve,fsync,fdatasync", "-o", log}, c.argv...)
	s.do(c)
	for _, match := range traceLine.FindAllStringSubmatch(string(must(os.ReadFile(log))), -1) {
		calls = append(calls, call{time.UnixMicro(must(strconv.ParseInt(match[1]+match[2], 10, 64))), match[3]})
	}
	if len(calls) == 0 {
		failf("strace saw nothing start")
	}
	slices.SortStableFunc(calls, func(a, b call) int { return a.at.Compare(b.at) })
	return calls
}
