package plan

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"subagy/internal/job"
)

func corpus(t testing.TB) []string {
	t.Helper()
	files, err := filepath.Glob("testdata/plans/*.md")
	if err != nil || len(files) == 0 {
		t.Fatalf("no plans in testdata: %v", err)
	}
	return files
}

func contents(t testing.TB, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// wantRefusal fails unless err is a usage error with a hint, whose message has want in it.
func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	refusal, ok := errors.AsType[*job.Error](err)
	if !ok || refusal.Code != job.ExitUsage || refusal.Hint == "" || !strings.Contains(refusal.Message, want) {
		t.Errorf("got %#v, want a usage error with a hint and %q", err, want)
	}
}

func TestCorpus(t *testing.T) {
	refusals := map[string]string{
		"27-unclosed.md":      "line 1: the header that starts here is never closed",
		"28-duplicate-key.md": "line 5: scope is given twice, first on line 2",
		"29-misspelt-key.md":  `line 3: unknown key "acceptence", which looks like a slip for "acceptance"`,
		"30-no-task.md":       "line 5: there is a header but no task",
	}
	for _, file := range corpus(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			var want struct {
				Scope, Acceptance, Constraints []string
				Body                           string `json:"body_contains"`
				Error                          string
			}
			if err := json.Unmarshal([]byte(contents(t, strings.TrimSuffix(file, ".md")+".expected.json")), &want); err != nil {
				t.Fatal(err)
			}
			got, err := Parse(contents(t, file))
			if want.Error != "" {
				wantRefusal(t, err, refusals[filepath.Base(file)])
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(got.Scope, want.Scope) || !slices.Equal(got.Acceptance, want.Acceptance) ||
				!slices.Equal(got.Constraints, want.Constraints) || !strings.Contains(got.Body, want.Body) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
			if warnings := Warnings(got); len(warnings) > 0 {
				t.Errorf("false alarm: %q", warnings)
			}
		})
	}
}
