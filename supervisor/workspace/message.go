package workspace

import (
	"encoding/json"
	"fmt"

	"subagy/internal/job"
	"subagy/worktree"
)

// commitMessage says what a round did.
func commitMessage(j *job.Job, round *job.Round) string {
	subject := j.Title
	switch {
	case j.Work.Merging != "":
		subject = "Merge " + worktree.Short(j.Work.Target) + " into " + j.Work.Branch
	case round.Message != "":
		subject = "Feedback: " + round.Message
	case round.Goal != "":
		subject = round.Goal
	}
	var report job.Report
	_ = json.Unmarshal(round.Answer.Structured, &report) // without one there is no summary
	if round.Attempts == 0 {
		report.Summary = ""
	}
	return job.Paragraphs(job.Clip(job.OneLine(subject), 72), job.Prose(report.Summary), fmt.Sprintf("Job: %s\nRound: %d (%s)", j.ID, round.Number, round.Cause))
}
