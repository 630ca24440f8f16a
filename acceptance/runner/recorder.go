package runner

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// recordsVariable names the folder that hooks write to. Without it they do
// nothing, and a runner's hook removes it so that nested runs are ignored.
const recordsVariable = "SUB_AGY_RECORDS"

// Recorder collects the records of one shell command.
type Recorder struct {
	// Dir must be writable by the command.
	Dir string
	// Env is to be appended to the command's environment, whose entries it overrides.
	Env []string

	hooks   Hooks
	tree    string
	started time.Time         // by the file system's clock
	given   map[string]string // the command's environment, with Env
}

// Record prepares to record a command that is about to run in tree with the
// environment env. It makes a folder in scratch, which the caller removes.
func (h Hooks) Record(scratch, tree string, env []string) (*Recorder, error) {
	dir, err := os.MkdirTemp(scratch, "records-")
	if err != nil {
		return nil, fmt.Errorf("record tests: %w", err)
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, fmt.Errorf("record tests: %w", err)
	}
	r := &Recorder{Dir: dir, hooks: h, tree: tree, started: info.ModTime(), given: map[string]string{}}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		r.given[name] = value
	}
	set := func(name, separator string, parts ...string) {
		r.given[name] = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
		r.Env = append(r.Env, name+"="+r.given[name])
	}
	set(recordsVariable, "", dir)
	set("PYTHONPATH", ":", h.Dir, r.given["PYTHONPATH"])
	set("NODE_OPTIONS", " ", `--require "`+filepath.Join(h.Dir, "preload.cjs")+`"`, r.given["NODE_OPTIONS"])
	if folders := h.shimFolders(r.given["PATH"]); len(folders) > 0 {
		set("PATH", ":", append(folders, r.given["PATH"])...)
	}
	return r, nil
}

// shimFolders leaves out programs that are not installed, so that a script's
// `command -v cargo` keeps its answer.
func (h Hooks) shimFolders(path string) (folders []string) {
	for _, program := range slices.Sorted(maps.Keys(shims)) {
		if slices.ContainsFunc(filepath.SplitList(path), func(dir string) bool {
			info, err := os.Stat(filepath.Join(dir, program))
			return err == nil && filepath.IsAbs(dir) && !info.IsDir() && info.Mode()&0o111 != 0
		}) {
			folders = append(folders, filepath.Join(h.Dir, shimFolder, program))
		}
	}
	return folders
}
