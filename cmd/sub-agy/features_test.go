package main

import (
	"os"
	"strings"
	"testing"
)

func TestFeaturesPageShowsWhatItsStoryRuns(t *testing.T) {
	t.Parallel()
	story, err := os.ReadFile("testdata/script/six_plans.txt")
	if err != nil {
		t.Fatal(err)
	}
	rest := string(story)
	for _, block := range examplesIn(t, "features.md", "sh") {
		for line := range strings.Lines(block.text) {
			var found bool
			if _, rest, found = strings.Cut(rest, " "+line); !found {
				t.Fatalf("the story does not go on to run %s", line)
			}
		}
	}
	for _, block := range examplesIn(t, "features.md", "toml", "yaml") {
		if !strings.Contains(string(story), block.text) {
			t.Errorf("the story has no file with:\n%s", block.text)
		}
	}
}

func TestASetupThatFailsIsTimedAsSetup(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{".subagy.toml": `setup = ["false"]`})
	id := w.start(scripted("", ""))
	judged(t, w.result(id), "error")

	var timing struct {
		Rounds []struct{ Segments struct{ Queue, Setup *int } }
	}
	if text := w.must(&timing, "timing", id); timing.Rounds[0].Segments.Queue == nil || timing.Rounds[0].Segments.Setup == nil {
		t.Error(text)
	}
}

func TestOnlyEditsThatAJobMissesAreWarnedOf(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("mkdir plans mixed; touch .subagy.toml .worktreeinclude mixed/code.go; echo Do it. | tee plans/a.md mixed/c.md")
	mentions(t, w.must(nil, "run", "--dry-run", "--plan=plans/a.md", "--plan=mixed/c.md"), "uncommitted edits: mixed/. ")
}
