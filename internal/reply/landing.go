package reply

// Landing is what `land` prints.
type Landing struct {
	OK       bool      `json:"ok"`
	DryRun   bool      `json:"dry_run"`
	Branch   string    `json:"branch"`
	Head     *string   `json:"head_sha"` // null unless the branch has moved
	Jobs     []Landed  `json:"jobs"`     // in the order of their commits
	Skipped  []Refusal `json:"skipped"`  // jobs that are there already, or that were not named and may not land
	Refused  *Refusal  `json:"refused"`  // why nothing has moved
	Combined *Combined `json:"combined"`

	Description *string  `json:"description_path"` // of a pull request
	Commands    []string `json:"commands"`         // that would push the branch and open it
}

// Landed is the commit made of one job.
type Landed struct {
	JobID  string `json:"job_id"`
	Title  string `json:"title"`
	Commit string `json:"commit"`
}

// Refusal is what keeps work from landing, and the command to go on with.
type Refusal struct {
	JobID  *string `json:"job_id"` // null if it is no one job
	Reason string  `json:"reason"`
	Next   string  `json:"next"`
}
