package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/schemas"
	"subagy/worktree"
)

// Read validates a reviewer's answer to one part.
func Read(raw json.RawMessage) (*job.Review, error) {
	if len(raw) == 0 {
		return nil, errors.New("there was no JSON answer")
	}
	if err := schemas.Review.Validate(raw); err != nil {
		return nil, err
	}
	part := new(job.Review)
	return part, json.Unmarshal(raw, part)
}

// Merge makes one review of the answers to every part. A finding's location is
// checked against the frozen target, or else against the files under root.
func Merge(spec *job.ReviewSpec, parts []*job.Review, root string) *job.Review {
	whole := &job.Review{
		Verdict: job.Approve, Target: spec.Target, Skipped: job.OrEmpty(spec.Skipped),
		Findings: []job.Finding{}, NextSteps: []string{},
	}
	var summaries []string
	for _, part := range parts {
		if part.Verdict != job.Approve {
			whole.Verdict = job.NeedsAttention
		}
		summaries = append(summaries, part.Summary)
		whole.Findings = append(whole.Findings, part.Findings...)
		for _, step := range part.NextSteps {
			if !slices.Contains(whole.NextSteps, step) {
				whole.NextSteps = append(whole.NextSteps, step)
			}
		}
	}
	whole.Summary = strings.Join(slices.Compact(summaries), "\n\n")
	if len(parts) == 0 {
		whole.Summary = "Every changed file was skipped, so nothing was reviewed."
	}

	for i := range whole.Findings {
		locate(&whole.Findings[i], spec, root)
	}
	slices.SortStableFunc(whole.Findings, func(a, b job.Finding) int { return cmp.Compare(rank(a.Severity), rank(b.Severity)) })
	if spec.Work != nil {
		whole.Job, whole.Criteria = spec.Work.Job, mergeCriteria(spec.Work.Criteria, parts)
	}
	if len(spec.Skipped) > 0 || len(objections(whole)) > 0 {
		whole.Verdict = job.NeedsAttention
	}
	return whole
}

func rank(severity string) int { return slices.Index(job.Severities, severity) }

// Reaches counts the findings that are at least as bad as severity. An unmet criterion is a high one.
func Reaches(r *job.Review, severity string) (count int) {
	for _, criterion := range r.Criteria {
		if !criterion.Met && rank("high") <= rank(severity) {
			count++
		}
	}
	for _, finding := range r.Findings {
		if rank(finding.Severity) <= rank(severity) {
			count++
		}
	}
	return count
}

func locate(f *job.Finding, spec *job.ReviewSpec, root string) {
	f.File = strings.TrimPrefix(strings.TrimPrefix(f.File, root+"/"), "./")
	lines, changed := spec.Lines[f.File]
	if name, ok := strings.CutPrefix(f.File, "b/"); ok && !changed { // as the diff's headers spell it
		if lines, changed = spec.Lines[name]; changed {
			f.File = name
		}
	}
	if info, err := os.Lstat(filepath.Join(root, f.File)); !changed && err == nil && info.Mode().IsRegular() {
		if file, err := os.OpenInRoot(root, f.File); err == nil {
			lines = worktree.CountLines(file)
			file.Close()
		}
	}
	f.LocationOK = f.LineStart <= f.LineEnd && f.LineEnd <= lines
}
