package reply

import "subagy/internal/job"

// Init is what `init` found, and what it did about it.
type Init struct {
	OK      bool     `json:"ok"` // jobs have checks that work
	Path    string   `json:"path"`
	Existed bool     `json:"existed"` // so its settings were tried, and nothing was written
	Written bool     `json:"written"`
	Setup   []string `json:"setup"`
	Checks  []string `json:"checks"`
	Tried   []Tried  `json:"tried"`
}

// Tried is a command that `init` ran in a job's tree.
type Tried struct {
	job.Check
	Kept        bool   `json:"kept"` // it is among the checks
	TestsPassed int    `json:"tests_passed"`
	TestsFailed int    `json:"tests_failed"`
	Hint        string `json:"hint,omitempty"`
}
