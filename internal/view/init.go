package view

import (
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Init prints the checks that `init` found, and why it left any out.
func (v *View) Init(found *reply.Init) error {
	return v.show(found, func(p *page) {
		file := filepath.Base(found.Path)
		switch {
		case found.Written:
			p.headline(green.of("+ ready"), "wrote "+file)
		case found.OK:
			p.headline(green.of("+ ready"), file+" was there already, and its checks pass")
		case found.Existed:
			p.headline(red.of("! not ready"), "the checks in "+file+" fail in a job's tree")
		default:
			p.headline(red.of("! not ready"), "no check works in a job's tree, so nothing was written")
		}
		p.gap()
		p.list(dim.of("Setup"), found.Setup)
		p.list(dim.of("Checks"), found.Checks)
		passed := 0
		for _, tried := range found.Tried {
			title := "Left out"
			if tried.Kept {
				passed, title = passed+tried.TestsPassed, "Fails on your last commit"
			}
			if !tried.Kept || !tried.Passed {
				p.checks(title, []job.Check{tried.Check})
				p.hang(plain.of("    "), plain.of(tried.Hint))
			}
		}
		if p.gap(); passed > 0 {
			p.text(plain.of(english.Plural(passed, "test passes", "tests pass") + " on your last commit."))
		}
		if found.Written && slices.ContainsFunc(found.Tried, func(t reply.Tried) bool { return t.Kept && !t.Passed }) {
			p.text(plain.of("No job is blamed for the tests that fail there, but none gets a clean pass until they are mended."))
		}
		if found.OK {
			p.next(runStep)
		} else {
			p.next(step{"Mend that, or write the checks in " + file + ", then", "sub-agy init"})
		}
	})
}

// CachesDiscarded prints that `cleanup --caches` has done its work.
func (v *View) CachesDiscarded() error {
	return v.show(struct {
		Removed bool `json:"caches_removed"`
	}{true}, func(p *page) {
		p.hang(sign(true), plain.of("Removed this project's check trees and caches. Its next checks start from clean."))
	})
}
