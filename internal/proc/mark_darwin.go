package proc

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// On macOS a mark is an environment variable. The kernel withholds the
// environment of Apple's own programs, so each command is also recorded by its
// id and start time, and its descendants are found by session and ancestry.

// known holds the marked processes that this one has started or seen.
var known = struct {
	sync.Mutex
	byPid map[int]process
}{byPid: map[int]process{}}

// records is the folder that lists running commands, for when their supervisor has died.
func records() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return filepath.Join(cache, "sub-agy", "commands")
}

func startMarked(command func() *exec.Cmd, m mark, rules *Rules) (*exec.Cmd, error) {
	cmd := command()
	cmd.Env = append(cmd.Env, fmt.Sprintf("%s%d", markVariable, m))
	began := time.Now()
	if err := startConfined(cmd, rules); err != nil {
		return cmd, err
	}
	root := process{pid: cmd.Process.Pid, started: began, mark: m}
	if info, err := unix.SysctlKinfoProc("kern.proc.pid", root.pid); err == nil {
		root.started = time.Unix(info.Proc.P_starttime.Unix())
	}
	known.Lock()
	defer known.Unlock()
	known.byPid[root.pid] = root
	writeRecord(records(), root)
	return cmd, nil
}

// finished drops what is known of a command once nothing is left of it.
func finished(m mark) {
	known.Lock()
	defer known.Unlock()
	maps.DeleteFunc(known.byPid, func(_ int, p process) bool { return p.mark == m })
	removeRecord(records(), m)
}

// noteDescendants looks for them while they still have their parents.
func noteDescendants(m mark) { marked(m.is) }

// marked returns the living processes whose mark matches.
func marked(match func(mark) bool) []process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var all []process
	for i := range infos {
		const zombie = 5
		if pid := int(infos[i].Proc.P_pid); pid != os.Getpid() && infos[i].Proc.P_stat != zombie {
			session, _ := unix.Getsid(pid)
			all = append(all, process{pid, int(infos[i].Eproc.Ppid), session, time.Unix(infos[i].Proc.P_starttime.Unix()), markOf(pid)})
		}
	}
	known.Lock()
	defer known.Unlock()
	for _, p := range readRecords(records(), match) {
		if _, ok := known.byPid[p.pid]; !ok {
			known.byPid[p.pid] = p
		}
	}
	found := descendants(all, slices.Collect(maps.Values(known.byPid)), match)
	for _, p := range found {
		known.byPid[p.pid] = p
	}
	if len(found) == 0 {
		for _, p := range readRecords(records(), match) {
			removeRecord(records(), p.mark)
		}
	}
	return found
}

// macOS has no subreaper: launchd takes the orphans.
func forget(int)    {}
func adoptOrphans() {}
func endOrphans()   {}

// signalAndWait signals the living processes whose mark matches, waits up to
// limit for them to end, and reports whether there were any.
func signalAndWait(match func(mark) bool, sig syscall.Signal, limit time.Duration) bool {
	queue, err := unix.Kqueue()
	if err != nil {
		return false
	}
	defer unix.Close(queue)

	found := 0
	for _, p := range marked(match) {
		pid := p.pid
		watch := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_ONESHOT, Fflags: unix.NOTE_EXIT}
		if _, err := unix.Kevent(queue, []unix.Kevent_t{watch}, nil, nil); err == nil && unix.Kill(pid, sig) == nil {
			found++
		}
	}
	deadline := time.Now().Add(limit)
	for left := found; left > 0 && time.Now().Before(deadline); {
		wait := unix.NsecToTimespec(max(0, time.Until(deadline).Nanoseconds()))
		if n, err := unix.Kevent(queue, nil, make([]unix.Kevent_t, left), &wait); err == nil {
			left -= n
		}
	}
	return found > 0
}

func markOf(pid int) mark {
	args, _ := unix.SysctlRaw("kern.procargs2", pid)
	_, rest, _ := bytes.Cut(args, []byte("\x00"+markVariable))
	digits, _, _ := bytes.Cut(rest, []byte{0})
	n, _ := strconv.ParseUint(string(digits), 10, 64)
	return mark(n)
}

// endStranded has nothing to do, since no command starts stopped.
func endStranded(func(mark) bool) {}
