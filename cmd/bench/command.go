package main

import (
	"context"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// command is a process to run in a subject.
type command struct {
	argv  []string
	stdin string
	exits []int // the exit codes that are no fault; none means 0 alone
}

// outcome is how a command went.
type outcome struct {
	began, ended time.Time
	code         int
	stdout       capture
}

func (o *outcome) ms() float64     { return between(o.began, o.ended) }
func (o *outcome) text() string    { return strings.TrimSpace(string(o.stdout.head)) }
func (o *outcome) decode(into any) { check(json.Unmarshal(o.stdout.head, into)) }

// between is the time from one moment to another, in milliseconds.
func between(from, to time.Time) float64 { return to.Sub(from).Seconds() * 1000 }

// capture counts all output but keeps only its start, so that reading it costs little.
type capture struct {
	head []byte
	size int
}

func (c *capture) Write(p []byte) (int, error) {
	const kept = 4 << 20
	c.head = append(c.head, p[:min(len(p), kept-len(c.head))]...)
	c.size += len(p)
	return len(p), nil
}

// do runs a command to its end, in the subject's repository and environment.
func (s *subject) do(c command) *outcome {
	ctx, cancel := context.WithTimeout(s.ctx, timeLimit)
	defer cancel()
	var o outcome
	var stderr capture
	cmd := exec.CommandContext(ctx, c.argv[0], c.argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.repo, s.env, &o.stdout, &stderr, 5*time.Second
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	o.began = time.Now()
	err := cmd.Run()
	o.ended = time.Now()
	if c.exits == nil {
		c.exits = []int{0}
	}
	if o.code = cmd.ProcessState.ExitCode(); !slices.Contains(c.exits, o.code) {
		failf("%.300q exited %d, not %v (%v): %.1000s %.1000s", c.argv, o.code, c.exits, err, o.text(), stderr.head)
	}
	return &o
}

// exec runs a program that must succeed.
func (s *subject) exec(argv ...string) *outcome { return s.do(command{argv: argv}) }

// call runs the program that the subject is for.
func (s *subject) call(args ...string) *outcome {
	return s.exec(append([]string{s.program}, args...)...)
}

func (s *subject) runGit(args ...string) *outcome { return s.exec(append([]string{s.git}, args...)...) }
