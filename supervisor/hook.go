package supervisor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"subagy/acceptance/review"
	"subagy/internal/job"
	"subagy/internal/store"
)

// gateTimeout is inside the shortest time that a host allows a hook.
const gateTimeout = 8 * time.Minute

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
	in.Dir = realPath(in.Dir)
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
			". Read each with `sub-agy result ID`, review it as the subagy harvest instructions say, and tell the user. Do not merge.", nil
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

// firstNotice is true once for each session.
func (s *Service) firstNotice(session string) bool {
	mark := s.Home.Lock(fmt.Sprintf("%x", sha256.Sum256([]byte(session))), "told")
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

// Gate returns a project's review gate, or nil if it is off.
func (s *Service) Gate(p *Project) (*store.Gate, error) {
	gates, err := s.Store.Gates()
	if i := slices.IndexFunc(gates, func(g store.Gate) bool { return g.Project == p.Key }); i >= 0 {
		return &gates[i], nil
	}
	return nil, err
}

// gate has the planner's uncommitted work reviewed, if its repository asks for that.
func (s *Service) gate(ctx context.Context, in HookInput) (string, error) {
	if gates, err := s.Store.Gates(); err != nil || len(gates) == 0 {
		return "", err
	}
	p, err := s.Project(ctx, in.Dir)
	if err != nil {
		return "", err
	}
	gate, err := s.Gate(p)
	if gate == nil {
		return "", err
	}
	target, err := review.OfCheckout(ctx, *p.Checkout, review.WorkingTree, "")
	if err != nil || len(target.Parts) == 0 {
		return "", err
	}
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(target.Parts, ""))))
	if digest == gate.Reviewed {
		return "", nil
	}

	result, err := s.gateReview(ctx, p, in, target)
	reason := ""
	switch {
	case err == nil && result.Review != nil:
		if serious := review.Reaches(result.Review, "high"); serious > 0 {
			reason = fmt.Sprintf("The review gate found %d high or critical problems in the uncommitted changes. "+
				"Read them with `sub-agy result %s`, as another model's opinion, and fix them or tell the user why not.", serious, result.JobID)
		}
	case !gate.Strict:
		return "", err
	default:
		reason = "The review gate is strict, and its reviewer failed, so the uncommitted changes are unreviewed. Tell the user; `sub-agy review` shows the cause."
	}
	gate.Reviewed = digest // so that the same diff never blocks twice
	return reason, s.Store.PutGate(*gate)
}

func (s *Service) gateReview(ctx context.Context, p *Project, in HookInput, target *review.Target) (*job.Result, error) {
	plan := job.Plan{Title: "Review gate"}
	if said := cmp.Or(in.LastMessage, in.Response); said != "" {
		plan.Body = "Check the changes against what their author says of them:\n\n" + job.Clip(said, 8000)
	}
	prepared, err := s.Prepare(ctx, p, Request{
		Kind: job.KindReview, Mode: job.ReadOnly, Plans: []Source{{Plan: plan}}, Review: target,
		Caller: Caller{Session: in.Session, Foreground: true}, Timeout: new(gateTimeout),
	})
	if err != nil {
		return nil, err
	}
	receipts, err := prepared.Dispatch(ctx)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, gateTimeout)
	defer cancel()
	return s.Attend(limited, receipts[0].JobID)
}
