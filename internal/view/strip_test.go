package view

import (
	"io"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var stripCases = []struct{ in, want string }{
	{"plain\ttext 日本語 👩‍👩‍👧\n", "plain\ttext 日本語 👩‍👩‍👧\n"},
	{"a\x1b[1;31mb\x1b[?25lc\x1b[2 qd", "abcd"},
	{"a\x1b]0;title\ab\x1b]8;;file:///x\x1b\\c\x1bPdata\u009cd", "abcd"},
	{"a\x1b(0b\x1bcc\x1b7d", "abcd"},
	{"a\u009b31mb\u009d0;t\ac\u0085d", "abcd"},
	{"a\x00\a\b\r\x7f\u202e\u2066\u200f\u2028b", "ab"},
	{"a\x9b31m\xe6\x97", "a\ufffd31m\ufffd"},
	{"a\x1b]never ended\nnext", "anever ended\nnext"},
	{"a\x1b]never ended", "anever ended"},
	{"a\x1b]one\x1b[31mtwo", "aonetwo"},
	{"a\x1b[12\nb\x1b\nc\x1b日", "a12\nb\nc日"},
	{"\x1b]" + strings.Repeat("x", 3*maxSequence) + "\a", strings.Repeat("x", 3*maxSequence)},
}

// inPieces writes text to w a few bytes at a time, and closes it.
func inPieces(w io.WriteCloser, text string, size int) error {
	for piece := range slices.Chunk([]byte(text), size) {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return w.Close()
}

func stripped(t *testing.T, text string, size int) string {
	return screen(t, terminal(80), func(v *View) error { return inPieces(v.Untrusted(), text, size) })
}

func TestUntrusted(t *testing.T) {
	for _, c := range stripCases {
		for _, size := range []int{1, 2, 3, len(c.in)} {
			if got := stripped(t, c.in, size); got != c.want {
				t.Errorf("%q in pieces of %d: got %q, want %q", c.in, size, got, c.want)
			}
		}
		if got := screen(t, Options{}, func(v *View) error { return inPieces(v.Patch(), c.in, 2) }); got != c.in {
			t.Errorf("a pipe got %q, want %q", got, c.in)
		}
	}
}

func TestClean(t *testing.T) {
	for in, want := range map[string]string{" a  b ": "a  b", "a\r\n\tb\rc\n": "a b c", "\x1b[31m": ""} {
		if got := Clean(in); got != want {
			t.Errorf("Clean(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestPatchColors(t *testing.T) {
	const patch = "diff --git a/x b/x\n--- a/x\n@@ -1 +1 @@\n same\n--- old\n+n\x1b[8mew\n"
	const want = "<1>diff --git a/x b/x</>\n<1>--- a/x</>\n<36>@@ -1 +1 @@</>\n same\n<31>--- old</>\n<32>+new</>\n"
	o := terminal(80)
	o.Color = true
	got := screen(t, o, func(v *View) error { return inPieces(v.Patch(), patch, len(patch)) })
	if strings.NewReplacer("\x1b[0m", "</>", "\x1b[", "<", "1m", "1>", "2m", "2>", "6m", "6>").Replace(got) != want {
		t.Errorf("got %q", got)
	}
	got = screen(t, o, func(v *View) error { return inPieces(v.Patch(), "+-\n", 1) })
	if got != "\x1b[32m+\x1b[0m\x1b[32m-\x1b[0m\n" {
		t.Errorf("a line in pieces changed colour: %q", got)
	}
}

func FuzzStrip(f *testing.F) {
	for _, c := range stripCases {
		f.Add(c.in, uint8(0))
	}
	unsafe := func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	f.Fuzz(func(t *testing.T, in string, size uint8) {
		got := stripped(t, in, len(in)+1)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, unsafe) {
			t.Fatalf("not safe: %q", got)
		}
		if split := stripped(t, in, int(size)+1); split != got {
			t.Fatalf("whole %q, in pieces %q", got, split)
		}
		if more := stripped(t, in+"\nnext line", 7); !strings.HasSuffix(more, "\nnext line") {
			t.Fatalf("swallowed what followed: %q", more)
		}
		if line := Clean(in); strings.ContainsFunc(line, unsafe) || strings.ContainsAny(line, "\n\t") || !utf8.ValidString(line) {
			t.Fatalf("not a safe line: %q", line)
		}
		if utf8.ValidString(in) && !strings.ContainsFunc(in, unsafe) && got != in {
			t.Fatalf("changed safe text to %q", got)
		}
	})
}
