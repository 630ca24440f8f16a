package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// process is the id of one of our descendants.
type process int

func (p process) file(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

// list reads cmdline or environ, which are empty once the process has ended.
func (p process) list(name string) []string {
	text, _ := os.ReadFile(p.file(name))
	return strings.Split(string(text), "\x00")
}

// cpu is the time that all its threads have run, in milliseconds.
func (p process) cpu() float64 {
	var t unix.Timespec
	check(unix.ClockGettime(int32(^p<<3|2), &t)) // the clock that clock_getcpuclockid(3) names
	return float64(t.Nano()) / 1e6
}

// pss is its share of the memory in use, and peak the most that it has had resident, in MB.
func (p process) pss() float64  { return megabytes(p.file("smaps_rollup"), "Pss") }
func (p process) peak() float64 { return megabytes(p.file("status"), "VmHWM") }

// field is a value in a file of "name: value" lines, or "".
func field(path, name string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func megabytes(path, name string) float64 {
	kB, _ := strconv.ParseFloat(strings.TrimSuffix(field(path, name), " kB"), 64)
	return kB * 1024 / 1e6
}

// descendants holds detached processes too, since we adopt orphans.
func descendants() []process {
	children := map[process][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			stat, _ := os.ReadFile(process(pid).file("stat"))
			if after := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(after) > 1 {
				parent, _ := strconv.Atoi(string(after[1]))
				children[process(parent)] = append(children[process(parent)], process(pid))
			}
		}
	}
	found := children[process(os.Getpid())]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// endDescendants kills and reaps all that we started. No command may be running.
func endDescendants() {
	for {
		for _, p := range descendants() {
			_ = syscall.Kill(int(p), syscall.SIGKILL) // it may have just ended
		}
		pid, err := 1, error(nil)
		for pid > 0 {
			pid, err = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		}
		if err != nil { // there is no child left
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// processes are the contender's own living processes; agents are not among them.
func (s *subject) processes() []process {
	return slices.DeleteFunc(descendants(), func(p process) bool {
		return !slices.Contains(p.list("environ"), "HOME="+s.home) || p.list("cmdline")[0] == s.agent
	})
}

func (s *subject) supervisors() []process {
	return slices.DeleteFunc(s.processes(), func(p process) bool { return !slices.Contains(p.list("cmdline"), "supervise") })
}

func total(processes []process, of func(process) float64) (sum float64) {
	for _, p := range processes {
		sum += of(p)
	}
	return sum
}
