package store

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyOneMachineClaimsAFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "host")
	if first, again := claim(path, "one"), claim(path, "one"); first != nil || again != nil {
		t.Errorf("its own machine is refused: %v, %v", first, again)
	}
	if err := claim(path, "two"); err == nil || !strings.Contains(err.Error(), "the machine one") {
		t.Errorf("another machine gets %v", err)
	}
}
