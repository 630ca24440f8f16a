package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Cleaned prints what `cleanup` removed. The JSON is one object unless many.
func (v *View) Cleaned(c []reply.Cleaned, many bool) error {
	return v.show(oneOrMany(c, many), func(p *page) {
		if len(c) == 0 {
			p.text(plain.of("Nothing to clean up."))
		}
		ids := shorten(c, cleanedID)
		for _, one := range c {
			if one.Kept != "" {
				p.cleaned(yellow.of("! "), one, ids, "kept: "+one.Kept)
			} else {
				p.cleaned(dim.of("- "), one, ids, removed(one))
			}
		}
	})
}

func removed(c reply.Cleaned) string {
	var parts []string
	if c.WorktreeRemoved {
		parts = append(parts, "worktree")
	}
	if c.BranchDeleted {
		parts = append(parts, "branch")
	}
	if c.Purged {
		parts = append(parts, "record")
	}
	if len(parts) == 0 {
		return "nothing to remove"
	}
	return "removed its " + english.WordSeries(parts, "and")
}

// Purge prints what `purge` deleted or would delete, and what it spared.
func (v *View) Purge(purge *reply.Purge) error {
	shape := reply.Purge{DryRun: purge.DryRun, Purged: job.OrEmpty(purge.Purged), Spared: job.OrEmpty(purge.Spared)}
	return v.show(shape, func(p *page) {
		ids := shorten(slices.Concat(purge.Purged, purge.Spared), cleanedID)
		purged, spared := "Purged", "Spared"
		if purge.DryRun {
			purged, spared = "Would purge", "Would spare"
		}
		p.heading(fmt.Sprintf("%s %s", purged, count(len(purge.Purged), "job")))
		for _, one := range purge.Purged {
			p.cleaned(plain.of("  "), one, ids, "")
		}
		if len(purge.Spared) > 0 {
			p.heading(fmt.Sprintf("%s %s", spared, count(len(purge.Spared), "job")))
		}
		for _, one := range purge.Spared {
			p.cleaned(plain.of("  "), one, ids, one.Kept)
		}
		if purge.DryRun && len(purge.Purged) > 0 {
			p.gap()
			p.text(dim.of("Nothing was deleted. To purge, run the same command without --dry-run."))
		}
	})
}

func (p *page) cleaned(mark span, c reply.Cleaned, ids shortIDs, what string) {
	id := ids.of(c.JobID)
	p.line(mark, bold.of(id), plain.of("  "+cmp.Or(Clean(c.Title), "(untitled)")))
	p.hang(plain.of(spaces(columns(mark.text)+len(id)+gutter)), dim.of(what))
}

func cleanedID(c reply.Cleaned) string { return c.JobID }
