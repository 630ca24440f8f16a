package runner

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

//go:embed hooks/*.sh hooks/*.awk hooks/*.py hooks/*.cjs
var hookFiles embed.FS

// shimFolder holds a folder for each shim. Its name cannot be imported, since the hooks are on PYTHONPATH.
const shimFolder = "on-path"

// shims maps each program that is wrapped on PATH to its script.
var shims = map[string]string{
	"go": "go.sh", "cargo": "cargo.sh", "node": "node.sh", "bun": "bun.sh",
	"python": "python.sh", "python3": "python.sh", "pytest": "python.sh",
}

// Hooks is a folder of installed hooks.
type Hooks struct {
	// Dir must be readable and executable by a recorded command, and should not be writable by it.
	Dir string
}

// Install writes the hooks into a folder below parent, unless this version of
// them is there. Any number of processes may share parent. It should stay the
// same from job to job, since some build caches depend on PATH.
func Install(parent string) (Hooks, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return Hooks{}, err
	}
	if strings.ContainsAny(parent, ":\"\\\n") {
		return Hooks{}, fmt.Errorf("install test hooks: PATH and NODE_OPTIONS cannot hold the folder %q", parent)
	}
	bash, err := exec.LookPath("bash")
	if err != nil {
		return Hooks{}, fmt.Errorf("install test hooks: %w", err)
	}
	entries, _ := hookFiles.ReadDir("hooks") // embedded, so it cannot fail
	files, sum := map[string]string{}, sha256.New()
	for _, entry := range entries {
		text, _ := fs.ReadFile(hookFiles, path.Join("hooks", entry.Name()))
		// With -p, bash ignores BASH_ENV, SHELLOPTS and exported functions.
		files[entry.Name()] = strings.Replace(string(text), "#!/usr/bin/env bash", "#!"+bash+" -p", 1)
		fmt.Fprint(sum, entry.Name(), files[entry.Name()])
	}
	// Node knows a module by its real path, and the hooks look for their own in the environment.
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return Hooks{}, fmt.Errorf("install test hooks: %w", err)
	}
	if parent, err = filepath.EvalSymlinks(parent); err != nil {
		return Hooks{}, fmt.Errorf("install test hooks: %w", err)
	}
	hooks := Hooks{filepath.Join(parent, fmt.Sprintf("%.6x", sum.Sum(nil)))}
	if exists(hooks.Dir) {
		return hooks, nil
	}
	for program, script := range shims {
		files[filepath.Join(shimFolder, program, program)] = files[script]
	}
	// A rename that loses to another process's has the same outcome.
	if err := writeFolder(hooks.Dir, files); err != nil && !exists(hooks.Dir) {
		return Hooks{}, fmt.Errorf("install test hooks: %w", err)
	}
	return hooks, nil
}

// writeFolder makes dir appear with all its files at once.
func writeFolder(dir string, files map[string]string) error {
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	for name, text := range files {
		file := filepath.Join(draft, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o755); err != nil {
			return err
		}
	}
	return os.Rename(draft, dir)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
