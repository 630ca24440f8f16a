package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var testFile = regexp.MustCompile(`(^|/)(tests?|testdata)/|_test\.go$`)

// replay has an agent hand in real fixes, and exit at once. Each clone's git
// config names its suite in replay.check, and its fixes in replay.fixes.
func replay(b *bench) {
	if b.replay == "" {
		return
	}
	clones := must(filepath.Glob(filepath.Join(b.replay, "*", ".git")))
	if len(clones) == 0 {
		failf("%s holds no clones", b.replay)
	}
	all := b.report.verdictRow("Real fixes", "runs", goal{under: 1.5})
	for _, clone := range clones {
		clone = filepath.Dir(clone)
		subjects := b.subjects(0, 3, ours, baseline)
		for _, s := range subjects {
			if s.repo = clone; s.who == baseline { // its sandbox keeps some suites from running
				s.configure(3, "off")
			}
			s.write(".npmrc", "update-notifier=false\n")
			s.useTools(filepath.Join(clone, ".venv", "bin"))
		}
		own := b.report.verdictRow("Of those, in "+filepath.Base(clone), "runs", goal{})
		replayClone(subjects, all, own)
	}
	all.label += fmt.Sprintf(", %d of them", len(all.samples[ours]))
}

// replayClone gives each fix to every subject, all of which have the same repository.
func replayClone(subjects []*subject, rows ...*row) {
	user := subjects[0]
	setting := func(key string) string { return user.runGit("config", "--local", "replay."+key).text() }
	checkOut := func(commit string) { user.runGit("checkout", "--quiet", "--force", "--detach", commit) }
	suite, fixes := setting("check"), strings.Fields(setting("fixes"))
	for i, fix := range fixes[:min(len(fixes), user.size(len(fixes), 1))] {
		if checkOut(fix + "^"); i == 0 {
			user.bare(suite) // to warm its caches
		}
		checkOut(fix)
		bare := user.bare(suite)
		checkOut(fix + "^")
		tests := slices.DeleteFunc(strings.Split(user.runGit("diff", "--name-only", fix+"^", fix).text(), "\n"), func(name string) bool { return !testFile.MatchString(name) })
		patch := user.runGit("diff", "--binary", fix+"^", fix).stdout.head
		for _, s := range subjects {
			o := s.scripted(`git apply "$0.patch"`)
			check(os.WriteFile(o.Script(s.home)+".patch", patch, 0o600))
			ms := s.toPass(o, suite, tests...)
			for _, r := range rows {
				r.add(s, ms/bare)
			}
			s.call("cleanup", "--force", "--delete-branch", s.latest.id)
		}
	}
}
