package environment

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"subagy/internal/job"
)

// Sizes of the part of a command's output that goes into results and prompts.
const (
	passedTail = 300
	failedTail = 1500
	failedLead = 1500
)

var failureWords = []string{"FAIL", "not ok", "rror", "panic", "ssert", "✖", "✗", "enied"}

// excerpt returns the useful part of a command's output: its end and, since
// test runners report a failure where it happens, the first lines that tell of one.
func excerpt(output string, passed bool) string {
	size := failedTail
	if passed {
		size = passedTail
	} else if len(output) <= failedTail+failedLead {
		size = len(output)
	}
	cut := max(0, len(output)-size)
	if next := strings.IndexByte(output[cut:], '\n'); cut > 0 && next >= 0 && next < size/2 {
		cut += next + 1
	}

	var lead strings.Builder
	following := 0
	for line := range strings.Lines(output[:cut]) {
		if passed || lead.Len() >= failedLead {
			break
		}
		for _, word := range failureWords {
			if strings.Contains(line, word) {
				following = 5
			}
		}
		if following--; following >= 0 {
			lead.WriteString(job.Clip(strings.TrimSuffix(line, "\n"), 300) + "\n")
		}
	}
	if cut > 0 {
		lead.WriteString("[…]\n")
	}
	return strings.TrimSpace(strings.Map(legible, job.Uncolored(lead.String()+output[cut:])))
}

// legible drops what tells a reader nothing, and takes six bytes in JSON.
func legible(r rune) rune {
	if r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}
