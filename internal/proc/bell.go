package proc

import (
	"io/fs"
	"os"
	"syscall"
)

// Bell is a FIFO through which one process wakes another. A ring carries no
// message: the listener looks in the store for what changed.
type Bell struct{ file *os.File }

// Listen makes the bell at path.
func Listen(path string) (*Bell, error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, &fs.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	f, err := os.OpenFile(path, os.O_RDWR, 0) // being a writer too, it never reads an end
	if err != nil {
		return nil, err
	}
	return &Bell{f}, nil
}

// Wait blocks until the bell rings, and is false once the bell is gone.
func (b *Bell) Wait() bool {
	_, err := b.file.Read(make([]byte, 1))
	return err == nil
}

// Close removes the bell.
func (b *Bell) Close() {
	os.Remove(b.file.Name())
	b.file.Close()
}

// Ring rings the bell at path, if anyone is listening.
func Ring(path string) {
	if f, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_, _ = f.Write([]byte{0}) // a full pipe has rung already
		f.Close()
	}
}
