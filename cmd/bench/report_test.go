package main

import (
	"strings"
	"testing"
)

func TestGoalsAreJudgedOnMedians(t *testing.T) {
	t.Parallel()
	for want, r := range map[string]row{
		"x | 10.0 ms | 40.0 ms (4.00x) | 4x: met":                                     {goal: goal{times: 4}, samples: [contenders]samples{ours: {900, 9, 10}, peer: {30, 50}}},
		"x | 11.0 ms | 40.0 ms (3.64x) | 4x: **not met**":                             {goal: goal{times: 4}, samples: [contenders]samples{ours: {11}, peer: {40}}},
		"x | 0.00 ms | 3.00 ms | 50x: met":                                            {goal: goal{times: 50}, samples: [contenders]samples{ours: {0}, peer: {3}}},
		"x | 1.30 ms | 2.60 ms (2.00x) | 3x: **not met**; under 1.25 ms: **not met**": {goal: goal{times: 3, under: 1.25, overBaseline: true}, samples: [contenders]samples{ours: {1.3}, baseline: {2.6}}},
		"x | 60.0 ms | 4x: no peer; under 50 ms: **not met**":                         {goal: goal{times: 4, under: 50}, samples: [contenders]samples{ours: {60}}},
	} {
		r.label, r.unit = "x", "ms"
		if _, lines := compare([]*row{&r}); strings.Join(lines[0], " | ") != want {
			t.Errorf("got %q, want %q", lines[0], want)
		}
	}
}

func TestTimeMayGrowOnlyWithOutput(t *testing.T) {
	t.Parallel()
	for output, met := range map[int]bool{1000: true, 100: false} {
		table := growthTable{rows: []*growthRow{{ms: [2]samples{{20}, {200}}, output: [2]int{100, output}}}}
		if line := table.lines()[1]; line[len(line)-1] != verdict(met) {
			t.Errorf("with an output of %d: %q", output, line)
		}
	}
}
