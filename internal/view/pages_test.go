package view

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type sample struct {
	name  string
	print func(*View) error
}

func (s samples) pages() []sample {
	jobs, timings := s.jobs(), s.timings()
	receipts := []reply.Receipt{
		{JobID: id("aa11"), Title: jobs[0].Title, State: job.Queued, Round: 1, Position: new(3), Branch: &jobs[0].Work.Branch, Warnings: s.all("The plan has no checks, so it cannot pass.")},
		{JobID: id("cc33"), Title: jobs[2].Title, State: job.Queued, Round: 2, After: []string{id("aa11")}},
	}
	plan := job.Plan{Title: s.said("Parse dates"), Model: s.said("pro"), Scope: s.all("docs/**"), Checks: s.all("go test ./..."), Body: s.said("# Dates\n\nParse them.\n")}
	cleaned := []reply.Cleaned{
		{JobID: id("ff66"), Title: jobs[5].Title, WorktreeRemoved: true, BranchDeleted: true},
		{JobID: id("gg77"), Title: jobs[6].Title, Kept: s.said("its branch holds the only copy of its work")},
	}
	watched := []reply.Watched{
		{Job: jobs[5], ResultPath: "/r", EventsPath: "/e", Round: &job.Round{
			DiffStat: "stat", Answer: job.Answer{Status: "SUCCESS"},
			Judgement: job.Judgement{TestsPassed: new(true), Report: s.passed().Report},
		}},
		{Job: jobs[0], ResultPath: "/r", EventsPath: "/e"},
		{Job: &job.Job{ID: id("zz99"), State: job.Missing}},
	}
	stats := &reply.TimingStats{
		Rounds: 25, FallbackRate: new(0.08), TotalMS: reply.Percentiles{Samples: 25, P50: new(50_000.0), P95: new(190_000.0)},
		TokensPerSecond: reply.Percentiles{Samples: 3, P50: new(41.0)},
		Segments:        map[job.Segment]reply.Percentiles{job.SegGeneration: {Samples: 25, P50: new(30_000.0), P95: new(95_000.0)}},
	}
	cancelled := s.job("kk11", "Port the parser", job.Cancelled, job.Progress{})
	return []sample{
		{"run", func(v *View) error { return v.Receipts(receipts[:1], false) }},
		{"run, many", func(v *View) error { return v.Receipts(receipts, true) }},
		{"dry run", func(v *View) error {
			return v.DryRuns([]reply.DryRun{{Plan: plan, Warnings: s.all("docs/** matches nothing")}}, false)
		}},
		{"status, running", func(v *View) error { return v.Status(jobs[0]) }},
		{"status, failed", func(v *View) error { return v.Status(jobs[6]) }},
		{"status, error", func(v *View) error { return v.Status(jobs[8]) }},
		{"status, all", func(v *View) error { return v.Statuses(jobs) }},
		{"list", func(v *View) error { return v.List(jobs[4:]) }},
		{"list, empty", func(v *View) error { return v.List(nil) }},
		{"pending", func(v *View) error { return v.Pending(jobs[5:6], false) }},
		{"pending, under", func(v *View) error { return v.Pending([]*job.Job{jobs[9], jobs[6]}, true) }},
		{"watch", func(v *View) error { return v.Watched(watched) }},
		{"cancel", func(v *View) error { return v.Cancelled(cancelled) }},
		{"result, pass", func(v *View) error { return v.Result(s.passed()) }},
		{"result, fail", func(v *View) error { return v.Result(s.failed()) }},
		{"result, ask", func(v *View) error { return v.Result(s.asked()) }},
		{"answer", func(v *View) error { return v.Answer(s.asked(), false) }},
		{"answer, error", func(v *View) error { return v.Answer(s.errored(), false) }},
		{"answer, review", func(v *View) error { return v.Answer(s.reviewed(), false) }},
		{"cleanup", func(v *View) error { return v.Cleaned(cleaned, true) }},
		{"purge", func(v *View) error {
			return v.Purge(&reply.Purge{DryRun: true, Purged: cleaned[:1], Spared: cleaned[1:]})
		}},
		{"forecast", func(v *View) error { return v.Forecast(s.forecast()) }},
		{"quota", func(v *View) error { return v.Quota(s.quota()) }},
		{"doctor", func(v *View) error { return v.Doctor(s.doctor()) }},
		{"timing", func(v *View) error { return v.Timing(&reply.JobTiming{JobID: id("ff66"), Rounds: timings[:1]}) }},
		{"timing, history", func(v *View) error { return v.TimingHistory(timings) }},
		{"timing, stats", func(v *View) error { return v.TimingStats(stats) }},
		{"tail", func(v *View) error { return feed(v.Events(), s.events()...) }},
	}
}

func feed(p *EventPrinter, events ...job.Event) error {
	for _, e := range events {
		if err := p.Print(e); err != nil {
			return err
		}
	}
	return p.Close()
}

func terminal(width int) Options {
	return Options{Live: true, Width: func() int { return width }, Now: func() time.Time { return now }}
}

func scripted() Options { return Options{JSON: true, Now: func() time.Time { return now }} }

// screen returns both streams as one, the way a terminal shows them.
func screen(t *testing.T, o Options, print func(*View) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := print(New(&out, &out, o)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func golden(t *testing.T, name string, o Options, pages []sample) {
	t.Helper()
	var got strings.Builder
	for _, page := range pages {
		fmt.Fprintf(&got, "-- %s --\n%s", page.name, screen(t, o, page.print))
	}
	path := "testdata/" + name + ".golden"
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got.String() != string(want) {
		t.Errorf("%s differs; run go test -update and read the git diff", path)
	}
}

func TestGoldenPages(t *testing.T) {
	for _, width := range []int{40, 80, 120} {
		golden(t, fmt.Sprint("width", width), terminal(width), honest.pages())
	}
}

func TestGoldenJSON(t *testing.T) {
	ours := regexp.MustCompile(`^(run|dry|status|list|pending|watch|cancel)`)
	var pages []sample
	for _, page := range honest.pages() {
		if ours.MatchString(page.name) {
			pages = append(pages, page)
		}
	}
	golden(t, "json", scripted(), pages)
}

// Only commands and paths, which are never cut, may pass the edge.
func TestPagesFit(t *testing.T) {
	copied := regexp.MustCompile(`^(git merge |sub-agy |/|agy/)`)
	wordy := samples{func(s string) string {
		return s + strings.Repeat("x", 150) + " 👩‍👩‍👧 e\u0301\t" + strings.Repeat("長い。", 60)
	}}
	for _, s := range []samples{honest, wordy} {
		for _, page := range s.pages() {
			if page.name == "answer" { // an answer is passed on as it was written
				continue
			}
			for width := 30; width <= 130; width += 1 + width/40 {
				for line := range strings.SplitSeq(screen(t, terminal(width), page.print), "\n") {
					if columns(line) > width && !endsInPath(line, width) && (width >= 40 || !copied.MatchString(line)) {
						t.Fatalf("%s at %d columns: %q", page.name, width, line)
					}
				}
			}
		}
	}
}

// endsInPath reports whether all of a line that passes the edge is one path.
func endsInPath(line string, width int) bool {
	last := strings.LastIndex(line, " ") + 1
	return columns(line[:last]) <= width && pathLength(line[last:]) > 0
}

func TestAnyWidthPrints(t *testing.T) {
	for width := 1; width < 30; width++ {
		for _, page := range honest.pages() {
			if screen(t, terminal(width), page.print) == "" {
				t.Errorf("%s at %d columns is empty", page.name, width)
			}
		}
	}
}

var hostile = samples{func(s string) string {
	return "\x1b[2J\x1b]52;c;ZXZpbA==\a\u009b31m\u202e\x00" + s + "\x1bPq\x1b\\\u2066\x7f\b"
}}

func TestControlsLeaveNoTrace(t *testing.T) {
	clean := honest.pages()
	for i, page := range hostile.pages() {
		if got, want := screen(t, terminal(80), page.print), screen(t, terminal(80), clean[i].print); got != want {
			t.Errorf("%s:\n%q\nwant\n%q", page.name, got, want)
		}
	}
}

func TestColorChangesNothingElse(t *testing.T) {
	sgr := regexp.MustCompile("\x1b\\[[0-9;]+m")
	o := terminal(80)
	o.Color = true
	for _, page := range honest.pages() {
		got, want := screen(t, o, page.print), screen(t, terminal(80), page.print)
		if got == want || sgr.ReplaceAllString(got, "") != want {
			t.Errorf("%s:\n%s\nwant this in colour:\n%s", page.name, got, want)
		}
	}
}

func TestJSONIsValidSafeAndInUTC(t *testing.T) {
	for _, indent := range []bool{false, true} {
		o := scripted()
		o.Indent = indent
		for _, page := range hostile.pages() {
			out := screen(t, o, page.print)
			if out == "" || strings.ContainsFunc(out, isControl) || strings.Contains(out, "+02:00") {
				t.Errorf("%s: %q", page.name, out)
			}
			for dec := json.NewDecoder(strings.NewReader(out)); dec.More(); {
				if err := dec.Decode(new(any)); err != nil {
					t.Fatalf("%s: %v", page.name, err)
				}
			}
		}
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteErrorsAreReturned(t *testing.T) {
	for _, o := range []Options{terminal(80), scripted()} {
		for _, page := range honest.pages() {
			if page.name == "answer, error" && !o.JSON { // it has nothing for stdout
				continue
			}
			if err := page.print(New(brokenPipe{}, io.Discard, o)); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("%s, JSON %v: got %v", page.name, o.JSON, err)
			}
		}
	}
}
