package environment

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/djherbis/times"

	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

// tempPath finds a path in a shared temporary folder, written whole or joined from its parts.
var tempPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\w.-])(?:/private)?(/tmp|/var/tmp|/dev/shm)((?:["'` + "`" + ` ,+)/]+[\w.@-]+)+)`)
})

// SetTempAside moves out of the checks' way what text names in a shared temporary
// folder, if it was made since a job began. Tools write there by name, so it is
// open to agents and checks alike, and work could otherwise pass on a file that
// its commit lacks. It returns the paths, and a function that puts them back.
func (p *Project) SetTempAside(text string, since time.Time) (paths []string, putBack func()) {
	suffix := ".aside-" + p.Owner
	if p.base.rules != nil {
		for _, match := range tempPath().FindAllStringSubmatch(text, -1) {
			names := strings.FieldsFunc(match[2], func(r rune) bool { return strings.ContainsRune("\"'` ,+)/", r) })
			path := madeSince(match[1], names, since)
			if path != "" && p.base.rules.Grants(match[1]) && !p.ownsTemp(path) && os.Rename(path, path+suffix) == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths, func() {
		for _, path := range slices.Backward(paths) {
			_ = fsutil.RemoveAll(path) // what a check has made in its place
			_ = os.Rename(path+suffix, path)
		}
	}
}

// ownsTemp reports whether a temporary path is a part of how the project is set up, and so no agent's idea.
func (p *Project) ownsTemp(path string) bool {
	listed := slices.Concat(p.Config.SandboxWritable, p.Config.SandboxReadable)
	return slices.ContainsFunc(listed, func(dir string) bool { return proc.Within(path, dir) || proc.Within(dir, path) }) ||
		strings.Contains(strings.Join(p.Setup, "\n"), path) || p.inBase(path)
}

// madeSince follows names down from dir, and returns the first folder that is
// new since then, or the file or link that has been written. Otherwise it is "".
func madeSince(dir string, names []string, since time.Time) string {
	for _, name := range names {
		dir = filepath.Join(dir, name)
		info, err := os.Lstat(dir)
		if err != nil || name == "." || name == ".." {
			return ""
		}
		when, err := times.Lstat(dir)
		switch {
		case err != nil || info.Mode()&(os.ModeSocket|os.ModeNamedPipe|os.ModeDevice) != 0:
			return ""
		case when.HasBirthTime() && when.BirthTime().After(since), !info.IsDir() && when.ModTime().After(since):
			return dir
		case !info.IsDir():
			return ""
		}
	}
	return ""
}
