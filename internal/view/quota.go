package view

import (
	"cmp"
	"fmt"
	"strings"

	"subagy/internal/reply"
)

const noQuota = "The agent reported no limits."

// Quota draws what is left of each limit, and when it resets.
func (v *View) Quota(q *reply.Quota) error {
	return v.show(quotaOf(q), func(p *page) {
		if len(q.Groups) == 0 {
			p.text(plain.of(noQuota))
		}
		for _, group := range q.Groups {
			p.heading(Clean(group.Name))
			for _, bucket := range group.Buckets {
				p.bucket(bucket)
			}
		}
	})
}

func (p *page) bucket(b reply.QuotaBucket) {
	const (
		figures = len("  weekly  " + " 100% left")
		longest = len("  resets in 23h59m (Jan 22 15:04)")
	)
	color := green
	switch {
	case b.RemainingPct < 10:
		color = red
	case b.RemainingPct < 30:
		color = yellow
	}
	resets := orZero(b.ResetIn)
	if b.ResetTime != nil {
		resets = "resets " + due(*b.ResetTime, p.now)
	} else if resets != "" {
		resets = "resets in " + resets
	}
	width, below := min(p.width-figures-longest, 40), ""
	if width < 10 {
		width, below, resets = p.width-figures, resets, ""
	}
	if resets != "" {
		resets = "  " + resets
	}
	left := bar(b.RemainingPct/100, width)
	p.line(plain.of("  "+padRight(Clean(b.Window), 6)+"  "), color.of(left),
		dim.of(strings.Repeat("░", max(width-columns(left), 0))),
		plain.of(" "+padLeft(percent(b.RemainingPct), 4)+" left"), dim.of(resets))
	p.hang(plain.of("    "), dim.of(below))
}

// QuotaLine prints the limits on one line however long, for a status bar.
func (v *View) QuotaLine(q *reply.Quota) error {
	return v.show(quotaOf(q), func(p *page) {
		line := ""
		for _, group := range q.Groups {
			buckets := ""
			for _, b := range group.Buckets {
				text, resets := b.Window+" "+percent(b.RemainingPct)+" left", orZero(b.ResetIn)
				if b.ResetTime != nil {
					resets = lapse(b.ResetTime.Sub(p.now))
				}
				if resets != "" {
					text += " (resets in " + resets + ")"
				}
				buckets = join(", ", buckets, text)
			}
			line = join(" | ", line, join(": ", Clean(group.Name), Clean(buckets)))
		}
		p.put(plain.of(cmp.Or(line, noQuota)))
		p.endLine()
	})
}

func percent(pct float64) string {
	if pct > 0 && pct < 1 {
		return "<1%"
	}
	return fmt.Sprintf("%d%%", int(pct+0.05))
}
