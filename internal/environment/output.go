package environment

import (
	"regexp"
	"strings"
	"sync"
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

// Fault is a way for a command to fail that may have nothing to do with the code.
type Fault string

// The faults that Diagnose knows.
const (
	CannotStart Fault = "cannot_start"
	Denied      Fault = "denied"
)

var denial = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)permission denied|operation not permitted|read-only file system|\b(EACCES|EPERM|EROFS)\b`)
})

// Diagnose returns the fault that a failed command shows, or "".
func Diagnose(c job.Check) Fault {
	switch {
	case c.Passed:
		return ""
	case c.ExitCode == 126 || c.ExitCode == exitMissing:
		return CannotStart
	case denial().MatchString(c.OutputTail):
		return Denied
	}
	return ""
}

// Hint says what the user can do about a command that fails whatever the code.
func (f Fault) Hint() string {
	switch f {
	case CannotStart:
		return "A program or file that it needs is missing from the job's tree. Check its spelling. List ignored files in .worktreeinclude, " +
			"install tools with setup in .subagy.toml, or pass variables with env_pass in your config."
	case Denied:
		return "The sandbox may have denied it. If it has to write outside the job's tree, add that folder to sandbox_writable in your config. " +
			"Checks cannot read the agent's worktree, or your checkout's copies of the changed files, so use relative paths."
	}
	return "If it works in your checkout, it may need an ignored file (list it in .worktreeinclude) or a variable (add it to env_pass in your config)."
}
