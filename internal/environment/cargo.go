package environment

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

// CargoProfileFolders are the parts of a profile, such as target/debug, that
// Cargo checks against the sources before it uses them.
var CargoProfileFolders = []string{".fingerprint", "build", "deps", "incremental"}

// IsCargoTarget reports whether dir is a folder, and no link to one, that Cargo builds in.
func IsCargoTarget(dir string) bool {
	tag := filepath.Join(dir, cacheTag)
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return false
	} else if info, err := os.Lstat(tag); err != nil || !info.Mode().IsRegular() || info.Size() > 1024 {
		return false
	}
	text, _ := os.ReadFile(tag)
	return bytes.Contains(text, []byte("cargo"))
}

// cargoTop is the folder of the tree in which Cargo keeps its target folder.
func (t *Tree) cargoTop() (top string, found bool) {
	for _, dir := range []string{".", t.Project.Prefix} {
		if name, folder := t.nearest(path.Clean(dir), "Cargo.toml"); name != "" {
			return folder, true
		}
	}
	return ".", false
}

// cargoVariables make Cargo build in the tree, where settings name a folder
// that other trees share. Cargo tells builds apart by relative paths and by
// times, so there one tree's tests would run another's programs.
func (t *Tree) cargoVariables(env proc.Env) (entries []string) {
	root, user := t.Files.Root, proc.Env(os.Environ())
	top, found := t.cargoTop()
	shared := env.Get("CARGO_TARGET_DIR")+env.Get("CARGO_BUILD_TARGET_DIR")+env.Get("CARGO_BUILD_BUILD_DIR") != ""
	folders := []string{cmp.Or(user.Get("CARGO_HOME"), filepath.Join(user.Get("HOME"), ".cargo"))}
	for dir := filepath.Join(root, top); found && dir != "/"; dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(dir, ".cargo"))
	}
	for _, folder := range folders {
		for _, name := range []string{"config.toml", "config"} {
			var settings struct {
				Build struct {
					Target string `toml:"target-dir"`
					Build  string `toml:"build-dir"`
				}
			}
			fsutil.ReadTOML(filepath.Join(folder, name), &settings)
			for _, dir := range []string{settings.Build.Target, settings.Build.Build} {
				inTree := proc.Within(folder, root) && filepath.IsLocal(dir) && !strings.Contains(dir, "{")
				shared = shared || dir != "" && !inTree
			}
		}
	}
	if !shared {
		return nil
	}
	target := filepath.Join(t.Files.Dir, top, "target")
	return []string{"CARGO_TARGET_DIR=" + target, "CARGO_BUILD_BUILD_DIR=" + target}
}
