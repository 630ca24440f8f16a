package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Forecast prints the order to merge jobs in, and ends with the commands for it.
func (v *View) Forecast(f *reply.Forecast) error {
	shape := *f
	shape.Order, shape.Conflicts = job.OrEmpty(f.Order), job.OrEmpty(f.Conflicts)
	shape.SyncCommands = job.OrEmpty(f.SyncCommands)
	shape.NeedSync, shape.Commands = job.OrEmpty(f.NeedSync), job.OrEmpty(f.Commands)
	return v.show(shape, func(p *page) {
		if len(f.Order)+len(f.Moved) == 0 {
			p.text(plain.of("No finished jobs are waiting to be merged."))
			p.next(step{"See every job", "sub-agy list"})
			return
		}
		ids := shorten(f.Order, func(id string) string { return id })
		target := cmp.Or(branchName(f.Target), "HEAD")
		p.heading("Order to merge into " + target)
		for i, id := range f.Order {
			mark := plain.of("")
			if slices.Contains(f.NeedSync, id) {
				mark = yellow.of("  (needs a sync)")
			}
			number := padLeft(fmt.Sprint(i+1), len(fmt.Sprint(len(f.Order))))
			p.line(dim.of("  "+number+". "), bold.of(ids.of(id)), mark, plain.of("  "+Clean(f.Titles[id])))
		}
		p.clashes(f.Conflicts, ids, target)
		if c := f.Combined; c != nil {
			p.heading("Merged together: " + job.Few(ids.all(c.Jobs)))
			p.line(indented(badge(job.Done, c.Verdict)))
			p.combined(c)
		}
		p.merges(f, ids)
	})
}

func (p *page) clashes(clashes []reply.Clash, ids shortIDs, target string) {
	p.gap()
	if len(clashes) == 0 {
		p.text(plain.of("No conflicts."))
		return
	}
	p.heading("Conflicts")
	for _, clash := range clashes {
		sides := ids.all(clash.Jobs)
		if len(sides) == 1 {
			sides = append(sides, target)
		}
		p.hang(yellow.of("  ! "), plain.of(join(": ", strings.Join(sides, " and "), Clean(job.Few(clash.Files)))))
	}
}

func (p *page) merges(f *reply.Forecast, ids shortIDs) {
	commands := func(title string, lines []string) {
		if len(lines) > 0 {
			p.heading(title)
		}
		for _, line := range lines {
			p.whole(plain.of("  "), cyan.of(line))
		}
	}
	var verifies []string
	for _, id := range f.Moved {
		verifies = append(verifies, verifyStep(ids.of(id)).command)
	}
	commands("These branches have moved since their verdicts; have them judged again", verifies)
	syncs := f.SyncCommands
	if len(f.Commands) == 0 {
		commands("Resolve the conflicts first", syncs)
		return
	}
	commands("Once the others are merged, sync what conflicts", syncs)
	if f.Combined != nil && f.Combined.Verdict == job.Fail {
		commands("These merge cleanly, but together they fail the checks", f.Commands)
	} else {
		commands("Merge in this order", f.Commands)
		if len(f.MayLand) == len(f.Commands) {
			commands("Or land them, as one commit each", []string{landStep(strings.Join(ids.all(f.MayLand), " ")).command})
		}
	}
}
