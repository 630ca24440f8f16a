package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"subagy/internal/job"
	"subagy/internal/standin"
)

// The test binary is also the stand-in, when it is run by the name agy.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "agy" {
		os.Exit(standin.Main())
	}
	os.Exit(m.Run())
}

var backends = map[string]Backend{
	"agy": agy{}, "gemini": gemini{}, "codex": codex{}, "claude": claude{}, "command": newCommand("mine", []string{"--go"}),
	"acp": newACPAgent("mine", []string{"--go"}, command{}.Needs), "opencode": openCode, "qwen": qwenCode, "kimi": kimiCode,
}

const report = `{"summary":"done","files_changed":["a.txt"],"tests_passed":true}`

// attempt is everything that came of one request.
type attempt struct {
	Outcome
	launch Launch
	events []job.Event
	sent   string // what a Dialogue wrote to the program
}

func begin(t testing.TB, b Backend, req Request) (Launch, Stream) {
	t.Helper()
	req.Root = cmp.Or(req.Root, "/work")
	req.Dir = cmp.Or(req.Dir, req.Root)
	if req.Files == "" {
		req.Files = t.TempDir()
	}
	launch, stream, err := b.Begin(req)
	if err != nil {
		t.Fatal(err)
	}
	return launch, stream
}

// feed spoils each line once it is read, as a reused buffer would.
func feed(stream Stream, stdout string, exit Exit) attempt {
	var a attempt
	for text := range strings.Lines(stdout) {
		line := []byte(strings.TrimSuffix(text, "\n"))
		a.events = append(a.events, stream.Line(line)...)
		clear(line)
	}
	if d, ok := stream.(Dialogue); ok {
		sent, _ := d.Replies()
		a.sent = string(sent)
	}
	a.Outcome = stream.End(exit)
	return a
}

func replay(t testing.TB, b Backend, req Request, stdout string, exit Exit) attempt {
	t.Helper()
	launch, stream := begin(t, b, req)
	a := feed(stream, stdout, exit)
	a.launch = launch
	return a
}

func (a attempt) reason() job.Reason {
	if a.Failure == nil {
		return ""
	}
	return a.Failure.Reason
}

func (a attempt) tokens() int64 { return cmp.Or(a.Answer.Usage, &job.Usage{}).Total }

// texts returns the text of each event of a kind.
func (a attempt) texts(kind job.EventKind) []string {
	var texts []string
	for _, e := range a.events {
		if e.Kind == kind {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

func (a attempt) said() string { return strings.Join(a.texts(job.EventText), "") }

func (a attempt) expect(t testing.TB, reason job.Reason, retryable bool) {
	t.Helper()
	if a.reason() != reason || a.Retryable != retryable {
		t.Fatalf("got %q, retryable %v (%v); want %q, retryable %v", a.reason(), a.Retryable, a.Failure, reason, retryable)
	}
	if a.Failure != nil && (a.Failure.Message == "" || a.Failure.Hint == "") {
		t.Errorf("the failure lacks a message or a hint: %#v", a.Failure)
	}
}

// value returns the argument after a flag, or "".
func value(args []string, flag string) string {
	if i := slices.Index(args, flag); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, job.Clip(text, 2000))
		}
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

// newHome gives the test a home folder, with the stand-in in ~/.local/bin.
func newHome(t testing.TB) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/.local/bin:/usr/bin:/bin")
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(home+"/.local/bin", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(self, home+"/.local/bin/agy"); err != nil {
		t.Fatal(err)
	}
	return home
}

func testEnv(Needs) []string {
	return []string{"HOME=" + os.Getenv("HOME"), "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
}
