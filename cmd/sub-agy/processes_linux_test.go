package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// processFunctions are for scripts. `born PID` fails unless the process runs, and
// sets $name to its id and start time. `daemon COMMAND` starts one as far from its parent as sub-agy can follow, and sets $!.
const processFunctions = `born() { local s; { read -ra s </proc/$1/stat; } 2>/dev/null && [ "${s[2]}" != Z ] && name=$1-${s[21]}; }
daemon() { setsid "$@" & }
`

func procFile(pid int, name string) []byte {
	text, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name))
	return text
}

func allProcesses() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// argumentsOf ends each with a NUL, as environmentOf does.
func argumentsOf(pid int) string   { return string(procFile(pid, "cmdline")) }
func environmentOf(pid int) string { return string(procFile(pid, "environ")) }

// statOf returns the fields of a process's stat file from the state on.
func statOf(pid int) []string {
	text := procFile(pid, "stat")
	return append(strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:])), "X", "0")
}

func parentOf(pid int) int {
	parent, _ := strconv.Atoi(statOf(pid)[1])
	return parent
}

// ended is true only once the last thread is gone, and with it the process's locks.
func ended(pid int) bool {
	threads, _ := os.ReadDir(filepath.Join("/proc", strconv.Itoa(pid), "task"))
	return len(threads) <= 1 && strings.Contains("ZX", statOf(pid)[0])
}

// runsIn reports whether a process is alive, in a folder under dir.
func runsIn(pid int, dir string) bool {
	cwd, _ := os.Readlink(filepath.Join("/proc", strconv.Itoa(pid), "cwd"))
	return strings.HasPrefix(cwd, dir+"/")
}
