package main

import "fmt"

const (
	slack      = 1.5 // how much faster than its output a time may seem to grow, for noise
	jitterMS   = 5
	mostMB     = 50
	growthRule = "A time meets its goal if it grows no more than its output does, allowing half as much again and 5 ms for noise. " +
		"The output of a job's own steps, and of `review`, `sync` and `cleanup`, is the files or events that they handle. " +
		"A result or a prompt may not grow, and no supervisor may pass 50 MB."
)

// growthTable holds one wide scenario. Each pair is the usual size, then ten times that.
type growthTable struct {
	what  string
	sizes [2]int
	rows  []*growthRow
	peak  [2]float64 // the most MB that a supervisor had resident
	texts []text
}

// text is something that an agent or a planner must read, and its bytes.
type text struct {
	label string
	bytes [2]int
}

type growthRow struct {
	label  string
	ms     [2]samples
	output [2]int
}

func (t *growthTable) row(label string) *growthRow {
	for _, r := range t.rows {
		if r.label == label {
			return r
		}
	}
	t.rows = append(t.rows, &growthRow{label: label})
	return t.rows[len(t.rows)-1]
}

func (t *growthTable) lines() [][]string {
	lines := [][]string{{fmt.Sprintf("**%s, then %s %s**", count(t.sizes[0]), count(t.sizes[1]), t.what), "", "", "", "", ""}}
	for _, r := range t.rows {
		if len(r.ms[1]) == 0 { // the scenario broke
			continue
		}
		usual, large := r.ms[0].median(), r.ms[1].median()
		output := float64(max(r.output[1], 1)) / float64(max(r.output[0], 1))
		lines = append(lines, []string{
			r.label, figure(usual) + " ms", figure(large) + " ms", figure(large/usual) + "x", figure(output) + "x",
			verdict(large <= usual*max(output, 1)*slack+jitterMS),
		})
	}
	for _, text := range t.texts {
		usual, large := float64(text.bytes[0])/1000, float64(text.bytes[1])/1000
		lines = append(lines, []string{text.label, figure(usual) + " kB", figure(large) + " kB", figure(large/usual) + "x", "", verdict(large > 0 && large <= usual*slack)})
	}
	if usual, large := t.peak[0], t.peak[1]; usual > 0 && large > 0 {
		lines = append(lines, []string{
			"A supervisor's peak memory (RSS)", figure(usual) + " MB", figure(large) + " MB", figure(large/usual) + "x", "",
			verdict(max(usual, large) <= mostMB),
		})
	}
	return lines
}
