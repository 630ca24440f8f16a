package supervisor

import (
	"context"
	"maps"
	"os"
	"slices"

	"subagy/acceptance"
	"subagy/internal/agent"
	"subagy/internal/job"
	"subagy/worktree/site"
)

// checkTogether runs every job's checks on the commit that holds them all.
func (s *Service) checkTogether(ctx context.Context, p *Project, jobs []*candidate, commit string) (*job.Combined, error) {
	if err := s.canStart(); err != nil {
		return nil, err
	}
	combined := &job.Combined{Verdict: job.Unverified, Checks: []job.Check{}}
	trial := acceptance.Trial{Commit: commit, Logs: s.Home.Job(jobs[0].ID).Forecast()}
	var spec *job.Spec
	for _, c := range jobs {
		var err error
		if spec, err = s.Store.Spec(c.ID); err != nil {
			return nil, err
		}
		combined.Jobs, trial.Changed = append(combined.Jobs, c.ID), slices.AppendSeq(trial.Changed, maps.Keys(c.touches))
		fresh := slices.DeleteFunc(acceptance.Commands(spec, c.Prefix()), func(c site.Command) bool { return slices.Contains(trial.Commands, c) })
		trial.Commands = append(trial.Commands, fresh...)
	}
	if len(trial.Commands) == 0 {
		return combined, nil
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
	lab, err := space.openLab(ctx, s.Home.Scratch(owner), p.Head, true, trial.Logs, agent.Needs{})
	if err != nil {
		return nil, err
	}
	trial.Logs += "/check"
	ran, err := lab.Check(ctx, trial)
	if err != nil {
		return nil, err
	}
	if combined.Checks, combined.Verdict = ran.Checks, job.Pass; ran.Failed() != nil {
		combined.Verdict = job.Fail
	}
	return combined, nil
}
