package job

// Severities lists a finding's severities, worst first.
var Severities = []string{"critical", "high", "medium", "low"}

// The verdicts of a review.
const (
	Approve        = "approve"
	NeedsAttention = "needs-attention"
)

// ReviewSpec is a review's target, frozen at dispatch. The text of each part
// is a file in the job's folder.
type ReviewSpec struct {
	Target  string         `json:"target"` // for people, like "branch against main"
	Parts   int            `json:"parts"`
	Skipped []Skipped      `json:"skipped,omitempty"`
	Lines   map[string]int `json:"lines,omitempty"`  // length of each changed file
	Commit  string         `json:"commit,omitempty"` // what the reviewer reads, if not the checkout
	Work    *ReviewedWork  `json:"work,omitempty"`   // if it is a job's
}

// ReviewedWork is what a reviewer is told of a job, whose verdict its review then feeds.
type ReviewedWork struct {
	Job      string      `json:"job"`
	Head     string      `json:"head"`
	Criteria []Criterion `json:"criteria,omitempty"` // with only their numbers and texts
	Evidence []string    `json:"evidence,omitempty"` // what our own checks showed
	Earlier  []string    `json:"earlier,omitempty"`  // what the last review objected to
}

// Skipped is a file that the reviewer was not shown.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Review is a reviewer's answer (schemas/review.json), worst finding first,
// with what we know of its target.
type Review struct {
	Verdict   string      `json:"verdict"`
	Summary   string      `json:"summary"`
	Findings  []Finding   `json:"findings"`
	NextSteps []string    `json:"next_steps"`
	Criteria  []Criterion `json:"criteria,omitempty"`

	Target  string    `json:"target"`
	Skipped []Skipped `json:"skipped"`
	Job     string    `json:"job_id,omitempty"` // whose work it is about
}

// Finding is one thing that a reviewer objects to.
type Finding struct {
	Severity       string  `json:"severity"`
	Title          string  `json:"title"`
	Body           string  `json:"body"`
	File           string  `json:"file"`
	LineStart      int     `json:"line_start"`
	LineEnd        int     `json:"line_end"`
	Confidence     float64 `json:"confidence"`
	Recommendation string  `json:"recommendation"`

	// LocationOK is ours: the file exists and has those lines.
	LocationOK bool `json:"location_ok"`
}

// Criterion is a reviewer's word on one entry of a plan's acceptance or constraints.
type Criterion struct {
	Number   int    `json:"number"` // from 1, through acceptance and then constraints
	Text     string `json:"text"`
	Met      bool   `json:"met"`
	Evidence string `json:"evidence"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}
