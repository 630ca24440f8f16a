package job

import (
	"slices"
	"strings"
	"time"
)

// MaxCandidates is the most that best_of may ask for.
const MaxCandidates = 8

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

	ProofWaived  bool     `json:"no_proof,omitempty"`      // `proof: none`: the task changes no behaviour
	ChangesTests []string `json:"changes_tests,omitempty"` // existing tests that it is meant to rewrite or remove

	// ID and DependsOn are how other tools' plans name each other. A name in
	// DependsOn that matches nothing is only a warning.
	ID        string   `json:"id,omitempty"`
	DependsOn []string `json:"depends_on,omitempty"`

	// Context is the header's unknown keys, as typed.
	Context string `json:"context,omitempty"`

	// Flags win over these.
	Agent    string   `json:"agent,omitempty"` // NAME, or for candidates a list of NAME or NAME:MODEL with commas between
	Model    string   `json:"model,omitempty"`
	Effort   string   `json:"effort,omitempty"`
	Timeout  string   `json:"timeout,omitempty"`
	Reviewer string   `json:"reviewer,omitempty"` // NAME or NAME:MODEL, as is each of Escalate
	Escalate []string `json:"escalate,omitempty"`
	BestOf   int      `json:"best_of,omitempty"`
}

// Spec is everything that was settled when a job was dispatched, or amended since.
type Spec struct {
	Plan       Plan          `json:"plan"`
	Model      string        `json:"model,omitempty"`
	Effort     string        `json:"effort,omitempty"`
	Timeout    time.Duration `json:"timeout"` // for each attempt; 0 is none
	MaxRepairs int           `json:"max_repairs"`
	NoSchema   bool          `json:"no_schema,omitempty"`

	// RepoChecks and Setup come from the checkout's .subagy.toml, and run at
	// the top of the tree.
	RepoChecks     []string `json:"repo_checks,omitempty"`
	Setup          []string `json:"setup,omitempty"`
	ParallelChecks int      `json:"parallel_checks,omitempty"`

	// Origin is the checkout's commit at dispatch, which its installed
	// dependencies are taken to match. It is "" in a plain folder.
	Origin string `json:"origin,omitempty"`
	Start  string `json:"start,omitempty"`   // the commit that --base or --dirty asked for
	GitDir string `json:"git_dir,omitempty"` // the checkout's own git folder, relative to the project
	Plain  bool   `json:"plain,omitempty"`   // the project is a folder outside git

	Review *ReviewSpec `json:"review,omitempty"`

	Reviewer   Worker      `json:"reviewer,omitzero"`
	Escalate   []Worker    `json:"escalate,omitempty"`
	Amendments []Amendment `json:"amendments,omitempty"`
}

// Worker is an agent, with the model that it is to use.
type Worker struct {
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
}

// ParseWorker reads NAME or NAME:MODEL.
func ParseWorker(text string) Worker {
	name, model, _ := strings.Cut(text, ":")
	return Worker{strings.TrimSpace(name), strings.TrimSpace(model)}
}

// Label is the worker as a plan would name it.
func (w Worker) Label() string { return strings.TrimSuffix(w.Agent+":"+w.Model, ":") }

// Amendment is one change to a job's plan after its dispatch.
type Amendment struct {
	At      time.Time `json:"at"`
	Changed []string  `json:"changed"`  // the plan's keys; "task" is its text
	NewTask bool      `json:"new_task"` // the agent has to act on it
}

// Workers lists every agent that the job may call, starting with its present one.
func (s *Spec) Workers(agent string) []Worker {
	all := slices.Concat([]Worker{{agent, s.Model}, s.Reviewer}, s.Escalate)
	return slices.DeleteFunc(all, func(w Worker) bool { return w.Agent == "" })
}

// Revision counts the amendments that changed the task itself.
func (s *Spec) Revision() (n int) {
	for _, a := range s.Amendments {
		if a.NewTask {
			n++
		}
	}
	return n
}

// AmendedAt is the time of the last amendment, or zero.
func (s *Spec) AmendedAt() time.Time {
	if len(s.Amendments) == 0 {
		return time.Time{}
	}
	return s.Amendments[len(s.Amendments)-1].At
}
