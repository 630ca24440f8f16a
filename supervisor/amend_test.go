package supervisor

import (
	"strings"
	"testing"

	"subagy/internal/job"
)

func TestOnlyANewTaskNeedsTheAgent(t *testing.T) {
	old := job.Spec{Plan: job.Plan{Body: "Add a flag.\nTest it."}}
	for _, c := range []struct {
		change  func(*job.Spec)
		want    string
		newTask bool
	}{
		{func(s *job.Spec) { s.Plan.Body = "Add a flag. Test it.\n" }, "", false},
		{func(s *job.Spec) { s.Plan.Body = "Add two flags." }, "task", true},
		{func(s *job.Spec) { s.Plan.Acceptance = []string{"It is quick"} }, "acceptance", true},
		{func(s *job.Spec) { s.Plan.Constraints = []string{"No new module"} }, "constraints", true},
		{func(s *job.Spec) { s.Plan.Scope, s.Plan.Checks = []string{"src"}, []string{"make"} }, "scope checks", false},
		{func(s *job.Spec) { s.Plan.ProofWaived = true }, "proof", false},
		{func(s *job.Spec) { s.Plan.ChangesTests = []string{"a_test.go"} }, "changes_tests", false},
		{func(s *job.Spec) { s.Setup = []string{"make deps"} }, ".subagy.toml", false},
	} {
		next := old
		c.change(&next)
		if got := compareSpecs(&old, &next); strings.Join(got.Changed, " ") != c.want || got.NewTask != c.newTask {
			t.Errorf("got %+v, want %q and %v", got, c.want, c.newTask)
		}
	}
}

func TestANewPlanKeepsWhatDispatchSettled(t *testing.T) {
	old := job.Plan{Agent: "codex", After: []string{"a.md"}}
	for _, next := range []job.Plan{{Agent: "claude"}, {Model: "large"}, {BestOf: 2}, {After: []string{"b.md"}}} {
		if _, err := replacePlan(old, next); job.ExitCode(err) != job.ExitUsage {
			t.Errorf("%+v: %v", next, err)
		}
	}
	if got, err := replacePlan(old, job.Plan{Body: "New."}); err != nil || got.Agent != "codex" || len(got.After) != 1 || got.Body != "New." {
		t.Errorf("%+v: %v", got, err)
	}
}
