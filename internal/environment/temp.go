package environment

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/djherbis/times"

	"subagy/internal/fsutil"
	"subagy/internal/lazy"
	"subagy/internal/proc"
)

// tempPath finds a path in a shared temporary folder, written whole or joined from its parts.
var tempPath = lazy.Regexp(`(?:^|[^\w.-])(?:/private)?(/tmp|/var/tmp|/dev/shm)((?:["'` + "`" + ` ,+)/]+[\w.@-]+)+)`)

// TempFiles returns the files in a shared temporary folder that text names, or that lie
// in a folder that it names, and that were last written between two times. Tools write
// there by name, so it is open to agents and checks alike.
func (p *Project) TempFiles(text string, from, to time.Time) (files []string) {
	const most = 200
	if p.base.rules == nil {
		return nil
	}
	for _, match := range tempPath().FindAllStringSubmatch(text, most) {
		path := match[1]
		for _, name := range strings.FieldsFunc(match[2], func(r rune) bool { return strings.ContainsRune("\"'` ,+)/", r) }) {
			if !fsutil.Exists(filepath.Join(path, name)) {
				break // the rest of the line is not a part of it
			}
			path = filepath.Join(path, name)
		}
		if !strings.HasPrefix(path, match[1]+"/") || !p.base.rules.Grants(match[1]) || p.ownsTemp(path) {
			continue
		}
		_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, _ error) error { // what cannot be read is of no use to a check
			if when, err := times.Lstat(file); err == nil && entry.Type().IsRegular() &&
				when.ChangeTime().After(from) && when.ChangeTime().Before(to) && !slices.Contains(files, file) {
				files = append(files, file)
			}
			if len(files) >= most {
				return fs.SkipAll
			}
			return nil
		})
	}
	return files
}

// ownsTemp reports whether a temporary path is a part of how the project is set up, and so no agent's idea.
func (p *Project) ownsTemp(path string) bool {
	listed := slices.Concat(p.Config.SandboxWritable, p.Config.SandboxReadable)
	return slices.ContainsFunc(listed, func(dir string) bool { return proc.Within(path, dir) || proc.Within(dir, path) }) ||
		strings.Contains(strings.Join(p.Setup, "\n"), path) || p.inBase(path)
}
