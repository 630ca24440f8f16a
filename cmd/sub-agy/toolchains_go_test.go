//go:build toolchains

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// smallGoCache is a build cache that has what a test needs of the standard library. Every
// world seeds its homes from it, which from the machine's own would take longer than the test.
var smallGoCache = sync.OnceValues(func() (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "sub-agy-ci", "go-build")
	warm := exec.Command("go", "test", "-run=^$", "container/list")
	warm.Env = append(os.Environ(), "GOCACHE="+dir)
	if out, err := warm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return dir, nil
})

// useGo gives the world's user a warm build cache, and no network.
func (w *world) useGo() {
	w.t.Helper()
	cache, err := smallGoCache()
	if err != nil {
		w.t.Fatal(err)
	}
	w.env = append(w.env, "GOCACHE="+cache, "GOPROXY=off", "GOTOOLCHAIN=local")
}
