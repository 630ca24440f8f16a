package review

import (
	"path/filepath"
	"slices"
	"testing"

	"subagy/internal/job"
)

func TestOnlyAWholeReviewWithNothingSeriousApproves(t *testing.T) {
	fine := &job.Review{Verdict: job.Approve}
	with := func(severity string) *job.Review {
		return &job.Review{Verdict: job.Approve, Findings: []job.Finding{{Severity: severity}}}
	}
	skipped := []job.Skipped{{File: "logo.png", Reason: "binary"}}
	for name, c := range map[string]struct {
		parts   []*job.Review
		skipped []job.Skipped
		want    string
	}{
		"every part approves": {[]*job.Review{fine, with("medium")}, nil, job.Approve},
		"one part objects":    {[]*job.Review{{Verdict: job.NeedsAttention}, fine}, nil, job.NeedsAttention},
		"a high finding":      {[]*job.Review{fine, with("high")}, nil, job.NeedsAttention},
		"a file was skipped":  {[]*job.Review{fine}, skipped, job.NeedsAttention},
		"all were skipped":    {nil, skipped, job.NeedsAttention},
	} {
		if got := Merge(&job.ReviewSpec{Skipped: c.skipped}, c.parts, t.TempDir()); got.Verdict != c.want {
			t.Errorf("%s: got %s", name, got.Verdict)
		}
	}
}

func TestLocationsAreChecked(t *testing.T) {
	root := filepath.Join(t.TempDir(), "root")
	sh(t, filepath.Dir(root), "mkdir root; seq 9 > outside; cd root; seq 9 > changed; printf '1\n2' > other; ln -s .. up; mkfifo pipe")
	spec := &job.ReviewSpec{Lines: map[string]int{"changed": 3, "deleted": 0}}
	for _, c := range []struct {
		file       string
		start, end int
		ok         bool
	}{
		{"changed", 1, 3, true},
		{"changed", 1, 4, false}, // as frozen, not as it is now
		{"changed", 3, 2, false},
		{"./changed", 1, 1, true},
		{"b/changed", 1, 1, true},
		{root + "/changed", 1, 1, true},
		{"other", 2, 2, true},
		{"other", 3, 3, false},
		{"deleted", 1, 1, false},
		{"../outside", 1, 1, false},
		{"up/outside", 1, 1, false},
		{"pipe", 1, 1, false},
	} {
		f := job.Finding{File: c.file, LineStart: c.start, LineEnd: c.end}
		if locate(&f, spec, root); f.LocationOK != c.ok {
			t.Errorf("%+v: got %v", c, f.LocationOK)
		}
	}
}

func FuzzRead(f *testing.F) {
	const finding = `{"severity":"low","title":"","body":"","file":"f","line_start":1,"line_end":1,"confidence":1,"recommendation":""}`
	for _, seed := range []string{
		"", "null", `{"verdict":"approve"}`,
		`{"verdict":"approve","summary":"","next_steps":[],"findings":[` + finding + `]}`,
		`{"verdict":"approve","summary":"","next_steps":[],"findings":[],"Verdict":"other"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		part, err := Read(raw)
		if err != nil {
			return
		}
		if part.Verdict != job.Approve && part.Verdict != job.NeedsAttention {
			t.Errorf("the verdict is %q", part.Verdict)
		}
		for _, found := range part.Findings {
			if !slices.Contains(job.Severities, found.Severity) || found.LineStart < 1 || found.LocationOK {
				t.Errorf("a finding is %+v", found)
			}
		}
	})
}

func TestAnUnmetCriterionIsAHighFinding(t *testing.T) {
	r := &job.Review{Criteria: []job.Criterion{{Met: true}, {}}}
	if critical, high := Reaches(r, "critical"), Reaches(r, "high"); critical != 0 || high != 1 {
		t.Errorf("%d are critical, and %d high", critical, high)
	}
}
