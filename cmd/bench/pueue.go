package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// startPueue starts a daemon that only this subject knows of. It ends with the scenario.
func (s *subject) startPueue(slots int) {
	state := filepath.Join(s.home, "pueue")
	socket := filepath.Join(state, "socket")
	check(os.Mkdir(state, 0o700))
	s.write("pueue.yml", fmt.Sprintf(
		"shared:\n  pueue_directory: %[1]q\n  runtime_directory: %[1]q\n  use_unix_socket: true\n  unix_socket_path: %[2]q\n", state, socket))
	s.env = append(s.env, "PUEUE_CONFIG_PATH="+filepath.Join(s.home, "pueue.yml"))

	daemon := exec.Command(filepath.Join(s.pueue, "pueued"))
	daemon.Dir, daemon.Env, daemon.Stderr = s.home, s.env, os.Stderr
	check(daemon.Start())
	s.until("pueue's socket", func() bool {
		_, err := os.Stat(socket)
		return err == nil
	})
	s.call("parallel", strconv.Itoa(slots))
}
