package supervisor

import (
	"context"
	"os"

	"subagy/acceptance"
	"subagy/internal/job"
	"subagy/internal/reply"
)

// checkTogether runs every job's checks on the commit that holds them all.
func (s *Service) checkTogether(ctx context.Context, p *Project, jobs []*candidate, commit string) (*reply.Combined, error) {
	if err := s.canStart(); err != nil {
		return nil, err
	}
	combined := &reply.Combined{Verdict: job.Unverified, Checks: []job.Check{}}
	trial := acceptance.Combination{Base: p.Head, Head: commit, Logs: s.Home.Job(jobs[0].ID).Forecast(), Progress: silent{}}
	var spec *job.Spec
	for _, c := range jobs {
		var err error
		if spec, err = s.Store.Spec(c.ID); err != nil {
			return nil, err
		}
		combined.Jobs, trial.Specs = append(combined.Jobs, c.ID), append(trial.Specs, acceptance.JobSpec{Spec: spec, Prefix: c.Prefix()})
	}
	owner, release, err := s.borrowScratch()
	if err != nil {
		return nil, err
	}
	defer release()
	here := *jobs[0].Job
	here.Root, here.Dir, spec.Origin = p.Root, p.Root, p.Head
	space, err := s.workspace(ctx, &here, spec, owner)
	if err != nil {
		return nil, err
	}
	os.RemoveAll(trial.Logs)
	checker := acceptance.NewChecker(ctx, space.env.Project, s.Store)
	defer checker.Close()
	judged, err := checker.JudgeCombination(ctx, trial)
	combined.Checks, combined.Verdict = job.OrEmpty(judged.Checks), judged.Verdict
	return combined, err
}

type silent struct{}

func (silent) Waiting(string)    {}
func (silent) Running(string)    {}
func (silent) Checked(job.Check) {}
