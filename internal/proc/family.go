package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// This file finds a command's descendants where a mark cannot always be read,
// as on macOS. It is built on every system so that it can be tested on any.

// process is an entry of the process table. Its mark is 0 if it shows none.
type process struct {
	pid, parent, session int
	started              time.Time
	mark                 mark
}

// sessionWindow bounds how long after a dead leader's start the oldest process in
// its session may have started. Later, the id may have gone to a stranger.
const sessionWindow = time.Hour

// descendants returns those of all that show a matching mark, were seen with one
// earlier, or are in the session of such a process or descend from one.
func descendants(all, earlier []process, match func(mark) bool) []process {
	marks, living := map[int]mark{}, map[int]process{}
	oldest := map[int]time.Time{} // in each session
	for _, p := range all {
		if living[p.pid] = p; p.mark != 0 && match(p.mark) {
			marks[p.pid] = p.mark
		}
		if first, ok := oldest[p.session]; !ok || p.started.Before(first) {
			oldest[p.session] = p.started
		}
	}
	for _, p := range earlier {
		now, lives := living[p.pid]
		since := oldest[p.pid].Sub(p.started)
		if match(p.mark) && (lives && now.started.Equal(p.started) || !lives && since >= 0 && since < sessionWindow) {
			marks[p.pid] = p.mark
		}
	}
	var found []process
	for grown := true; grown; {
		grown, found = false, nil
		for _, p := range all {
			if marks[p.pid] == 0 {
				marks[p.pid] = max(marks[p.parent], marks[p.session])
				grown = grown || marks[p.pid] != 0
			}
			if p.mark = marks[p.pid]; p.mark != 0 {
				found = append(found, p)
			}
		}
	}
	return found
}

func recordFile(dir string, m mark) string {
	return filepath.Join(dir, strconv.FormatUint(uint64(m), 10))
}

// writeRecord notes a running command. If it cannot, only the variable finds its descendants after a crash.
func writeRecord(dir string, p process) {
	if os.MkdirAll(dir, 0o700) == nil {
		_ = os.WriteFile(recordFile(dir, p.mark), fmt.Appendln(nil, p.pid, p.started.UnixNano()), 0o600)
	}
}

func removeRecord(dir string, m mark) { os.Remove(recordFile(dir, m)) }

func readRecords(dir string, match func(mark) bool) (commands []process) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		n, err := strconv.ParseUint(entry.Name(), 10, 64)
		if err != nil || !match(mark(n)) {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		var pid int
		var started int64
		if _, err := fmt.Sscan(string(text), &pid, &started); err == nil && pid > 1 {
			commands = append(commands, process{pid: pid, started: time.Unix(0, started), mark: mark(n)})
		}
	}
	return commands
}
