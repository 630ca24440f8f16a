// Package proc starts and ends process trees, confines them, and holds the
// file locks by which our processes know of each other.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	stopGrace     = 3 * time.Second        // from TERM to KILL
	leftoverGrace = 500 * time.Millisecond // the same, for what outlives a command
	drainLimit    = 2 * time.Second        // for a pipe held by a process that we could not end
	outputLimit   = 1 << 20
	pipeLimit     = 1 << 20 // the most that a pipe holds
)

// Command is a program to run. It gets a session of its own, so it has no
// terminal and inherits nothing but what is named here.
type Command struct {
	Path    string
	Args    []string
	Env     []string
	Dir     string
	Stdin   io.Reader // nil is /dev/null; a file is handed over, and Wait does not wait for its end
	Stdout  io.Writer
	Stderr  io.Writer // shares Stdout's pipe if it is the same writer
	Sandbox *Rules    // nil is unconfined
	// NoSweep skips the search for leftovers after a normal exit, for a
	// program that leaves none or is meant to.
	NoSweep bool
}

// Process is a started Command.
type Process struct {
	cmd     *exec.Cmd
	mark    mark
	noSweep bool
	pipes   []*os.File // our ends
	stderr  *os.File   // of those, if it has one of its own
	copies  sync.WaitGroup
}

// Start starts c, unless ctx has ended. The caller must Wait.
func Start(ctx context.Context, c Command) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	p := &Process{mark: nextMark(ctx), noSweep: c.NoSweep}
	var streams exec.Cmd
	theirs, err := p.connect(c, &streams)
	if err == nil {
		p.cmd, err = startMarked(func() *exec.Cmd {
			cmd := exec.Command(c.Path, c.Args...)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.Stdin, streams.Stdout, streams.Stderr
			cmd.Dir, cmd.SysProcAttr = c.Dir, &syscall.SysProcAttr{Setsid: true}
			cmd.Env = append([]string{}, c.Env...) // never nil, which would inherit ours
			return cmd
		}, p.mark, c.Sandbox)
	}
	for _, f := range theirs {
		f.Close()
	}
	if err != nil {
		p.drain()
		return nil, fmt.Errorf("start %s: %w", c.Path, err)
	}
	return p, nil
}

// connect makes the pipes itself, where exec would, so that Wait can end
// leftovers that hold them open before it waits for their end.
func (p *Process) connect(c Command, cmd *exec.Cmd) (theirs []*os.File, err error) {
	if file, ok := c.Stdin.(*os.File); ok {
		cmd.Stdin = file
	} else if c.Stdin != nil {
		r, w, err := os.Pipe()
		if err != nil {
			return theirs, err
		}
		cmd.Stdin, theirs, p.pipes = r, append(theirs, r), append(p.pipes, w)
		p.copies.Go(func() {
			_, _ = io.Copy(w, c.Stdin) // a program need not read its input
			w.Close()
		})
	}
	for _, stream := range []struct {
		to    io.Writer
		field *io.Writer
	}{{c.Stdout, &cmd.Stdout}, {c.Stderr, &cmd.Stderr}} {
		if stream.to == nil {
			continue
		}
		if stream.to == c.Stdout && cmd.Stdout != nil {
			cmd.Stderr = cmd.Stdout
			continue
		}
		r, w, err := os.Pipe()
		if err != nil {
			return theirs, err
		}
		*stream.field, theirs, p.pipes = w, append(theirs, w), append(p.pipes, r)
		if stream.field == &cmd.Stderr {
			p.stderr = r
		}
		p.copies.Go(func() {
			// A writer that fails ends the program by SIGPIPE.
			if _, err := io.Copy(stream.to, r); errors.Is(err, os.ErrDeadlineExceeded) {
				copyBuffered(stream.to, r)
			}
			r.Close()
		})
	}
	return theirs, nil
}

// copyBuffered copies what a pipe holds, without waiting for more. The time to
// drain it may have gone on a slow writer, which must not cost the last output.
func copyBuffered(to io.Writer, pipe *os.File) {
	conn, err := pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = conn.Control(func(fd uintptr) { // fails only if the pipe is closed
		buf := make([]byte, pipeLimit)
		if n, _ := syscall.Read(int(fd), buf); n > 0 {
			_, _ = to.Write(buf[:n]) // nothing follows
		}
	})
}

// awaitCopies waits for the end of the output however slow its reader is, as a pager may be.
func (p *Process) awaitCopies(ctx context.Context) error {
	copied := make(chan struct{})
	go func() {
		p.copies.Wait()
		close(copied)
	}()
	select {
	case <-copied:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Process) drain() {
	for _, f := range p.pipes {
		_ = f.SetDeadline(time.Now().Add(drainLimit)) // fails only if already closed
	}
	p.copies.Wait()
}

// Wait returns the exit code, 128+n after signal n, once the program and
// everything it started are gone and its output is read. If ctx ends first,
// they get TERM and then KILL, and the error is the context's cause.
func (p *Process) Wait(ctx context.Context) (int, error) {
	defer finished(p.mark)
	exited := make(chan struct{})
	go func() {
		_ = p.cmd.Wait() // ProcessState tells the outcome
		forget(p.cmd.Process.Pid)
		close(exited)
	}()
	group := -p.cmd.Process.Pid

	var err error
	select {
	case <-exited:
	case <-ctx.Done():
		err = context.Cause(ctx)
		noteDescendants(p.mark)
		_ = syscall.Kill(group, syscall.SIGTERM)
		select {
		case <-exited:
		case <-time.After(stopGrace):
			_ = syscall.Kill(group, syscall.SIGKILL)
			<-exited
		}
	}
	if err != nil || !p.noSweep {
		end(p.mark.is, leftoverGrace)
		_ = syscall.Kill(group, syscall.SIGKILL)
		endOrphans()
		p.drain()
	} else {
		if p.stderr != nil { // which a child that it leaves, such as a filter's daemon, may hold for ever
			_ = p.stderr.SetDeadline(time.Now().Add(leftoverGrace)) // fails only if already closed
		}
		if p.awaitCopies(ctx) != nil {
			p.drain()
		}
	}

	if p.cmd.ProcessState == nil {
		return -1, errors.Join(err, errors.New("the exit status was lost"))
	}
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), err
	}
	return p.cmd.ProcessState.ExitCode(), err
}

// Run is Start, then Wait.
func Run(ctx context.Context, c Command) (int, error) {
	p, err := Start(ctx, c)
	if err != nil {
		return -1, err
	}
	return p.Wait(ctx)
}

// Output runs c and returns what it printed, cut in the middle beyond 1 MB.
func Output(ctx context.Context, c Command) (stdout, stderr []byte, code int, err error) {
	out, errOut := NewEnds(outputLimit), NewEnds(outputLimit)
	c.Stdout, c.Stderr = out, errOut
	code, err = Run(ctx, c)
	return out.Bytes(), errOut.Bytes(), code, err
}
