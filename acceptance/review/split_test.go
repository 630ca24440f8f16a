package review

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestPiecesLoseNothingAndSayWhereTheyResume(t *testing.T) {
	const header = "diff --git a/f b/f"
	rapid.Check(t, func(t *rapid.T) {
		patch, line := header+"\n--- a/f\n+++ b/f\n", 0
		lineAt := map[int]int{} // of the changed file, by offset in the patch, inside hunks
		for range rapid.IntRange(1, 3).Draw(t, "hunks") {
			line += rapid.IntRange(1, 1000).Draw(t, "gap")
			patch += fmt.Sprintf("@@ -1,2 +%d,3 @@ a + 1\n", line)
			for _, text := range rapid.SliceOfN(rapid.StringMatching(`[-+ ][a@+ 你]{0,90}\n`), 1, 20).Draw(t, "lines") {
				for i := range len(text) {
					lineAt[len(patch)+i] = line
				}
				if patch += text; text[0] != '-' {
					line++
				}
			}
		}

		limit, joined := rapid.IntRange(80, 400).Draw(t, "limit"), ""
		for i, piece := range pieces(patch, limit) {
			if len(piece) > limit || !utf8.ValidString(piece) {
				t.Fatalf("piece %d is %q", i, piece)
			}
			if i > 0 {
				parts := strings.SplitN(piece, "\n", 3)
				want, inHunk := lineAt[len(joined)]
				if parts[0] != header || inHunk && parts[1] != fmt.Sprintf("[continued from line %d]", want) {
					t.Fatalf("piece %d is at line %d, but is %q", i, want, piece)
				}
				piece = parts[2]
			}
			joined += piece
		}
		if joined != patch {
			t.Fatalf("the pieces make %q", joined)
		}
	})
}
