package view

import "subagy/internal/job"

// CheckProgress tells a person who waits for a command how its checks are going.
type CheckProgress struct{ v *View }

// CheckProgress returns one that prints to stderr, and only for a terminal.
func (v *View) CheckProgress() CheckProgress { return CheckProgress{v} }

func (c CheckProgress) say(text string) {
	if c.v.opts.Live {
		_ = c.v.print(c.v.errOut, func(p *page) { p.line(dim.of(text)) }) // the outcome reports a dead terminal
	}
}

// Waiting says whose checks come first.
func (c CheckProgress) Waiting(id string) { c.say(behind(alone.of(id))) }

// Running says what runs now.
func (c CheckProgress) Running(what string) { c.say("checking: " + what) }

// Checked has nothing to add, since the outcome lists the checks.
func (CheckProgress) Checked(job.Check) {}

// behind words a wait for the checks of the job with this id, or of a command for "".
func behind(id string) string {
	if id == "" {
		return "waits for another command's checks"
	}
	return "waits for the checks of " + id
}
