package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// processFunctions are for scripts. `born PID` fails unless the process runs, and
// sets $name to its id and start time. `daemon COMMAND` starts one as far from its parent as sub-agy can follow, and sets $!.
const processFunctions = `born() { local s; s=$(/bin/ps -o stat=,lstart= -p "$1") && [ "${s::1}" != Z ] && name=$1-${s//[!0-9]/}; }
daemon() { set -m; "$@" & set +m; }
`

func allProcesses() (pids []int) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for i := range infos {
		pids = append(pids, int(infos[i].Proc.P_pid))
	}
	return pids
}

// startedWith splits what the kernel keeps: a count, the program's path, padding, the arguments, and the environment.
func startedWith(pid int) (arguments, environment string) {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	if len(raw) < 4 {
		return "", ""
	}
	_, rest, _ := bytes.Cut(raw[4:], []byte{0})
	words := strings.SplitAfter(string(bytes.TrimLeft(rest, "\x00")), "\x00")
	count := min(int(binary.NativeEndian.Uint32(raw)), len(words))
	return strings.Join(words[:count], ""), strings.Join(words[count:], "")
}

// argumentsOf ends each with a NUL, as environmentOf does.
func argumentsOf(pid int) string {
	arguments, _ := startedWith(pid)
	return arguments
}

func environmentOf(pid int) string {
	_, environment := startedWith(pid)
	return environment
}

func parentOf(pid int) int {
	if info, err := unix.SysctlKinfoProc("kern.proc.pid", pid); err == nil {
		return int(info.Eproc.Ppid)
	}
	return 0
}

func ended(pid int) bool {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err != nil || info.Proc.P_stat == zombie
}

// runsIn reports whether a process is alive, in a folder under dir.
func runsIn(pid int, dir string) bool {
	if ended(pid) {
		return false
	}
	out, _ := exec.Command("/usr/sbin/lsof", "-a", "-p", strconv.Itoa(pid), "-d", "cwd", "-Fn").Output()
	return strings.Contains(string(out), "\nn"+dir+"/")
}
