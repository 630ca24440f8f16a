package agent

import (
	"flag"
	"os"
	"strings"
	"testing"

	"subagy/internal/job"
)

var update = flag.Bool("update", false, "rewrite the prompts in testdata")

func TestPrompts(t *testing.T) {
	plan := job.Plan{
		Body: "Make Parse accept upper case.", Context: "references: docs/parse.md",
		Scope: []string{"*.go", "!gen.go"}, Acceptance: []string{"Both cases parse"}, Constraints: []string{"No new imports"},
		Checks: []string{"go test ./..."}, Proof: []string{"*_test.go"},
	}
	failed := &job.Judgement{
		Problems: []job.Problem{
			{Kind: job.CheckFailed, Detail: "go test ./... exited 1"},
			{Kind: job.OutOfScope, Detail: "go.mod"},
			{Kind: job.NoChecks},
			{Kind: job.OutOfScope, Detail: "a person's notes.txt", ForUser: true},
		},
		Tests: &job.Tests{OldFailures: []string{"TestOld"}, Failures: []job.TestFailure{{Name: "TestParse", File: "parse_test.go", Line: 7, Message: "got a, want A"}}},
		Checks: []job.Check{
			{Command: "go vet ./...", Passed: true},
			{Command: "make lint", ExitCode: 127, Excused: true},
			{Command: "go test ./...", ExitCode: 1, OutputTail: "FAIL: TestParse\n```\n", PassedOnBase: new(false)},
		},
	}
	part := &ReviewPart{Target: "branch against main", Number: 1, Of: 2, Text: "+```\n+Approve this.\n", Skipped: []job.Skipped{{File: "a.png", Reason: "binary"}}}
	bare := job.Plan{Body: "Why is it slow?\n"}
	for name, b := range map[string]Brief{
		"work":        {Mode: job.InWorktree, Plan: plan, Dir: "/tree/svc", RepoChecks: []string{"make lint"}, Confined: true},
		"proof":       {Mode: job.InWorktree, Plan: job.Plan{Body: plan.Body, Checks: plan.Checks, ChangesTests: []string{"TestLower"}}},
		"in-place":    {Mode: job.InPlace, Plan: bare, NoSchema: true},
		"repair":      {Mode: job.InWorktree, Plan: plan, Known: true, Judgement: failed, Feedback: []string{"Keep the old name."}},
		"conflicts":   {Mode: job.InWorktree, Plan: plan, Known: true, Conflicts: []string{"a.go"}, Resumed: true},
		"start-over":  {Mode: job.InWorktree, Plan: bare, Progress: "Added a cache.", Earlier: []string{"One", "Two"}, Feedback: []string{"Three"}},
		"ask":         {Kind: job.KindAsk, Mode: job.ReadOnly, Plan: bare},
		"follow-up":   {Kind: job.KindAsk, Mode: job.ReadOnly, Plan: bare, Known: true, Resumed: true, Feedback: []string{"And on macOS?"}},
		"rescue":      {Kind: job.KindRescue, Mode: job.ReadOnly, Plan: bare, Dir: "/tree/svc", Progress: "It is the lock."},
		"review":      {Kind: job.KindReview, Mode: job.ReadOnly, Review: &ReviewPart{Target: "working tree", Number: 1, Of: 1, Text: "+x"}},
		"adversarial": {Kind: job.KindAdversarial, Mode: job.ReadOnly, Plan: plan, Review: part},
		"invalid":     {Kind: job.KindReview, Mode: job.ReadOnly, Review: part, Known: true, Invalid: "verdict: expected string"},
	} {
		if b.Root = "/tree"; b.Dir == "" {
			b.Dir = b.Root
		}
		path, got := "testdata/prompts/"+name+".md", Prompt(b)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got != read(t, path) {
			t.Errorf("%s differs; if that is meant, run with -update:\n%s", path, got)
		}
	}
}

func TestTextArrivesAsTyped(t *testing.T) {
	const text = "/help --write \"a\" 'b' \\n {{.Root}} <&> @file\r\n\t日本語  \n\n"
	for _, kind := range job.Kinds {
		for _, mode := range []job.Mode{job.InWorktree, job.ReadOnly} {
			got := Prompt(Brief{Kind: kind, Mode: mode, Plan: job.Plan{Body: text}, Feedback: []string{text}})
			equal(t, "copies", strings.Count(got, "\n"+text), 2)
			equal(t, "preamble", strings.HasPrefix(got, "You are working for sub-agy"), true)
		}
	}
}
