//go:build toolchains

package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// follow saves a plan, on which the stand-in runs script, and types the lines of a manual's examples.
func (w *world) follow(examples []example, file, plan, script string) {
	w.t.Helper()
	if err := os.WriteFile(filepath.Join(w.repo, file), []byte(plan+"```standin\n"+script+"\n```\n"), 0o644); err != nil {
		w.t.Fatal(err)
	}
	id := ""
	for _, e := range examples {
		for line := range strings.Lines(e.text) {
			id = cmp.Or(id, regexp.MustCompile(`j-\d{8}-\d{6}-\w{4}`).FindString(w.sh(strings.ReplaceAll(line, "ID", id))))
		}
	}
}

func smallModule(t *testing.T) *world {
	w := newWorld(t).project(map[string]string{
		"go.mod": "module m\n\ngo 1.21\n", "text/text.go": "package text\n",
		"text/text_test.go": "package text\n\nimport \"testing\"\n\nfunc TestOld(t *testing.T) {}\n",
	})
	w.useGo()
	return w
}

func TestReadmesFirstJobWorks(t *testing.T) {
	t.Parallel()
	w := smallModule(t)
	w.follow(examplesIn(t, "README.md", "sh")[2:3], "plan.md", examplesIn(t, "README.md", "markdown")[0].text, `echo "Run the tests ($TURN)." >> CONTRIBUTING.md`)
	if got := w.sh("cat CONTRIBUTING.md; git branch --list 'agy/*'; git status --porcelain"); got != "Run the tests (1).\nRun the tests (2).\n?? .subagy.toml\n?? plan.md" {
		t.Errorf("it ends with:\n%s", got)
	}
}

func TestTheGuideWorksAsWritten(t *testing.T) {
	t.Parallel()
	w := smallModule(t)
	const script = `printf 'package text\n\nfunc Slug(string) int { return %s }\n' $TURN >text/slug.go
printf 'package text\n\nimport "testing"\n\nfunc TestSlug(t *testing.T) {\n\tif Slug("") != %s {\n\t\tt.Fail()\n\t}\n}\n' $TURN >text/slug_test.go`
	w.follow(examplesIn(t, "guide.md", "sh"), "slug.md", examplesIn(t, "guide.md", "markdown")[0].text, script)
	if got := w.sh("git log -1 --format=%s; grep -c 'return 2' text/slug.go; git branch --list 'agy/*'"); got != "Add Slug\n1" {
		t.Errorf("it ends with:\n%s", got)
	}
}
