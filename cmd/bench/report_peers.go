package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// goal is what a row must show; a zero field asks nothing.
type goal struct {
	times float64 // the peer's figure over ours
	under float64 // our own figure

	overBaseline bool // times is against the baseline instead
}

// row is a line of the headline table. Subjects may add to it at once.
type row struct {
	label, unit string
	goal        goal
	samples     [contenders]samples
}

func (r *row) add(s *subject, value float64) { r.samples[s.who] = append(r.samples[s.who], value) }

// compare lays the rows out, with a column for each contender that took part.
func compare(rows []*row) (header []string, lines [][]string) {
	var columns []contender
	header = []string{"Median"}
	for who, name := range [contenders]string{ours: "sub-agy", baseline: "Baseline", peer: "Peer", pueue: "pueue", bareGit: "Bare git"} {
		if slices.ContainsFunc(rows, func(r *row) bool { return len(r.samples[who]) > 0 }) {
			columns, header = append(columns, contender(who)), append(header, name)
		}
	}
	for _, r := range rows {
		if len(r.samples[ours]) > 0 {
			cells := []string{r.label}
			for _, who := range columns {
				cells = append(cells, r.cell(who))
			}
			lines = append(lines, append(cells, r.judge()))
		}
	}
	return append(header, "Goal"), lines
}

func (r *row) cell(who contender) string {
	if len(r.samples[who]) == 0 {
		return ""
	}
	value, own := r.samples[who].median(), r.samples[ours].median()
	if who == ours || own <= 0 {
		return figure(value) + " " + r.unit
	}
	return fmt.Sprintf("%s %s (%sx)", figure(value), r.unit, figure(value/own))
}

func (r *row) judge() string {
	var parts []string
	own := r.samples[ours].median()
	if r.goal.times > 0 {
		result, other := "no peer", r.samples[peer]
		if r.goal.overBaseline {
			result, other = "no baseline", r.samples[baseline]
		}
		if len(other) > 0 {
			result = verdict(own*r.goal.times <= other.median())
		}
		parts = append(parts, fmt.Sprintf("%gx: %s", r.goal.times, result))
	}
	if r.goal.under > 0 {
		parts = append(parts, fmt.Sprintf("under %s %s: %s", humanize.Commaf(r.goal.under), r.unit, verdict(own < r.goal.under)))
	}
	return strings.Join(parts, "; ")
}
