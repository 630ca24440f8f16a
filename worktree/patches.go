package worktree

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
)

// FilePatch is one file's part of a diff.
type FilePatch struct {
	Path    string
	Text    string // "" if it is over the limit
	Binary  bool
	Symlink bool
	NewID   string // of its content afterwards; "" if it is gone or is no file
}

// FilePatches calls each with every file that differs between two commits or
// trees, holding at most limit bytes of one at a time.
func (r Repo) FilePatches(ctx context.Context, from, to string, limit int, each func(FilePatch)) error {
	fields, err := r.diff("-z", "--raw", "--find-renames", "--no-abbrev", from, to).fields(ctx)
	if err != nil || len(fields) == 0 {
		return err
	}
	var files []FilePatch
	for i := 0; i+1 < len(fields); i += 2 {
		part := strings.Fields(fields[i][1:])
		if part[4][0] == 'R' {
			i++ // past the old name
		}
		file := FilePatch{Path: fields[i+1], Symlink: part[1] == "120000"}
		if (Entry{Mode: part[1]}).Regular() {
			file.NewID = part[3]
		}
		files = append(files, file)
	}

	return r.diff("--patch", "--find-renames", from, to).scan(ctx, func(out *bufio.Reader) error {
		var text []byte
		header, at, lineStart := "", -1, true
		flush := func() {
			if at >= 0 && at < len(files) {
				if len(text) <= limit {
					files[at].Text = string(text)
				}
				each(files[at])
				files[at].Text = ""
			}
			text = text[:0]
			at++
		}
		for {
			piece, err := out.ReadSlice('\n')
			// A file that changes type has two sections under the same header.
			if lineStart && bytes.HasPrefix(piece, []byte("diff --git ")) && string(piece) != header {
				flush()
				header = string(piece)
			}
			if lineStart && bytes.HasPrefix(piece, []byte("Binary files ")) && at < len(files) {
				files[at].Binary = true
			}
			if len(text) <= limit {
				text = append(text, piece...)
			}
			if lineStart = err == nil; err == io.EOF {
				flush()
				return nil
			}
		}
	})
}

// LineCounts returns the number of lines in each blob.
func (r Repo) LineCounts(ctx context.Context, ids []string) (counts []int, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	err = r.git("cat-file", "--batch=%(objectsize)").input(strings.Join(ids, "\n")+"\n").scan(ctx, func(out *bufio.Reader) error {
		for range ids {
			var size int64
			if _, err := fmt.Fscanln(out, &size); err != nil {
				return err
			}
			counts = append(counts, CountLines(io.LimitReader(out, size)))
			if _, err := out.Discard(1); err != nil {
				return err
			}
		}
		return nil
	})
	return counts, err
}

// CountLines counts the lines in r, an unfinished last one included.
func CountLines(r io.Reader) int {
	lines, last := 0, byte('\n')
	for buf := make([]byte, 16<<10); ; {
		n, err := r.Read(buf)
		if n > 0 {
			lines, last = lines+bytes.Count(buf[:n], []byte{'\n'}), buf[n-1]
		}
		if err != nil && last != '\n' {
			return lines + 1
		} else if err != nil {
			return lines
		}
	}
}

// scan lets read go through the output as it comes.
func (c *call) scan(ctx context.Context, read func(*bufio.Reader) error) error {
	r, w := io.Pipe()
	ran := make(chan error, 1)
	go func() {
		ran <- c.stream(ctx, w)
		w.Close()
	}()
	readErr := read(bufio.NewReaderSize(r, 64<<10))
	r.Close()
	if err := <-ran; err != nil {
		return err
	}
	return readErr
}
