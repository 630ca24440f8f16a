package journal

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"subagy/internal/job"
	"subagy/internal/store"
)

func split(text []byte, chunk int) (lines []string) {
	l := Lines{Each: func(line []byte) { lines = append(lines, string(line)) }}
	for piece := range slices.Chunk(text, chunk) {
		_, _ = l.Write(piece) // it never fails
	}
	l.Flush()
	return lines
}

func FuzzLinesDoNotDependOnHowTheyArrive(f *testing.F) {
	f.Add([]byte("one\n\ntwo\r\nno newline"), uint8(2))
	f.Add([]byte("\n\n\x00\xff\n"), uint8(0))
	f.Fuzz(func(t *testing.T, text []byte, chunk uint8) {
		var want []string
		for line := range bytes.Lines(text) {
			want = append(want, strings.TrimSuffix(string(line), "\n"))
		}
		if got := split(text, int(chunk)+1); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestALongLineIsCutAndTheNextIsWhole(t *testing.T) {
	text := append(bytes.Repeat([]byte{'x'}, lineLimit+100), "\nnext\n"...)
	for _, chunk := range []int{32 << 10, len(text)} {
		if got := split(text, chunk); len(got) != 2 || len(got[0]) != lineLimit || got[1] != "next" {
			t.Errorf("in chunks of %d: %d lines, the first of %d bytes", chunk, len(got), len(got[0]))
		}
	}
}

func TestAFullLogTakesOnlyOurOwnLines(t *testing.T) {
	folder := store.Folder(t.TempDir())
	const room = 100
	for path, limit := range map[string]int64{folder.Events(): eventsLimit, folder.Activity(): activityLimit, folder.Stderr(): stderrLimit} {
		// As an earlier round left it, but sparse.
		if os.WriteFile(path, nil, 0o600) != nil || os.Truncate(path, limit-room) != nil {
			t.Fatal("cannot fill", path)
		}
	}
	j, err := Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	for range 50 {
		j.Raw([]byte("the agent's line"))
		j.Stderr([]byte("the agent's line"))
		j.Heard(job.Event{Kind: job.EventText, Text: "the agent's line"})
	}
	j.Round(&job.Round{Number: 2})

	for _, log := range []struct {
		path string
		from int64
		want []string
	}{
		{folder.Events(), eventsLimit - room, []string{"log_full", `"n":2`}},
		{folder.Activity(), activityLimit - room, []string{"the log is full", "round 2"}},
		{folder.Stderr(), stderrLimit - room, []string{"the agent's line"}},
	} {
		var got strings.Builder
		if err := Follow(t.Context(), log.path, Offset(log.from), nil, &got); err != nil || got.Len() > 5*room {
			t.Errorf("%s grew by %d: %v", log.path, got.Len(), err)
		}
		for _, want := range log.want {
			if !strings.Contains(got.String(), want) {
				t.Errorf("no %s in %s", want, &got)
			}
		}
	}
}

func TestLastLines(t *testing.T) {
	path, long := filepath.Join(t.TempDir(), "log"), strings.Repeat("b", 200<<10)+"\n"
	if err := os.WriteFile(path, []byte("a\n"+long+"c\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for n, want := range map[int]string{-1: "a\n" + long + "c\n", 0: "", 1: "c\n", 2: long + "c\n", 9: "a\n" + long + "c\n"} {
		var got strings.Builder
		if err := Follow(t.Context(), path, LastLines(n), nil, &got); err != nil || got.String() != want {
			t.Errorf("the last %d: %d bytes, want %d (%v)", n, got.Len(), len(want), err)
		}
	}
}

func TestFollowKeepsUpAndReadsToTheEnd(t *testing.T) {
	folder := store.Folder(t.TempDir())
	j, err := Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	r, w := io.Pipe()
	ended := make(chan struct{})
	go func() { w.CloseWithError(Follow(t.Context(), folder.Events(), Offset(0), ended, w)) }()
	lines := bufio.NewReader(r)
	for _, want := range []string{"one", "two", "last"} {
		if j.Raw([]byte(want)); want == "last" {
			close(ended)
		}
		if got, err := lines.ReadString('\n'); got != want+"\n" {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	if rest, err := io.ReadAll(lines); err != nil || len(rest) > 0 {
		t.Errorf("then %q, %v", rest, err)
	}
}
