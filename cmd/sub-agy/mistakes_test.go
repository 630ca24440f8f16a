package main

import (
	"strings"
	"testing"

	"subagy/internal/reply"
)

func TestSlipsAreToldWhatWasMeant(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start("A job")
	w.result(id)
	w.sh("mkdir plans; echo One > plans/a.md; echo Two > plans/b.md")

	for line, want := range map[string]string{
		"run --plna x":                   "run has no flag --plna\nDid you mean --plan?",
		"list -x":                        "list has no flag -x\nSee: sub-agy list --help",
		"logs":                           "Did you mean tail?",
		"completion powershell":          "needs `bash`, `zsh` or `fish`",
		"run plans/a.md plans/b.md":      "Use: sub-agy run --plan plans/a.md plans/b.md",
		"run --plan plans/a.md and-more": `unexpected argument "and-more"`,
		"run --plan plans":               "it is a folder",
		"review " + id[len(id)-4:]:       "Use: sub-agy review --job " + id[len(id)-4:],
	} {
		if r := w.try(strings.Fields("--pretty " + line)...); r.code == 0 || !strings.Contains(r.stderr, want) {
			t.Errorf("%s: exit %d, want %q in:\n%s", line, r.code, want, r.stderr)
		}
	}
}

func TestPlansMayComeFromAShellsWildcard(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo One > ../a.md; printf -- '---\nchecks: test -d .\n---\nTwo\n' > ../b.md; echo edit > uncommitted`)

	var plans []reply.DryRun
	if w.must(&plans, "run", "--plan", "../a.md", "../b.md", "--dry-run"); len(plans) != 2 || plans[1].Plan.Title != "Two" {
		t.Errorf("it read %+v", plans)
	}
	said := w.try("run", "--plan", "../a.md", "../b.md", "--wait", "--max-repairs", "0", "--pretty").stderr
	if strings.Count(said, "uncommitted edits") != 1 || !strings.Contains(said, `"One": There are no checks`) {
		t.Errorf("a shared warning should come once, and any other name its job:\n%s", said)
	}
}
