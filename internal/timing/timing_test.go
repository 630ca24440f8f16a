package timing

import (
	"maps"
	"testing"
	"time"

	"pgregory.net/rapid"

	"subagy/internal/job"
	"subagy/internal/reply"
)

func at(ms int) time.Time { return time.UnixMilli(int64(ms)) }

func TestEachInstantGoesToWhatWasHappening(t *testing.T) {
	s := Start(at(0))
	s.Lap(job.SegQueue, at(1))
	s.Launch(at(3))
	s.Event(job.Event{Kind: job.EventStarted}, at(10))
	s.Exit(at(13))
	s.Discard()
	s.Launch(at(13))
	s.Event(job.Event{Kind: job.EventStarted}, at(17))
	s.Event(job.Event{Kind: job.EventRetry}, at(37))
	// Two tools overlap, before the first word.
	s.Event(job.Event{Kind: job.EventTool, ID: "a"}, at(42))
	s.Event(job.Event{Kind: job.EventTool, ID: "b"}, at(50))
	s.Event(job.Event{Kind: job.EventToolDone, ID: "a"}, at(100))
	s.Event(job.Event{Kind: job.EventToolDone, ID: "b"}, at(142))
	s.Event(job.Event{Kind: job.EventText}, at(200))
	s.Event(job.Event{Kind: job.EventAnswered}, at(342))
	s.Exit(at(348))
	s.Lap(job.SegChecks, at(355))

	want := job.Timing{
		job.SegQueue: 1, job.SegSetup: 2, job.SegFirstEvent: 4, job.SegFirstToken: 5, job.SegRetries: 30,
		job.SegTools: 100, job.SegGeneration: 200, job.SegTail: 6, job.SegChecks: 7,
	}
	if got := s.Timing(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	round := Of("id", job.KindRun, &job.Round{Timing: want, Answer: job.Answer{Usage: &job.Usage{Output: 50}}})
	if round.TotalMS != 355 || *round.TokensPerSecond != 250 {
		t.Errorf("got %d ms and %v tokens a second", round.TotalMS, *round.TokensPerSecond)
	}
}

func TestSegmentsAddUpWhateverHappens(t *testing.T) {
	events := rapid.SampledFrom([]job.Event{
		{Kind: job.EventStarted},
		{Kind: job.EventText},
		{Kind: job.EventRetry},
		{Kind: job.EventAnswered},
		{Kind: job.EventTool, ID: "a"},
		{Kind: job.EventTool, ID: "b"},
		{Kind: job.EventToolDone, ID: "a"},
	})
	rapid.Check(t, func(t *rapid.T) {
		s, now, latest := Start(at(0)), 0, 0
		tick := func() time.Time {
			now += rapid.IntRange(-5, 50).Draw(t, "step") // a clock may be set back
			latest = max(latest, now)
			return at(now)
		}
		for range rapid.IntRange(1, 3).Draw(t, "attempts") {
			s.Launch(tick())
			for _, event := range rapid.SliceOf(events).Draw(t, "events") {
				s.Event(event, tick())
			}
			if s.Exit(tick()); rapid.Bool().Draw(t, "failed") {
				s.Discard()
			}
		}
		var sum int64
		for segment, ms := range s.Timing() {
			if sum += ms; ms < 0 {
				t.Fatalf("%s is %d", segment, ms)
			}
		}
		if sum != int64(latest) {
			t.Fatalf("%v does not add up to %d", s.Timing(), latest)
		}
	})
}

func TestARoundWhoseSupervisorDiedHasOnlyATotal(t *testing.T) {
	got := Of("id", job.KindRun, &job.Round{QueuedAt: at(10), FinishedAt: at(50)})
	if ms, listed := got.Segments[job.SegTools]; got.TotalMS != 40 || ms != nil || !listed || got.TokensPerSecond != nil {
		t.Errorf("got %+v", got)
	}
}

func TestPercentilesAreNearestRankAndNeedEnoughSamples(t *testing.T) {
	for rounds, want := range map[int][3]float64{0: {}, 1: {1}, 19: {10}, 20: {10, 19}, 99: {50, 95}, 100: {50, 95, 99}} {
		var stats Stats
		for ms := rounds; ms > 0; ms-- {
			stats.Add(reply.RoundTiming{TotalMS: int64(ms)})
		}
		var got [3]float64
		total := stats.Summary().TotalMS
		for i, p := range []*float64{total.P50, total.P95, total.P99} {
			if p != nil {
				got[i] = *p
			}
		}
		if got != want {
			t.Errorf("of %d rounds: got %v, want %v", rounds, got, want)
		}
	}
}

func TestFallbackRateCountsRoundsWhoseModelsAreKnown(t *testing.T) {
	var stats Stats
	if stats.Add(reply.RoundTiming{}); stats.Summary().FallbackRate != nil {
		t.Error("there is a rate with no model known")
	}
	stats.Add(reply.RoundTiming{Models: []string{"pro"}})
	stats.Add(reply.RoundTiming{Models: []string{"pro", "flash"}})
	if got := *stats.Summary().FallbackRate; got != 0.5 {
		t.Errorf("got %v", got)
	}
}
