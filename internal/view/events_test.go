package view

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"subagy/internal/job"
)

func text(s string) job.Event { return job.Event{At: now, Kind: job.EventText, Text: s} }

func TestWords(t *testing.T) {
	const said = "I will read the tests first.\n\nOne fails.\n\n✓ 现在全部通过了。\n"
	for _, c := range []struct {
		options        Options
		stdout, stderr string
	}{
		{Options{}, said, ""},
		{terminal(30), said, "> run go test ./internal/cale…\n! retrying: 503\n"},
		{scripted(), "", ""},
	} {
		var stdout, stderr bytes.Buffer
		p := New(&stdout, &stderr, c.options).Words()
		if err := feed(p, hostile.events()...); err != nil {
			t.Fatal(err)
		}
		if stdout.String() != c.stdout || stderr.String() != c.stderr || p.Wrote() != (c.stdout != "") {
			t.Errorf("got %q and %q, wrote %v; want %q and %q", &stdout, &stderr, p.Wrote(), c.stdout, c.stderr)
		}
	}
}

func TestSequencesSplitAcrossEvents(t *testing.T) {
	events := []job.Event{
		text("a\x1b"),
		{At: now, Kind: job.EventUsage},
		text("[3"), text("1mb\x1b]0;ti"), text("tle\ac\x1b]open"),
		{At: now, Kind: job.EventTool, Text: "ls"},
		text("d"),
	}
	if got := screen(t, Options{}, func(v *View) error { return feed(v.Words(), events...) }); got != "abcopen\n\nd\n" {
		t.Errorf("words: %q", got)
	}
	const want = "14:30:00 │ abcopen\n14:30:00 > ls\n14:30:00 │ d\n"
	if got := screen(t, terminal(80), func(v *View) error { return feed(v.Events(), events...) }); got != want {
		t.Errorf("log: %q", got)
	}
}

func TestEventsAppearBeforeClose(t *testing.T) {
	r, w := io.Pipe()
	p := New(w, io.Discard, terminal(80)).Events()
	if err := p.Print(text("half a line.")); err != nil {
		t.Fatal(err)
	}
	if got, err := bufio.NewReader(r).ReadString('.'); err != nil || got != "14:30:00 │ half a line." {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLogFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		pieces := rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune("aaaab  \n\t日。")))).Draw(rt, "pieces")
		width := rapid.IntRange(14, 50).Draw(rt, "width")
		var events []job.Event
		for _, piece := range pieces {
			events = append(events, text(piece))
		}
		shown := ""
		for line := range strings.Lines(screen(t, terminal(width), func(v *View) error { return feed(v.Events(), events...) })) {
			_, words, ruled := strings.Cut(line, "│")
			if shown += words; !ruled || columns(line) > width {
				rt.Fatalf("line %q", line)
			}
		}
		letters := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if letters(shown) != letters(strings.Join(pieces, "")) {
			rt.Fatalf("shown %q", shown)
		}
	})
}

func BenchmarkEvents(b *testing.B) {
	events := []job.Event{text(strings.Repeat("Some words of the agent. ", 8) + "\n"), {At: now, Kind: job.EventTool, Text: "edit internal/limit/bucket.go"}}
	for name, o := range map[string]Options{"pipe": {}, "terminal": terminal(80), "json": scripted()} {
		b.Run(name, func(b *testing.B) {
			p := New(io.Discard, io.Discard, o).Events()
			defer p.Close()
			b.SetBytes(int64(len(events[0].Text) + len(events[1].Text)))
			for b.Loop() {
				for _, e := range events {
					if err := p.Print(e); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
