package worktree

import (
	"context"
	"path/filepath"
	"strings"
)

// Setting is an entry of git's config.
type Setting struct {
	Scope string // system, global, local or worktree
	File  string // where it is set
	Key   string
	Value string
}

// Settings returns the entries of git's config files as git sees them in dir, with includes followed.
func Settings(ctx context.Context, dir string) ([]Setting, error) {
	fields, err := git(dir, "config", "--list", "-z", "--show-scope", "--show-origin").fields(ctx)
	var settings []Setting
	for ; len(fields) >= 3; fields = fields[3:] {
		file, inFile := strings.CutPrefix(fields[1], "file:")
		if !inFile {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		key, value, valued := strings.Cut(fields[2], "\n")
		if !valued {
			value = "true"
		}
		settings = append(settings, Setting{fields[0], file, key, value})
	}
	return settings, err
}
