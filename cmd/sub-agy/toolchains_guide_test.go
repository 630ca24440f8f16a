//go:build toolchains

package main

import "testing"

func TestTheGuideWorksAsWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{"go.mod": "module m\n\ngo 1.21\n", "text/text.go": "package text\n"})
	w.env = append(w.env, "GOCACHE="+needs(t, "go", "env", "GOCACHE"), "GOPROXY=off", "GOTOOLCHAIN=local")
	const script = `printf 'package text\n\nfunc Slug(string) int { return %s }\n' $TURN >text/slug.go
printf 'package text\n\nimport "testing"\n\nfunc TestSlug(t *testing.T) {\n\tif Slug("") != %s {\n\t\tt.Fail()\n\t}\n}\n' $TURN >text/slug_test.go`
	w.follow(examplesIn(t, "guide.md", "sh"), "slug.md", examplesIn(t, "guide.md", "markdown")[0].text, script)
	if got := w.sh("git log -1 --format=%s; grep -c 'return 2' text/slug.go; git branch --list 'agy/*'"); got != "Add Slug\n1" {
		t.Errorf("it ends with:\n%s", got)
	}
}
