package proc

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestEndsKeepsTheStartAndTheEnd(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		half := rapid.IntRange(1, 20).Draw(t, "half")
		ends, want := NewEnds(2*half), ""
		for _, piece := range rapid.SliceOf(rapid.String()).Draw(t, "pieces") {
			fmt.Fprint(ends, piece)
			want += piece
		}
		if cut := len(want) - 2*half; cut > 0 {
			want = fmt.Sprintf("%s\n[%d bytes left out]\n%s", want[:half], cut, want[len(want)-half:])
		}
		if got := string(ends.Bytes()); got != want || len(ends.tail) > 2*half {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
