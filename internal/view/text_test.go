package view

import (
	"strings"
	"testing"

	"subagy/internal/job"
)

func TestAPathIsNeverBroken(t *testing.T) {
	for text, want := range map[string]string{
		"in packages/core/src/index.ts, and more": "in|packages/core/src/index.ts,|and more",
		"a_very_long_file_name.go":                "a_very_long_file_name.go",
		"see 文档/使用说明/第一章.md now":                  "see|文档/使用说明/第一章.md|now",
		"xxxxxxxxxxxxxxxxxx.":                     "xxxxxxxxxxxx|xxxxxx.",
		"读/写都可以，这是一句话":                            "读/写都可|以，这是一句|话",
	} {
		if got := strings.Join(wrap(text, 12), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTicksAreForTheVerdict(t *testing.T) {
	for verdict, want := range map[job.Verdict]string{job.Pass: "✓", job.Fail: "✗", job.Unverified: ""} {
		j := &job.Job{ID: "j-1", State: job.Done, Progress: job.Progress{Verdict: verdict, Checks: []job.Tick{{Command: "a", Passed: true}, {Command: "b"}}}}
		for _, print := range []func(*View) error{
			func(v *View) error { return v.Status(j) }, func(v *View) error { return v.Statuses([]*job.Job{j}) },
		} {
			text := screen(t, terminal(80), print)
			if got := strings.Repeat("✓", strings.Count(text, "✓")) + strings.Repeat("✗", strings.Count(text, "✗")); got != want {
				t.Errorf("%s:\n%s", verdict, text)
			}
		}
	}
}
