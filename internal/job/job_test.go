package job

import (
	"testing"
	"time"
)

func TestIDsOfOneSecondDiffer(t *testing.T) {
	now, seen := time.Now(), map[string]bool{}
	for range 100_000 {
		id := NewID(now)
		if seen[id] || !IsID(id) {
			t.Fatalf("after %d ids came %s", len(seen), id)
		}
		seen[id] = true
	}
}
