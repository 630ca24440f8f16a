package supervisor

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"subagy/internal/job"
	"subagy/internal/proc"
)

// HookInput is what we read of a host's hook payload.
type HookInput struct {
	Event       string `json:"hook_event_name"`
	Session     string `json:"session_id"`
	Dir         string `json:"cwd"`
	Continuing  bool   `json:"stop_hook_active"`
	LastMessage string `json:"last_assistant_message"`
	Response    string `json:"response_text"` // Kimi's name for it
}

// StopReason says why the host's planner should not stop yet, or "". It holds
// ids and verdicts only, since the planner takes it for an instruction.
func (s *Service) StopReason(ctx context.Context, in HookInput) (string, error) {
	if in.Continuing || s.Store.ReadOnly { // unable to note a block, we would block for ever
		return "", nil
	}
	in.Dir = proc.RealPath(in.Dir)
	jobs, err := s.Store.Unannounced(in.Session, in.Dir)
	if err == nil {
		jobs, err = s.finished(jobs)
	}
	if err == nil && len(jobs) > 0 {
		jobs, err = s.Store.Announce(jobs)
	}
	if err != nil {
		return "", err
	}
	if len(jobs) > 0 {
		return "sub-agy has finished jobs that you have not harvested: " + roll(jobs) +
			". `sub-agy pending` lists them. Read each with `sub-agy result ID`, review it as the subagy harvest instructions say, and tell the user. Do not merge.", nil
	}
	return s.gate(ctx, in)
}

// StartNotice tells a new session of the jobs that others left in its project, or is "".
func (s *Service) StartNotice(ctx context.Context, in HookInput) (string, error) {
	p, err := s.Project(ctx, in.Dir)
	if err != nil {
		return "", err
	}
	jobs, err := s.Store.Unharvested(p.Key)
	if in.Event == "UserPromptSubmit" { // Kimi Code's model hears no earlier hook, and this one runs at every prompt
		jobs = slices.DeleteFunc(jobs, func(j *job.Job) bool { return j.Session == in.Session })
		if len(jobs) > 0 && !s.firstNotice(in.Session) {
			jobs = nil
		}
	}
	if err != nil || len(jobs) == 0 {
		return "", err
	}
	if _, err := s.finished(slices.Clone(jobs)); err != nil {
		return "", err
	}
	return "Earlier sessions left these sub-agy jobs in this project: " + roll(jobs) +
		". Mention them to the user; `sub-agy status` shows them, and `sub-agy result ID` harvests one.", nil
}

// told is the role of the file that marks a session as having had its notice.
const told = "told"

// firstNotice is true once for each session.
func (s *Service) firstNotice(session string) bool {
	mark := s.Home.Lock(fmt.Sprintf("%x", sha256.Sum256([]byte(session))), told)
	f, err := os.OpenFile(mark, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	return err == nil && f.Close() == nil
}

// finished keeps the jobs that are final, or whose supervisor has died. Unlike
// Settle it recovers nothing, so it starts no git.
func (s *Service) finished(jobs []*job.Job) ([]*job.Job, error) {
	for _, j := range jobs {
		fresh, dead, err := s.inspect(j)
		if err != nil {
			return nil, err
		}
		if *j = *fresh; dead {
			presumeInterrupted(j)
		}
	}
	return slices.DeleteFunc(jobs, func(j *job.Job) bool { return j.State.Active() || j.State == job.Missing || j.Harvested }), nil
}

func roll(jobs []*job.Job) string {
	var entries []string
	for _, j := range jobs {
		entries = append(entries, j.ID+" "+outcome(j))
	}
	return job.Few(entries)
}
