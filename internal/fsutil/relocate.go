package fsutil

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Rebase moves a path from one folder to another, if it is in the first.
func Rebase(path, from, to string) string {
	if rest, ok := strings.CutPrefix(filepath.Clean(path), from); ok && (rest == "" || rest[0] == '/') {
		return filepath.Join(to, rest)
	}
	return path
}

// PathReplacer returns a function that rewrites the old paths of a folder, wherever one stands whole in a text.
func PathReplacer(next string, old ...string) func([]byte) []byte {
	quoted := make([]string, len(old))
	for i := range old {
		quoted[i] = regexp.QuoteMeta(old[i])
	}
	pattern := regexp.MustCompile(`(?:` + strings.Join(quoted, "|") + `)(/|["'\s]|$)`)
	return func(text []byte) []byte {
		return pattern.ReplaceAll(text, []byte(strings.ReplaceAll(next, "$", "$$")+"${1}"))
	}
}

// Rewrite makes a new file from another, through replace unless it is binary.
func Rewrite(from, to string, replace func([]byte) []byte) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if !bytes.Contains(text, []byte{0}) {
		text = replace(text)
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	if _, err = out.Write(text); err != nil {
		out.Close()
		return err
	}
	return out.Close()
}
