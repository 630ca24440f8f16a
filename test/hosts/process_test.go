//go:build hosts

package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// process is a program started in the project. It writes to files, so that
// children which outlive it hold nobody up.
type process struct {
	*box
	cmd  *exec.Cmd
	logs string
	done chan struct{}
}

func (b *box) start(args ...string) *process {
	b.t.Helper()
	logs, err := os.MkdirTemp(b.dir, "log")
	must(b.t, err)
	stdout, err := os.Create(logs + "/out")
	must(b.t, err)
	defer stdout.Close()
	stderr, err := os.Create(logs + "/err")
	must(b.t, err)
	defer stderr.Close()

	p := &process{b, exec.Command("env", args...), filepath.Base(logs), make(chan struct{})} // env looks in the box's PATH
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = b.project, b.env, stdout, stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	must(b.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // ProcessState tells
		close(p.done)
	}()
	b.t.Cleanup(func() {
		select {
		case <-p.done:
		default:
			_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // it may just have ended
			<-p.done
			if b.t.Failed() {
				b.t.Logf("%q had printed:\n%s", args, p.output())
			}
		}
	})
	return p
}

func (p *process) output() string { return p.read(p.logs+"/out") + p.read(p.logs+"/err") }

// wait returns stdout, once the program has succeeded without calling the model again.
func (p *process) wait() string {
	p.t.Helper()
	return p.succeed(p.requests)
}

func (p *process) succeed(unwanted <-chan *request) string {
	p.t.Helper()
	select {
	case <-p.done:
	case req := <-unwanted:
		p.t.Fatalf("%q called the model again:\n%s", p.cmd.Args[1:], req.news)
	case <-time.After(patience):
		p.t.Fatalf("%q did not end", p.cmd.Args[1:])
	}
	if !p.cmd.ProcessState.Success() {
		p.t.Fatalf("%q: %v\n%s", p.cmd.Args[1:], p.cmd.ProcessState, p.output())
	}
	return p.read(p.logs + "/out")
}

// run returns the stdout of a program that must succeed.
func (b *box) run(args ...string) string {
	b.t.Helper()
	return b.start(args...).succeed(nil)
}
