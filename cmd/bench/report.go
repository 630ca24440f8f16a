package main

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// report is all that has been measured.
type report struct {
	setting  string
	rows     []*row
	verdicts []*row
	growth   []*growthTable
	calls    [][]string
}

func (r *report) row(label, unit string, g goal) *row {
	r.rows = append(r.rows, &row{label: label, unit: unit, goal: g})
	return r.rows[len(r.rows)-1]
}

// verdictRow is a row of the table whose goals are against the baseline.
func (r *report) verdictRow(label, unit string, g goal) *row {
	g.overBaseline = true
	r.verdicts = append(r.verdicts, &row{label: label, unit: unit, goal: g})
	return r.verdicts[len(r.verdicts)-1]
}

func (r *report) count(label string, calls []call) {
	var gits, fsyncs int
	for _, c := range calls {
		if c.program == "" {
			fsyncs++
		} else if filepath.Base(c.program) == "git" {
			gits++
		}
	}
	r.calls = append(r.calls, []string{label, strconv.Itoa(gits), strconv.Itoa(fsyncs)})
}

func (r *report) print(w io.Writer) {
	fmt.Fprintln(w, r.setting)
	header, lines := compare(r.verdicts)
	table(w, "Verdicts", "A figure in runs is the time from the agent's exit to a pass, over one warm run of the suite in the checkout. Goals in times are against the baseline.", header, lines)
	header, lines = compare(r.rows)
	table(w, "Beside the peers", "A figure in brackets is that column's over ours. Goals in times are against the peer.", header, lines)

	lines = nil
	for _, t := range r.growth {
		lines = append(lines, t.lines()...)
	}
	table(w, "At ten times the size", growthRule, []string{"Median", "Usual", "Ten times", "Growth", "Output's growth", "Goal"}, lines)
	table(w, "Calls on each path", "Counted by strace, over every process that the command starts.", []string{"Path", "Git processes", "Fsyncs"}, r.calls)
}

func table(w io.Writer, title, note string, header []string, lines [][]string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(w, "\n## %s\n\n%s\n\n| %s |\n|---|%s\n", title, note, strings.Join(header, " | "), strings.Repeat("--:|", len(header)-1))
	for _, cells := range lines {
		fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
	}
}

func count(n int) string { return humanize.Comma(int64(n)) }

// figure shows about as many digits as a median deserves.
func figure(value float64) string {
	switch size := math.Abs(value); {
	case size >= 100:
		return count(int(math.Round(value)))
	case size >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**not met**"
}
