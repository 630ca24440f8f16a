package view

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
)

func TestDetectOnAPipe(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	for _, c := range []struct{ forceJSON, forcePretty, want bool }{{false, false, true}, {false, true, false}, {true, true, true}} {
		o := Detect(w, c.forceJSON, c.forcePretty)
		if o.JSON != c.want || o.Color || o.Live || New(w, w, o).page(w).width != 80 {
			t.Errorf("%+v: got %+v", c, o)
		}
	}
}

func TestStreams(t *testing.T) {
	busy := &job.Error{Message: "job <a> is running", Hint: "Wait: sub-agy watch a", State: job.Running}
	const followUp = "\nFollow up: sub-agy feedback jj00 \"MESSAGE\"\n"
	for _, c := range []struct {
		options        Options
		print          func(*View)
		stdout, stderr string
	}{
		{scripted(), func(v *View) { v.Error(fmt.Errorf("result: %w", busy)) }, `{"error":"result: job <a> is running","hint":"Wait: sub-agy watch a","state":"running"}` + "\n", ""},
		{scripted(), func(v *View) { v.Error(errors.New("no")) }, `{"error":"no","hint":""}` + "\n", ""},
		{scripted(), func(v *View) { v.Notice("a\u009b") }, "", `{"warning":"a\u009b"}` + "\n"},
		{scripted(), func(v *View) { _ = v.JSON(json.RawMessage("\"\x9b\u2028\ufffd\"")) }, "\"\\ufffd\\u2028\ufffd\"\n", ""},
		{scripted(), func(v *View) { _ = v.Cleaned(nil, true) }, "[]\n", ""},
		{Options{}, func(v *View) { v.Error(busy) }, "", "sub-agy: job <a> is running\nWait: sub-agy watch a\n"},
		{Options{}, func(v *View) { v.Notice("\x1b[1mloud") }, "", "warning: loud\n"},
		{Options{}, func(v *View) { _ = v.Answer(honest.asked(), false) }, honest.asked().Response, followUp},
		{Options{}, func(v *View) { _ = v.Answer(honest.asked(), true) }, "", followUp},
		{
			terminal(40), func(v *View) { _ = v.QuotaLine(hostile.quota()) },
			"Gemini models: 5h 62% left (resets in 2h10m), weekly <1% left (resets in 2d 4h) | Other models: 5h 100% left\n", "",
		},
	} {
		var stdout, stderr bytes.Buffer
		c.print(New(&stdout, &stderr, c.options))
		if stdout.String() != c.stdout || stderr.String() != c.stderr {
			t.Errorf("got %q and %q, want %q and %q", &stdout, &stderr, c.stdout, c.stderr)
		}
	}
}

func TestLandIsOfferedOnlyWhenSensible(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*reply.Result)
		want   string // the one command about merging
	}{
		"pass":       {func(*reply.Result) {}, "sub-agy land ff66"},
		"unverified": {func(r *reply.Result) { r.Verdict, r.Trust = new(job.Unverified), job.Succeeded }, ""},
		"accepted":   {func(r *reply.Result) { r.Verdict = new(job.Fail) }, "sub-agy land ff66"},
		"fail":       {func(r *reply.Result) { r.Verdict, r.Trust = new(job.Fail), job.Untrusted }, ""},
		"cancelled":  {func(r *reply.Result) { r.State, r.Verdict = job.Cancelled, nil }, ""},
		"in place":   {func(r *reply.Result) { r.Mode, r.Branch = job.InPlace, nil }, ""},
		"conflict":   {func(r *reply.Result) { r.Merge.Clean = false }, "sub-agy sync ff66"},
		"merged":     {func(r *reply.Result) { r.Merge.Merged = true }, "sub-agy cleanup ff66"},
		"old round":  {func(r *reply.Result) { r.Merge, r.Earlier = nil, true }, ""},
	} {
		r := honest.passed()
		r.Trust = job.MayLand
		c.change(r)
		got := ""
		for _, s := range stepsAfter(r) {
			if strings.Contains(s.command, "land") || strings.Contains(s.command, "sync") || strings.Contains(s.command, "cleanup") {
				got += s.command
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestActiveJobHidesItsLastVerdict(t *testing.T) {
	j := honest.job("aa11", "", job.Queued, job.Progress{Verdict: job.Pass, Failure: honest.failure()})
	if g := reply.NewCancelled(j); g.Verdict != nil || g.Failure != nil || badgeOf(j).text != "○ queued" {
		t.Errorf("got %+v, %q", g, badgeOf(j).text)
	}
}

func TestShortIDsStayUnique(t *testing.T) {
	ids := []string{id("aaaa"), id("aaaa"), id("bbbb"), "j-20260304-130000-bbbb", id("cccc"), "j-20260305-120000-cccc"}
	got := strings.Join(shorten(ids, func(id string) string { return id }).all(ids), " ")
	if want := "aaaa aaaa 120000-bbbb 130000-bbbb j-20260304-120000-cccc j-20260305-120000-cccc"; got != want {
		t.Errorf("got %s", got)
	}
}

func BenchmarkList(b *testing.B) {
	jobs := make([]*job.Job, 100_000)
	for i := range jobs {
		jobs[i] = honest.jobs()[i%10]
		jobs[i].ID = job.NewID(now.Add(time.Duration(i) * time.Minute))
	}
	for name, o := range map[string]Options{"json": scripted(), "table": terminal(80)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := New(io.Discard, io.Discard, o).List(jobs); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
