// Package hook answers a host's hooks: whether its planner may stop, and what a new session should know.
package hook

import (
	"context"
	"errors"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/supervisor"
)

// Input is what we read of a host's hook payload.
type Input struct {
	Event       string `json:"hook_event_name"`
	Session     string `json:"session_id"`
	Dir         string `json:"cwd"`
	Continuing  bool   `json:"stop_hook_active"`
	LastMessage string `json:"last_assistant_message"`
	Response    string `json:"response_text"` // Kimi's name for it
}

// StopReason says why the host's planner should not stop yet, or "". It holds
// ids and verdicts only, since the planner takes it for an instruction.
func StopReason(ctx context.Context, s *supervisor.Service, in Input) (string, error) {
	if in.Continuing {
		return "", nil
	}
	in.Dir = proc.RealPath(in.Dir)
	jobs, err := s.Unannounced(ctx, in.Session, in.Dir)
	if errors.Is(err, supervisor.ErrReadOnly) { // unable to note a block, we would block for ever
		return "", nil
	}
	if err != nil {
		return "", err
	}
	// A host stops at its second try, so the gate cannot wait for that one.
	reason, err := gate(ctx, s, in)
	if len(jobs) == 0 {
		return reason, err
	}
	return strings.TrimSpace("sub-agy has finished jobs that you have not harvested: " + list(jobs) +
		". `sub-agy pending` lists them. Read each with `sub-agy result ID`, review it as the subagy harvest instructions say, and tell the user. Do not merge. " + reason), nil
}

// StartNotice tells a new session of the jobs that others left in its project, or is "".
func StartNotice(ctx context.Context, s *supervisor.Service, in Input) (string, error) {
	p, err := s.Project(ctx, in.Dir)
	if err != nil {
		return "", err
	}
	jobs, err := s.Glance(ctx, p)
	if in.Event == "UserPromptSubmit" { // Kimi Code's model hears no earlier hook, and this one runs at every prompt
		jobs = slices.DeleteFunc(jobs, func(j *job.Job) bool { return j.Session == in.Session })
		if len(jobs) > 0 && !s.FirstNotice(in.Session) {
			jobs = nil
		}
	}
	if err != nil || len(jobs) == 0 {
		return "", err
	}
	return "Earlier sessions left these sub-agy jobs in this project: " + list(jobs) +
		". Mention them to the user; `sub-agy status` shows them, and `sub-agy result ID` harvests one.", nil
}

func list(jobs []*job.Job) string {
	var entries []string
	for _, j := range jobs {
		entries = append(entries, j.ID+" "+j.Outcome())
	}
	return job.Few(entries)
}
