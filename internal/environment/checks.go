package environment

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"subagy/internal/proc"
)

// forChecks adds what makes a check test the tree's own code.
//
// With CI set, test tools start their own server instead of using one that
// already listens, do not watch for changes, and write no new snapshots. Go's
// test cache misses what a test's child processes read, so it is bypassed.
func forChecks(env proc.Env) proc.Env {
	return env.With("CI=true", "GOFLAGS="+strings.TrimSpace(cmp.Or(env.Get("GOFLAGS"), savedGoFlags())+" -count=1"))
}

// savedGoFlags returns what `go env -w GOFLAGS=…` stored, which the variable would override.
func savedGoFlags() string {
	dir, _ := os.UserConfigDir()
	text, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(dir, "go", "env"))) // most have none
	return proc.Env(strings.Split(string(text), "\n")).Get("GOFLAGS")
}
