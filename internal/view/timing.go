package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
)

const (
	noTimings    = "No finished rounds to time."
	segmentWidth = len("first event")
	figureWidth  = len("59m59s")
	maxBar       = 60
)

// Timing draws where the time of each of a job's rounds went.
func (v *View) Timing(t *reply.JobTiming) error {
	return v.show(reply.JobTiming{JobID: t.JobID, Rounds: timingsOf(t.Rounds)}, func(p *page) {
		p.text(bold.of(t.JobID))
		if len(t.Rounds) == 0 {
			p.text(plain.of(noTimings))
		}
		for _, round := range t.Rounds {
			p.heading(fmt.Sprintf("Round %d: %s", round.Round, millis(float64(round.TotalMS))))
			for _, segment := range job.Segments {
				p.segment(segment, round.Segments[segment], round.TotalMS)
			}
			speed := ""
			if round.TokensPerSecond != nil {
				speed = rate(*round.TokensPerSecond) + " tokens a second"
			}
			p.hang(plain.of("  "), dim.of(join(" · ", speed, strings.Join(round.Models, ", then "))))
		}
	})
}

func (p *page) segment(name job.Segment, ms *int64, total int64) {
	lead := "  " + padRight(spoken(name), segmentWidth) + " "
	if ms == nil {
		p.line(dim.of(lead + padLeft("-", figureWidth)))
		return
	}
	share := float64(*ms) / float64(max(total, 1))
	lead += padLeft(millis(float64(*ms)), figureWidth) + fmt.Sprintf(" %3.0f%%", math.Round(share*100))
	drawn := bar(share, min(p.width-columns(lead)-1, maxBar))
	if drawn != "" {
		lead += " "
	}
	p.line(plain.of(lead), cyan.of(drawn))
}

// TimingHistory draws a bar for each round, in the order given.
func (v *View) TimingHistory(r []reply.RoundTiming) error {
	return v.show(timingsOf(r), func(p *page) {
		if len(r) == 0 {
			p.text(plain.of(noTimings))
			return
		}
		ids := shorten(r, func(r reply.RoundTiming) string { return r.JobID })
		slowest := slices.MaxFunc(r, func(a, b reply.RoundTiming) int { return cmp.Compare(a.TotalMS, b.TotalMS) })
		cols := []column{
			{title: "ID"},
			{title: "ROUND", right: true, spare: 1},
			{title: "KIND", spare: 4},
			{title: "FINISHED", right: true, spare: 3},
			{title: "TOK/S", right: true, spare: 2},
			{title: "TOTAL", right: true},
			{},
		}
		newTable(p, cols, r, func(r reply.RoundTiming, row []span) []span {
			return append(row, bold.of(ids.of(r.JobID)), plain.of(strconv.Itoa(r.Round)), plain.of(string(r.Kind)),
				dim.of(ago(r.FinishedAt, p.now)), figure(r.TokensPerSecond, rate), plain.of(millis(float64(r.TotalMS))),
				cyan.of(bar(float64(r.TotalMS)/float64(slowest.TotalMS), min(p.width/4, maxBar))))
		}).all(r)
		p.next(step{"Look into the slowest", "sub-agy timing " + ids.of(slowest.JobID)})
	})
}

// TimingStats prints percentiles, with a bar for each median.
func (v *View) TimingStats(s *reply.TimingStats) error {
	return v.show(s, func(p *page) {
		if s.Rounds == 0 {
			p.text(plain.of(noTimings))
			return
		}
		type measured struct {
			name   string
			values reply.Percentiles
			format func(float64) string
			whole  float64 // what a full bar stands for; 0 for no bar
		}
		total := orZero(s.TotalMS.P50)
		var rows []measured
		for _, segment := range job.Segments {
			rows = append(rows, measured{spoken(segment), s.Segments[segment], millis, total})
		}
		rows = append(rows, measured{"total", s.TotalMS, millis, total}, measured{"tokens/s", s.TokensPerSecond, rate, 0})
		cols := []column{
			{title: "SEGMENT"},
			{title: "SAMPLES", right: true, spare: 2},
			{title: "P50", right: true},
			{title: "P95", right: true},
			{title: "P99", right: true},
			{spare: 1},
		}
		p.heading("Over " + count(s.Rounds, "round"))
		newTable(p, cols, rows, func(m measured, row []span) []span {
			drawn := ""
			if m.whole > 0 {
				drawn = bar(orZero(m.values.P50)/m.whole, min(max(p.width-46, p.width/8), maxBar))
			}
			return append(row, plain.of(m.name), dim.of(strconv.Itoa(m.values.Samples)), figure(m.values.P50, m.format),
				figure(m.values.P95, m.format), figure(m.values.P99, m.format), cyan.of(drawn))
		}).all(rows)
		p.gap()
		if s.FallbackRate != nil {
			p.text(plain.of(percent(*s.FallbackRate*100) + " of rounds fell back to another model."))
		}
		if s.TotalMS.P99 == nil {
			p.text(dim.of("P95 needs 20 samples, and P99 needs 100."))
		}
		p.agentStats(s.Agents)
	})
}

func rate(perSecond float64) string { return fmt.Sprintf("%.1f", perSecond) }

func figure(value *float64, format func(float64) string) span {
	if value == nil {
		return dim.of("-")
	}
	return plain.of(format(*value))
}
