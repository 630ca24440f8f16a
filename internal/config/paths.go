package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"subagy/internal/job"
)

// PathVariable names another config file than the usual one.
const PathVariable = "SUB_AGY_CONFIG"

// Path is where the user's settings are, or would be. A file under ~/.config
// still counts when XDG_CONFIG_HOME has none, since the Python tool looks only
// there. It is "" if nothing names a place.
func Path() string {
	if path := os.Getenv(PathVariable); path != "" {
		if abs, err := absolute(path, "."); err == nil {
			return abs
		}
		return path
	}
	var places []string
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		places = append(places, filepath.Join(dir, "sub-agy", "config.toml"))
	}
	if path, err := absolute("~/.config/sub-agy/config.toml", "."); err == nil {
		places = append(places, path)
	}
	for _, path := range places {
		if _, err := os.Lstat(path); err == nil {
			return path
		}
	}
	if len(places) == 0 {
		return ""
	}
	return places[0]
}

// StateDir is the absolute folder of the store, logs and worktrees. It may not
// exist yet. As the XDG rules say, a relative XDG_STATE_HOME is ignored.
func StateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "sub-agy"), nil
	}
	dir, err := absolute("~/.local/state/sub-agy", ".")
	if err != nil {
		return "", job.Errorf(job.ExitFailure, "there is no folder to keep jobs in: %v", err).
			Hintf("Set HOME or XDG_STATE_HOME to an absolute path.")
	}
	return dir, nil
}

// absolute expands a leading ~ and resolves a relative path against dir.
func absolute(path, dir string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = home + path[1:]
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Abs(path)
}

// TreesRoot is the folder under which agents work and checks run. By default no
// folder above it starts with a dot, since some tools refuse such a path.
func (c *Config) TreesRoot() (string, error) {
	switch state := os.Getenv("XDG_STATE_HOME"); {
	case c.TreeRoot != "":
		return c.TreeRoot, nil
	case filepath.IsAbs(state):
		return filepath.Join(state, "sub-agy", "trees"), nil
	case runtime.GOOS == "darwin":
		return absolute("~/Library/sub-agy", ".")
	}
	return absolute("~/agy-trees", ".")
}

// Trees is the folder, under TreesRoot, for the trees of the project with this key.
func (c *Config) Trees(project string) (string, error) {
	root, err := c.TreesRoot()
	name := strings.TrimLeft(filepath.Base(strings.TrimSuffix(project, "/.git")), ".")
	return filepath.Join(root, fmt.Sprintf("%s-%.3x", name, sha256.Sum256([]byte(project)))), err
}
