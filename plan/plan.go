// Package plan turns the text of a plan into a job.Plan, and tells which paths
// its scope covers.
//
// The header looks like YAML but is read by our own parser, because YAML
// rejects or alters what people type there: *.go, "issue #42", shell commands.
// Where a header could mean two things it is refused, since a check that is
// dropped or altered in silence would make a pass untrue.
package plan

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/textfile"
)

// MaxSize is the most bytes that a plan, or any other text for an agent, may have.
const MaxSize = 2 << 20

// Read returns r's text as UTF-8 with "\n" line ends. It refuses more than
// MaxSize bytes, without reading on, and anything that is not text.
func Read(r io.Reader) (string, error) { return read(r, MaxSize) }

func read(r io.Reader, limit int) (string, error) {
	text, err := textfile.Read(r, limit)
	if err == nil {
		return text, nil
	}
	refusal := job.Errorf(job.ExitUsage, "cannot read the input: %v", err)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return "", refusal.Hintf("Put long material in a file in the project, and name that file instead.")
	case errors.Is(err, textfile.ErrNotText):
		return "", refusal.Hintf("Save it as plain text in UTF-8.")
	}
	refusal.Code = job.ExitFailure
	return "", refusal.Hintf("Name a text file that you can read.")
}

// Parse reads a plan: an optional header between two --- lines, then the task.
// Its errors are *job.Error. No list that the plan's JSON always has is nil.
func Parse(text string) (job.Plan, error) {
	text, err := Read(strings.NewReader(text))
	if err != nil {
		return job.Plan{}, err
	}
	doc, err := divide(text)
	if err != nil {
		return job.Plan{}, err
	}
	fields, err := fieldsOf(doc.header)
	if err != nil {
		return job.Plan{}, err
	}
	p := job.Plan{Body: doc.body}
	var context []string
	for _, f := range fields {
		if f.isContext() {
			context = append(context, f.typed())
			_ = set(&p, f) // what cannot be read as names is only context
		} else if err := set(&p, f); err != nil {
			return job.Plan{}, err
		}
	}
	p.Context = strings.Join(context, "\n")

	switch empty := strings.Trim(p.Body, "-–—`~# \t\n") == ""; {
	case empty && doc.end.number > 0:
		return job.Plan{}, doc.end.errorf("there is a header but no task after it").
			Hintf("Say what to do below the closing --- line.")
	case empty:
		return job.Plan{}, job.Errorf(job.ExitUsage, "the plan is empty").Hintf("Say what the agent should do.")
	case p.Title == "":
		p.Title = titleOf(p.Body)
	}
	for _, list := range []*[]string{&p.Scope, &p.Acceptance, &p.Constraints, &p.Checks, &p.Proof, &p.After} {
		*list = job.OrEmpty(*list)
	}
	return p, nil
}

// set gives the plan the value of a known key.
func set(p *job.Plan, f field) error {
	items, err := f.items()
	if err != nil {
		return err
	}
	var values []string
	for _, it := range items {
		values = append(values, it.text)
	}
	word := strings.Join(strings.Fields(strings.Join(values, " ")), " ")
	if f.kind == setting && len(values) > 1 {
		return f.head.errorf("%s takes one value, not %d", f.key, len(values)).Hintf("Keep the one that you mean.")
	}
	switch f.key {
	case "title":
		p.Title = job.Clip(word, 200)
	case "scope":
		p.Scope, err = values, vetPatterns(f, items)
	case "proof":
		if p.ProofWaived = slices.ContainsFunc(values, isNone); !p.ProofWaived {
			p.Proof, err = values, vetPatterns(f, items)
		} else if len(values) > 1 {
			return f.head.errorf("proof has both none and patterns").
				Hintf("Keep none if the task changes no behaviour, and otherwise the patterns.")
		}
	case "changes_tests":
		p.ChangesTests, err = values, vetPatterns(f, items)
	case "acceptance":
		p.Acceptance = values
	case "constraints":
		p.Constraints = values
	case "checks":
		p.Checks, err = values, vetChecks(items)
	case "after":
		p.After = values
	case "depends_on", "dependencies":
		p.DependsOn = append(p.DependsOn, slices.DeleteFunc(values, isNone)...)
	case "id":
		p.ID = word
	case "agent":
		p.Agent = strings.Join(agents(values), ",")
	case "reviewer":
		p.Reviewer = strings.Join(agents(values), "")
	case "escalate":
		p.Escalate = agents(values)
	case "best_of":
		if p.BestOf, _ = strconv.Atoi(word); word != "" && (p.BestOf < 1 || p.BestOf > job.MaxCandidates) {
			return f.head.errorf("best_of is %q", brief(word)).Hintf("Give a number from 1 to %d.", job.MaxCandidates)
		}
	case "model":
		p.Model = word
	case "effort":
		p.Effort = strings.ToLower(word)
		if word != "" && !slices.Contains(config.Efforts, p.Effort) {
			return f.head.errorf("there is no effort %q", brief(word)).Hintf("Choose from %s.", strings.Join(config.Efforts, ", "))
		}
	case "timeout":
		p.Timeout = word
		if _, err := config.ParseDuration(word); word != "" && err != nil {
			return f.head.errorf("timeout: %v", err).Hintf("For example: timeout: 45m")
		}
	}
	return err
}

func isNone(value string) bool { return strings.EqualFold(value, "none") }

// agents writes each value as NAME or NAME:MODEL, with no space at the colon.
func agents(values []string) []string {
	for i, value := range values {
		if name, model, ok := strings.Cut(value, ":"); ok {
			values[i] = strings.TrimSpace(name) + ":" + strings.TrimSpace(model)
		}
	}
	return values
}

// vetPatterns refuses patterns that are bad whichever folder they are run from.
func vetPatterns(f field, items []item) error {
	room := maxRules
	for _, it := range items {
		globs, err := globsOf(it.text, room)
		if err != nil {
			return it.at.errorf("%s: %s", f.key, err.Message).Hintf("%s", err.Hint)
		}
		room -= len(globs)
	}
	return nil
}
