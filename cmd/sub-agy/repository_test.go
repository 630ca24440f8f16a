package main

import (
	"strings"
	"testing"
)

func TestARenameThatChangesOnlyCaseIsSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("git config core.ignoreCase true") // as git sets it on macOS
	id := w.start(scripted("checks: ['ls | grep -x Readme.md']", "mv README.md Readme.md"))
	if judged(t, w.result(id), "pass"); w.sh("git ls-tree --name-only agy/"+id) != "Readme.md" {
		t.Errorf("the branch has %q", w.sh("git ls-tree --name-only agy/"+id))
	}
}

func TestASharedRepositoryStaysWritableByItsGroup(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("git config core.sharedRepository group; chmod -R g+w .git")
	judged(t, w.result(w.start(scripted(wantsGood, "echo good >out"))), "pass")
	if closed := w.sh("find .git -type d ! -perm -g+w"); closed != "" {
		t.Errorf("others cannot write %q", strings.Fields(closed))
	}
}
