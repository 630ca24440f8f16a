package timing

import (
	"math"
	"slices"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Of describes a finished round of a job.
func Of(id string, kind job.Kind, r *job.Round) reply.RoundTiming {
	t := reply.RoundTiming{
		JobID: id, Kind: kind, Round: r.Number, FinishedAt: r.FinishedAt,
		Segments: make(map[job.Segment]*int64, len(job.Segments)), Models: job.OrEmpty(r.Answer.Models),
	}
	for _, segment := range job.Segments {
		t.Segments[segment] = nil
		if ms, known := r.Timing[segment]; known {
			t.Segments[segment] = &ms
			t.TotalMS += ms
		}
	}
	if len(r.Timing) == 0 { // its supervisor died
		t.TotalMS = r.FinishedAt.Sub(r.QueuedAt).Milliseconds()
	}
	if ms := r.Timing[job.SegGeneration]; ms > 0 && r.Answer.Usage != nil {
		t.TokensPerSecond = new(math.Round(float64(r.Answer.Usage.Output)*10_000/float64(ms)) / 10)
	}
	return t
}

// Stats sums up rounds as they are added.
type Stats struct {
	totals, rates   []float64
	segments        map[job.Segment][]float64
	known, fellBack int
}

// Add counts a round.
func (s *Stats) Add(r reply.RoundTiming) {
	if s.segments == nil {
		s.segments = map[job.Segment][]float64{}
	}
	s.totals = append(s.totals, float64(r.TotalMS))
	for segment, ms := range r.Segments {
		if ms != nil {
			s.segments[segment] = append(s.segments[segment], float64(*ms))
		}
	}
	if r.TokensPerSecond != nil {
		s.rates = append(s.rates, *r.TokensPerSecond)
	}
	s.known += min(len(r.Models), 1)
	if len(r.Models) > 1 {
		s.fellBack++
	}
}

// Summary returns the figures.
func (s *Stats) Summary() *reply.TimingStats {
	stats := &reply.TimingStats{
		Rounds: len(s.totals), TotalMS: percentiles(s.totals), TokensPerSecond: percentiles(s.rates),
		Segments: map[job.Segment]reply.Percentiles{},
	}
	for _, segment := range job.Segments {
		stats.Segments[segment] = percentiles(s.segments[segment])
	}
	if s.known > 0 {
		stats.FallbackRate = new(float64(s.fellBack) / float64(s.known))
	}
	return stats
}

func percentiles(samples []float64) reply.Percentiles {
	slices.Sort(samples)
	rank := func(percent, fewest int) *float64 {
		if len(samples) < fewest {
			return nil
		}
		return &samples[(percent*len(samples)+99)/100-1]
	}
	return reply.Percentiles{Samples: len(samples), P50: rank(50, 1), P95: rank(95, 20), P99: rank(99, 100)}
}
