package proc

import (
	"io/fs"
	"os"
	"syscall"
)

// Wakeup is a FIFO through which one process wakes another. It carries no message.
type Wakeup struct{ file *os.File }

// Listen makes the FIFO at path.
func Listen(path string) (*Wakeup, error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, &fs.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	f, err := os.OpenFile(path, os.O_RDWR, 0) // being a writer too, it never reads an end
	if err != nil {
		return nil, err
	}
	return &Wakeup{f}, nil
}

// Wait blocks until someone calls Wake, and is false after Close.
func (b *Wakeup) Wait() bool {
	_, err := b.file.Read(make([]byte, 1))
	return err == nil
}

// Close removes the FIFO.
func (b *Wakeup) Close() {
	os.Remove(b.file.Name())
	b.file.Close()
}

// Wake wakes whoever listens at path, and reports whether anyone does.
func Wake(path string) bool {
	f, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		_, _ = f.Write([]byte{0}) // a full pipe will wake it too
		f.Close()
	}
	return err == nil
}
