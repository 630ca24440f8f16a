// Package reply holds the JSON that commands print. Scripts rely on its names.
package reply

import (
	"time"

	"subagy/internal/job"
)

// Receipt is what `run`, `feedback`, `retry` and `sync` print for a job they queued.
type Receipt struct {
	JobID     string    `json:"job_id"`
	Title     string    `json:"title"`
	State     job.State `json:"state"`
	Round     int       `json:"round"`
	Position  *int      `json:"queue_position"`
	After     []string  `json:"after"`
	Worktree  *string   `json:"worktree"`
	Branch    *string   `json:"branch"`
	Base      *string   `json:"base_sha"`
	EventsLog string    `json:"events_log"`
	Resumed   []string  `json:"resumed,omitempty"` // the jobs that had stopped for this one, and are back in line
	Amended   []string  `json:"amended,omitzero"`  // what `amend` changed
	Warnings  []string  `json:"warnings"`
}

// DryRun is what `run --dry-run` prints for a plan.
type DryRun struct {
	Plan       job.Plan `json:"plan"`
	RepoChecks []string `json:"repo_checks"` // from .subagy.toml
	Warnings   []string `json:"warnings"`
}

// Cleaned is what `cleanup` and `purge` print for a job.
type Cleaned struct {
	JobID           string `json:"job_id"`
	Title           string `json:"title"`
	WorktreeRemoved bool   `json:"worktree_removed"`
	BranchDeleted   bool   `json:"branch_deleted"`
	Purged          bool   `json:"purged"`
	Kept            string `json:"kept,omitempty"` // why nothing was removed
}

// Purge is what `purge` prints.
type Purge struct {
	DryRun bool      `json:"dry_run"`
	Purged []Cleaned `json:"purged"`
	Spared []Cleaned `json:"spared"`
}

// Forecast is what `forecast` prints.
type Forecast struct {
	Target       string    `json:"target"`
	Order        []string  `json:"order"` // every job; those in NeedSync come last
	Conflicts    []Clash   `json:"conflicts"`
	NeedSync     []string  `json:"need_sync"`       // will not merge after the others until synced
	SyncCommands []string  `json:"sync_commands"`   // a line for each of those
	Moved        []string  `json:"moved,omitempty"` // their branches have moved since their verdicts
	Combined     *Combined `json:"combined"`
	Commands     []string  `json:"commands"` // the `git merge` lines for a person to run

	Titles map[string]string `json:"titles"` // by job id

	MayLand []string `json:"-"` // those of the jobs that merge which `land` would take
}

// Clash is a conflict between two jobs, or between one job and the target.
type Clash struct {
	Jobs  []string `json:"jobs"`
	Files []string `json:"files"`
}

// Combined is how the jobs' checks fare on all of Jobs merged together.
type Combined struct {
	Jobs     []string      `json:"jobs"`
	Verdict  job.Verdict   `json:"verdict"`
	Checks   []job.Check   `json:"checks"`
	Problems []job.Problem `json:"problems"`
	Tests    *job.Tests    `json:"tests"`
}

// Quota is what `quota` prints.
type Quota struct {
	OK     bool         `json:"ok"`
	Source string       `json:"source"` // "structured" or "text_fallback"
	Groups []QuotaGroup `json:"groups"`
}

// QuotaGroup is a set of models that share limits.
type QuotaGroup struct {
	Name    string        `json:"name"`
	Buckets []QuotaBucket `json:"buckets"`
}

// QuotaBucket is one limit.
type QuotaBucket struct {
	Window       string     `json:"window"` // "5h" or "weekly"
	RemainingPct float64    `json:"remaining_pct"`
	ResetTime    *time.Time `json:"reset_time"`
	ResetIn      *string    `json:"reset_in"`
}

// Doctor is what `doctor` prints.
type Doctor struct {
	OK           bool            `json:"ok"`
	Version      string          `json:"version"`
	DefaultAgent string          `json:"default_agent"`
	Agy          Program         `json:"agy"`
	Agents       []Program       `json:"agents"` // every back end, found or not
	GitVersion   *string         `json:"git_version"`
	AuthDirs     map[string]bool `json:"auth_dirs"`
	AuthFound    bool            `json:"auth_found"`
	Login        string          `json:"login"`   // agy's: ok, api_key, signed_out, no_answer or unknown
	Sandbox      string          `json:"sandbox"` // on, off or unavailable
	ReviewGate   string          `json:"review_gate"`
	ConfigPath   string          `json:"config_path"`
	StateDir     string          `json:"state_dir"`
	Space        Space           `json:"space"`
	Terms        string          `json:"terms"`
	Issues       []string        `json:"issues"`
	Hints        []string        `json:"hints"`
}

// Program is an agent's program as found on this machine.
type Program struct {
	Name    string  `json:"name"`
	Path    string  `json:"path"`
	Version *string `json:"version"`
	Found   bool    `json:"found"`
}

// Accepted is what `accept` prints.
type Accepted struct {
	JobID    string          `json:"job_id"`
	Title    string          `json:"title"`
	Verdict  job.Verdict     `json:"verdict"`
	Problems []job.Problem   `json:"problems"`
	Accepted *job.Acceptance `json:"accepted"`
	Resumed  []string        `json:"resumed"`
	Warnings []string        `json:"warnings"`

	HasBranch bool `json:"-"` // so that it can land
}
