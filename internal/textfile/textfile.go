// Package textfile turns a file, however an editor saved it, into plain text.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns r's text as UTF-8 with "\n" line ends and no byte-order mark.
// It reads no further than one byte past limit. Its own errors are phrased to
// follow a subject and a colon, as in "config.toml: ...".
func Read(r io.Reader, limit int) (string, error) {
	raw, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(raw) > limit {
		return "", fmt.Errorf("%w of %d MB", ErrTooLarge, limit>>20)
	}
	raw, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrNotText, err)
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(raw), "\r\n", "\n"), "\r", "\n")
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.Contains(line, "\x00") {
			return "", fmt.Errorf("%w: line %d holds binary data", ErrNotText, number)
		}
		if !utf8.ValidString(line) {
			return "", fmt.Errorf("%w: line %d is binary or in another encoding", ErrNotText, number)
		}
	}
	return strings.TrimLeft(text, "\ufeff"), nil
}

// ReadFile is Read for a path. It refuses a named pipe, which could keep us waiting for ever.
func ReadFile(path string, limit int) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return "", errors.New("it is a named pipe")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Read(file, limit)
}

// Read wraps these when the fault is in what it read.
var (
	ErrTooLarge = errors.New("it is over the limit")
	ErrNotText  = errors.New("it is not UTF-8 text")
)
