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
	for todo := s.dependents(id); len(todo) > 0; {
		// One at a time and oldest first, so that each finds all that it builds on active again.
		first := slices.MinFunc(todo, job.ByDispatch)
		todo = slices.DeleteFunc(todo, func(j *job.Job) bool { return j.ID == first.ID })
		if !s.canResume(ctx, first) {
			continue
		}
		if _, err := s.follow(ctx, first.ID, Followup{Cause: job.CauseFeedback, Caller: caller, resumed: true}); err != nil {
			*warnings = append(*warnings, fmt.Sprintf("Job %s could not be put back in line: %v", first.ID, err))
			continue
		}
		todo, resumed = append(todo, s.dependents(first.ID)...), append(resumed, first.ID)
	}
	return resumed
}

// dependents returns the jobs that build on the one with this id. One that is
// about to stop holds its guard, and is returned as it then ends.
func (s *Service) dependents(id string) []*job.Job {
	jobs, _ := s.store.Dependents(id) // if the store fails, so will their retry
	for i, j := range jobs {
		_ = s.tracker.Guarded(j.ID, func(fresh *job.Job) error {
			jobs[i] = fresh
			return nil
		})
	}
	return jobs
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
