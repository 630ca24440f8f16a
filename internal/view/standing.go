package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"subagy/internal/job"
)

// badge is a mark and a word for where a job stands: its verdict if it has
// one, else its state. The mark carries the meaning where colour is off.
func badge(state job.State, verdict job.Verdict) span {
	switch state {
	case job.Queued:
		return dim.of("○ queued")
	case job.Running:
		return cyan.of("● running")
	case job.Errored:
		return red.of("! error")
	case job.Interrupted:
		return yellow.of("! interrupted")
	case job.Done:
		switch verdict {
		case job.Pass:
			return green.of("✓ pass")
		case job.Fail:
			return red.of("✗ fail")
		case job.Unverified:
			return yellow.of("? unverified")
		}
		return plain.of("• done")
	}
	return dim.of("- " + string(state))
}

var acceptedBadge = cyan.of("+ accepted")

func badgeOf(j *job.Job) span {
	switch {
	case j.Landed:
		return dim.of("→ landed")
	case j.State == job.Done && j.Progress.Accepted:
		return acceptedBadge
	}
	return badge(j.State, j.Progress.Verdict)
}

// tick stands for a verdict, and for nothing else.
func tick(passed bool) span {
	if passed {
		return green.of("✓ ")
	}
	return red.of("✗ ")
}

// sign leads a finding that is no verdict.
func sign(good bool) span {
	if good {
		return green.of("+ ")
	}
	return red.of("! ")
}

// checkMark leads a check. It is a word, since a job whose checks pass may still fail, and ✓ and ✗ are for its verdict.
func checkMark(passed bool) span {
	if passed {
		return green.of("passed ")
	}
	return red.of("failed ")
}

// doing says what an active job is doing, or why it waits.
func doing(j *job.Job, ids shortIDs, now time.Time) string {
	if j.CancelRequested {
		return "stopping"
	}
	activity := Clean(j.Progress.Activity)
	switch j.Phase() {
	case job.AwaitingSlot:
		return inLine(j.Position)
	case job.AwaitingJobs:
		return "waits for " + cmp.Or(job.Few(ids.all(j.Awaited())), "other jobs")
	case job.AwaitingQuota:
		if j.HeldUntil.IsZero() {
			return "waits for quota"
		}
		return "quota resets " + due(j.HeldUntil, now)
	case job.Preparing:
		return join(": ", "setting up", activity)
	case job.AwaitingChecks:
		return behind(ids.of(j.Progress.Behind))
	case job.Competing:
		return "its candidates are at work: " + job.Few(ids.all(j.Awaited()))
	case job.Reviewing:
		return join(": ", "in review", activity)
	case job.Checking:
		return join(": ", "checking", activity)
	}
	return "agent: " + cmp.Or(activity, Clean(j.Progress.Summary), "thinking")
}

func inLine(position int) string {
	switch position {
	case 0:
		return "waits for a slot"
	case 1:
		return "waits for a slot, next in line"
	}
	return fmt.Sprintf("waits for a slot, %d ahead", position-1)
}

// trouble says what is wrong with a final job, or "".
func trouble(j *job.Job) string {
	if f := j.Progress.Failure; f != nil {
		return join(": ", spoken(f.Reason), Clean(f.Message))
	}
	flaws := make([]string, len(j.Progress.Problems))
	for i, flaw := range j.Progress.Problems {
		flaws[i] = spoken(flaw)
	}
	return strings.Join(slices.Compact(flaws), ", ")
}

// headline opens a page about one job.
func (p *page) headline(mark span, title string, facts ...string) {
	mark.text = Clean(mark.text) + "  "
	p.hang(mark, bold.of(cmp.Or(Clean(title), "(untitled)")))
	line := ""
	for _, fact := range facts {
		if longer := join(" · ", line, fact); columns("  "+longer) <= p.width {
			line = longer
			continue
		}
		p.hang(plain.of("  "), dim.of(line))
		line = fact
	}
	p.hang(plain.of("  "), dim.of(line))
}

// failure prints why a round ended badly, and what to do about it.
func (p *page) failure(f *job.Failure) {
	if f == nil {
		return
	}
	p.gap()
	p.hang(red.of("! "), plain.of(join(": ", spoken(f.Reason), f.Message)))
	if f.ResetsAt != nil && f.ResetsAt.After(p.now) {
		p.hang(plain.of("  "), plain.of("It resets "+due(*f.ResetsAt, p.now)+"."))
	}
	p.hang(plain.of("  "), plain.of(f.Hint))
}
