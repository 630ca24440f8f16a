package environment

import (
	"bytes"
	"os"
	"path/filepath"
)

// CargoProfileFolders are the parts of a profile, such as target/debug, that
// Cargo checks against the sources before it uses them.
var CargoProfileFolders = []string{".fingerprint", "build", "deps", "incremental"}

// IsCargoTarget reports whether dir is a folder, and no link to one, that Cargo builds in.
func IsCargoTarget(dir string) bool {
	tag := filepath.Join(dir, "CACHEDIR.TAG")
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return false
	} else if info, err := os.Lstat(tag); err != nil || !info.Mode().IsRegular() || info.Size() > 1024 {
		return false
	}
	text, _ := os.ReadFile(tag)
	return bytes.Contains(text, []byte("cargo"))
}
