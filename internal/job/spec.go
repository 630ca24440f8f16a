package job

import "time"

// Plan is what a plan file asks for. Its paths and commands are relative to
// the folder that the job was dispatched from.
type Plan struct {
	Title       string   `json:"title"`
	Scope       []string `json:"scope"`
	Acceptance  []string `json:"acceptance"`
	Constraints []string `json:"constraints"`
	Checks      []string `json:"checks"`
	Proof       []string `json:"proof"`
	After       []string `json:"after"`
	Body        string   `json:"body"`

	// Context is the header's unknown keys, as typed.
	Context string `json:"context,omitempty"`

	// Flags win over these.
	Agent   string `json:"agent,omitempty"`
	Model   string `json:"model,omitempty"`
	Effort  string `json:"effort,omitempty"`
	Timeout string `json:"timeout,omitempty"`
}

// Spec is everything that was settled when a job was dispatched.
type Spec struct {
	Plan       Plan          `json:"plan"`
	Model      string        `json:"model,omitempty"`
	Effort     string        `json:"effort,omitempty"`
	Timeout    time.Duration `json:"timeout"` // for each attempt; 0 is none
	MaxRepairs int           `json:"max_repairs"`
	NoSchema   bool          `json:"no_schema,omitempty"`

	// RepoChecks and Setup come from the checkout's .subagy.toml, and run at
	// the top of the tree.
	RepoChecks []string `json:"repo_checks,omitempty"`
	Setup      []string `json:"setup,omitempty"`

	// Origin is the checkout's commit at dispatch, which its installed
	// dependencies are taken to match. It is "" in a plain folder.
	Origin string `json:"origin,omitempty"`
	Start  string `json:"start,omitempty"`   // the commit that --base or --dirty asked for
	GitDir string `json:"git_dir,omitempty"` // the checkout's own git folder, relative to the project
	Plain  bool   `json:"plain,omitempty"`   // the project is a folder outside git

	Review *ReviewSpec `json:"review,omitempty"`
}
