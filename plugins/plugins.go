// Package plugins holds sub-agy's plugins for Claude Code, Codex and Kimi Code,
// and installs them. The prompts are written once, in source/; hosts/ is
// generated from them.
package plugins

import (
	"bytes"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

//go:generate go run ./gen

// Version is the plugins' version, and the oldest sub-agy that their prompts suit.
const Version = "0.3.0"

//go:embed all:hosts
var embedded embed.FS

// Files is a marketplace with a folder for each host's plugin, and skill/ for
// the portable skill.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "hosts") // fails only on a malformed name
	return files
}

// WriteFile replaces a file in one step, since a running host may be reading
// it. It makes missing folders, and makes a shell script executable.
func WriteFile(name string, data []byte) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target // keep a link into the user's dotfiles
	}
	if old, err := os.ReadFile(name); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if strings.HasSuffix(name, ".sh") {
		mode = 0o755
	}
	return renameio.WriteFile(name, data, mode, renameio.WithTempDir(filepath.Dir(name)))
}
