package run

import (
	"cmp"
	"fmt"
	"strings"

	"subagy/internal/agent"
	"subagy/internal/job"
)

// Brief fills in what the worker must be told of the earlier rounds.
func (h History) Brief(b *agent.Brief) {
	requests, r := h.Requests(), h.current()
	b.Earlier = requests.Met
	if r.Cause != job.CauseSync {
		b.Feedback = requests.Owed
		if requests.NewTask && !requests.Plan {
			b.Feedback = append(b.Feedback, "The task has been amended since you worked on it. Bring your work into line with it as it now stands.")
		}
	}
	var tried []string
	for _, past := range h[:len(h)-1] {
		if past.State != job.Done {
			b.Resumed = b.Resumed || past.Attempts > 0
			continue
		}
		b.Progress, b.Judgement, b.Resumed = cmp.Or(past.Summary(), b.Progress), nil, false
		if past.Judgement.Verdict == job.Fail {
			b.Judgement = &past.Judgement
		}
		if past.Attempts > 0 {
			tried = append(tried, fmt.Sprintf("- Round %d (%s): %s", past.Number, cmp.Or(string(past.Judgement.Verdict), "not judged"), job.Clip(job.OneLine(past.Summary()), 500)))
		}
	}
	if r.Cause == job.CauseEscalation {
		b.Progress = "You take over from another agent, which could not get this to pass. Its own account of each try:\n\n" + strings.Join(tried[max(0, len(tried)-10):], "\n")
	}
	if r.Cause == job.CauseSync {
		b.Judgement = nil
	} else if !requests.Plan && len(b.Feedback) == 0 && b.Judgement == nil {
		b.Resumed = true // a retry with nothing to add
	}
}
