package reply

import (
	"time"

	"subagy/internal/job"
)

// RoundTiming is a round as `timing` prints it.
type RoundTiming struct {
	JobID           string                 `json:"job_id"`
	Kind            job.Kind               `json:"kind"`
	Round           int                    `json:"round"`
	FinishedAt      time.Time              `json:"finished_at"`
	TotalMS         int64                  `json:"total_ms"`
	Segments        map[job.Segment]*int64 `json:"segments"` // has every segment
	TokensPerSecond *float64               `json:"tokens_per_second"`
	Models          []string               `json:"models"`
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
	Rounds          int                         `json:"rounds"`
	TotalMS         Percentiles                 `json:"total_ms"`
	Segments        map[job.Segment]Percentiles `json:"segments"`
	TokensPerSecond Percentiles                 `json:"tokens_per_second"`
	FallbackRate    *float64                    `json:"fallback_rate"` // of rounds whose models are known
	Agents          []AgentStats                `json:"agents"`
}

// AgentStats is how one agent and model fared on the jobs that were judged.
type AgentStats struct {
	Agent         string  `json:"agent"`
	Model         *string `json:"model"`
	Jobs          int     `json:"jobs"`
	PassedFirst   float64 `json:"passed_first_time"` // a share of Jobs, as is the next
	Passed        float64 `json:"passed_in_the_end"`
	TokensPerPass *int64  `json:"tokens_per_pass"` // all that it spent, failures included, over its passes
}
