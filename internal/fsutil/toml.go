package fsutil

import (
	"os"

	"github.com/pelletier/go-toml/v2"
)

// ReadTOML decodes another tool's settings. It leaves into as it is if the file
// is absent or broken, which is for that tool to report.
func ReadTOML(path string, into any) {
	if text, err := os.ReadFile(path); err == nil {
		_ = toml.Unmarshal(text, into)
	}
}
