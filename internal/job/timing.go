package job

import "time"

// Segment is a part of a round's time. Every instant belongs to exactly one.
type Segment string

// The segments of a round.
const (
	SegQueue      Segment = "queue"       // waiting for jobs, a slot or a quota
	SegSetup      Segment = "setup"       // readying the tree
	SegFirstEvent Segment = "first_event" // the agent's start to its first event
	SegFirstToken Segment = "first_token" // from there to its first word or tool call
	SegGeneration Segment = "generation"
	SegTools      Segment = "tools"
	SegRetries    Segment = "retries" // the agent's own retries, and attempts that failed
	SegTail       Segment = "tail"    // its last event to its work being saved
	SegChecks     Segment = "checks"
)

// Segments lists them in the order they begin.
var Segments = []Segment{SegQueue, SegSetup, SegFirstEvent, SegFirstToken, SegGeneration, SegTools, SegRetries, SegTail, SegChecks}

// Timing is a round's milliseconds by segment. One that is absent is unknown.
type Timing map[Segment]int64

// RoundTiming is a round as `timing` prints it.
type RoundTiming struct {
	JobID           string             `json:"job_id"`
	Kind            Kind               `json:"kind"`
	Round           int                `json:"round"`
	FinishedAt      time.Time          `json:"finished_at"`
	TotalMS         int64              `json:"total_ms"`
	Segments        map[Segment]*int64 `json:"segments"` // has every segment
	TokensPerSecond *float64           `json:"tokens_per_second"`
	Models          []string           `json:"models"`
}

// JobTiming is what `timing ID` prints.
type JobTiming struct {
	JobID  string        `json:"job_id"`
	Rounds []RoundTiming `json:"rounds"`
}

// Percentiles are nearest-rank. P95 needs 20 samples and P99 needs 100.
type Percentiles struct {
	Samples int      `json:"samples"`
	P50     *float64 `json:"p50"`
	P95     *float64 `json:"p95"`
	P99     *float64 `json:"p99"`
}

// TimingStats is what `timing --stats` prints.
type TimingStats struct {
	Rounds          int                     `json:"rounds"`
	TotalMS         Percentiles             `json:"total_ms"`
	Segments        map[Segment]Percentiles `json:"segments"`
	TokensPerSecond Percentiles             `json:"tokens_per_second"`
	FallbackRate    *float64                `json:"fallback_rate"` // of rounds whose models are known
}
