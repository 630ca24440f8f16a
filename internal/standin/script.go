package standin

import (
	"bufio"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

//go:embed helpers.sh
var helpers string

// order is a call of one of the script's functions.
type order struct{ verb, first, second string }

// script is a running script. It sends orders on descriptor 3, and waits on 4
// for each to be carried out, so that events and edits keep their order.
type script struct {
	orders chan order
	ended  chan struct{}
	acks   *os.File
	pid    int
}

func startScript(text, dir string, env ...string) (*script, error) {
	orders, theirOrders, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirOrders.Close()
	theirAcks, acks, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirAcks.Close()

	cmd := exec.Command("bash", "-c", helpers+text, "standin")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	cmd.ExtraFiles = []*os.File{theirOrders, theirAcks}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as agy's commands are
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &script{orders: make(chan order), ended: make(chan struct{}), acks: acks, pid: cmd.Process.Pid}
	go s.listen(bufio.NewReader(orders))
	go func() {
		_ = cmd.Wait() // a failing command does not fail a turn
		close(s.ended)
	}()
	return s, nil
}

func (s *script) listen(r *bufio.Reader) {
	for {
		var o order
		for _, field := range []*string{&o.verb, &o.first, &o.second} {
			text, err := r.ReadString(0)
			if err != nil {
				return
			}
			*field = strings.TrimSuffix(text, "\x00")
		}
		s.orders <- o
	}
}

func (s *script) ack() { fmt.Fprintln(s.acks) }

// kill ends the script's process group, which leaves only its daemons.
func (s *script) kill() { _ = syscall.Kill(-s.pid, syscall.SIGKILL) }
