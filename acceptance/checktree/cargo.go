package checktree

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"subagy/internal/environment"
	"subagy/internal/fsutil"
)

// trimTarget leaves, of Cargo's target folder, only what Cargo checks against
// the sources before it uses it. A program whose source is gone would otherwise
// still run, and Cargo links the others into place again at no cost.
func trimTarget(dir string) error {
	entries, err := os.ReadDir(dir)
	isProfile := fsutil.Exists(filepath.Join(dir, ".fingerprint"))
	for _, entry := range entries {
		full := filepath.Join(dir, entry.Name())
		switch {
		case isProfile && entry.IsDir() && slices.Contains(environment.CargoProfileFolders, entry.Name()):
		case !isProfile && (entry.Name() == "CACHEDIR.TAG" || entry.Name() == ".rustc_info.json"):
		case !isProfile && entry.IsDir(): // a profile, or a platform that holds some
			err = errors.Join(err, trimTarget(full))
			os.Remove(full) // if that left it empty
		default:
			err = errors.Join(err, fsutil.RemoveAll(full))
		}
	}
	return err
}

// crateRoots names the files that must get new times for Cargo to rebuild the
// crates in which other files than Rust's have changed. A build script or a
// macro may read those without telling Cargo.
func crateRoots(changed []string, exists func(name string) bool) (roots []string) {
	seen := map[string]bool{}
	for _, name := range changed {
		if ext := path.Ext(name); ext == ".rs" || ext == ".md" {
			continue
		}
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			if seen[dir] = true; exists(path.Join(dir, "Cargo.toml")) {
				roots = append(roots, path.Join(dir, "build.rs"), path.Join(dir, "src/lib.rs"), path.Join(dir, "src/main.rs"))
				break
			}
		}
	}
	return roots
}
