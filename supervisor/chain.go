package supervisor

import (
	"context"
	"fmt"
	"slices"

	"subagy/internal/job"
)

// followCandidates passes a follow-up on to the candidates of a job that has yet
// to choose among them. A retry leaves those that are done as they are.
func (s *Service) followCandidates(ctx context.Context, j *job.Job, f Followup) error {
	candidates, err := s.Load(ctx, j.Work.Candidates...)
	for _, c := range candidates {
		if err == nil && c.State != job.Missing && !c.State.Active() && (c.State != job.Done || f.Message != "") {
			_, err = s.follow(ctx, c.ID, Followup{Cause: job.CauseFeedback, Message: f.Message, Model: f.Model, Effort: f.Effort, Timeout: f.Timeout})
		}
	}
	return err
}

// resumeDependents puts back in line, in order, the jobs that stopped for the
// one with this id, and those that stopped for them. It returns their ids.
func (s *Service) resumeDependents(ctx context.Context, id string, caller Caller, warnings *[]string) (resumed []string) {
	caller.Foreground = false
	for todo := []string{id}; len(todo) > 0; {
		var stopped []*job.Job
		for _, id := range todo {
			dependents, _ := s.store.Dependents(id) // if the store fails, so will their retry
			stopped = append(stopped, dependents...)
		}
		stopped = slices.DeleteFunc(stopped, func(j *job.Job) bool {
			return slices.Contains(resumed, j.ID) || !s.canResume(ctx, j)
		})
		if len(stopped) == 0 {
			break
		}
		// One at a time and oldest first, so that each finds all that it builds on active again.
		first := slices.MinFunc(stopped, job.ByDispatch)
		if _, err := s.follow(ctx, first.ID, Followup{Cause: job.CauseFeedback, Caller: caller, resumed: true}); err != nil {
			*warnings = append(*warnings, fmt.Sprintf("Job %s could not be put back in line: %v", first.ID, err))
			break
		}
		todo, resumed = append(todo, first.ID), append(resumed, first.ID)
	}
	return resumed
}

// canResume reports whether a job stopped for a prerequisite, and none of them stands in its way now.
func (s *Service) canResume(ctx context.Context, j *job.Job) bool {
	if failure := j.Progress.Failure; j.Parent != "" || j.Cleaned || failure == nil || failure.Reason != job.Dependency || !j.Work.AwaitsJobs() {
		return false
	}
	return !slices.ContainsFunc(j.Work.After, func(need job.Needed) bool {
		other, err := s.Refresh(ctx, &job.Job{ID: need.ID})
		return err != nil || !other.State.Active() && other.Trust() < job.MayBuildOn
	})
}
