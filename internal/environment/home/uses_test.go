package home

import (
	"maps"
	"slices"
	"testing"
	"time"
)

func TestWhatHasServedTheLongestIsSeeded(t *testing.T) {
	at := func(hour int) time.Time { return time.Unix(0, 0).Add(time.Duration(hour) * time.Hour) }
	uses := []fileUse{{"a new build", at(50), at(50)}, {"an old build", at(1), at(1)}, {"a dependency", at(20), at(50)}, {"the library", at(2), at(49)}}
	for n, want := range [][]string{nil, {"the library"}, {"a dependency", "the library"}, {"a dependency", "an old build", "the library"}} {
		if got := slices.Sorted(maps.Keys(longestServing(uses, n))); !slices.Equal(got, want) {
			t.Errorf("the best %d are %q", n, got)
		}
	}
}
