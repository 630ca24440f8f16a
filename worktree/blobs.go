package worktree

import (
	"bufio"
	"context"
	"io"
	"strconv"
	"strings"
)

// EachBlob calls each with the content of every blob in names, which are ids or
// COMMIT:PATH. It passes over those that are missing or larger than limit.
func (r Repo) EachBlob(ctx context.Context, names []string, limit int, each func(i int, text string)) error {
	var asked []int
	var input strings.Builder
	for i, name := range names {
		if !strings.ContainsAny(name, "\r\n") {
			asked = append(asked, i)
			input.WriteString(name + "\n")
		}
	}
	if len(asked) == 0 {
		return nil
	}
	return r.git("cat-file", "--batch=%(objectsize)", "--buffer").input(input.String()).scan(ctx, func(out *bufio.Reader) error {
		for _, i := range asked {
			header, err := out.ReadString('\n')
			if err != nil {
				return err
			}
			size, err := strconv.Atoi(strings.TrimSpace(header))
			if err != nil { // "NAME missing"
				continue
			}
			if size <= limit {
				var text strings.Builder
				text.Grow(size)
				if _, err := io.CopyN(&text, out, int64(size)); err != nil {
					return err
				}
				each(i, text.String())
				size = 0
			}
			if _, err := out.Discard(size + 1); err != nil {
				return err
			}
		}
		return nil
	})
}

// WriteBlob stores text as it is, and returns its id.
func (r Repo) WriteBlob(ctx context.Context, text string) (string, error) {
	return r.git("hash-object", "-w", "--no-filters", "--stdin").input(text).text(ctx)
}
