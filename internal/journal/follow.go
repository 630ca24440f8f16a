package journal

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/fsnotify/fsnotify"
)

// Start moves to where in a log to begin.
type Start func(*os.File) error

// Offset starts at a byte.
func Offset(offset int64) Start {
	return func(f *os.File) error {
		_, err := f.Seek(offset, io.SeekStart)
		return err
	}
}

// LastLines starts n lines before the end, or at the beginning if n is negative.
func LastLines(n int) Start {
	if n < 0 {
		return Offset(0)
	}
	return func(f *os.File) error { return seekLines(f, n) }
}

// Follow copies a log to w. It goes on as the log grows, until ended is closed;
// a nil ended does not wait.
func Follow(ctx context.Context, path string, start Start, ended <-chan struct{}, w io.Writer) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := start(f); err != nil {
		return err
	}
	drain := func() error {
		_, err := io.Copy(w, f)
		return err
	}
	if ended == nil {
		return drain()
	}

	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer watcher.Close()
		err = watcher.Add(path)
	}
	if err != nil {
		return fmt.Errorf("follow %s: %w", path, err)
	}
	for {
		if err := drain(); err != nil {
			return err
		}
		select {
		case <-watcher.Events:
		case <-watcher.Errors: // events were lost, which the next read makes up for
		case <-ended:
			return drain()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// seekLines moves to the start of the nth line from the end, reading backwards.
func seekLines(f *os.File, n int) error {
	end, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	buf := make([]byte, 64<<10)
	for end > 0 {
		start := max(0, end-int64(len(buf)))
		if _, err := f.ReadAt(buf[:end-start], start); err != nil {
			return err
		}
		for ; end > start; end-- {
			if buf[end-start-1] != '\n' {
				continue
			}
			if n--; n < 0 {
				return Offset(end)(f)
			}
		}
	}
	return Offset(0)(f)
}
