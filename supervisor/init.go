package supervisor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"subagy/acceptance"
	"subagy/internal/config"
	"subagy/internal/detect"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor/workspace"
)

// Init finds a project's setup and checks, tries them on its last commit as it
// would for a job, and writes those that work. Settings that exist are only tried.
func (s *Service) Init(ctx context.Context, p *Project, progress acceptance.Progress) (*reply.Init, error) {
	if p.Plain || p.Bare || p.Head == "" {
		return nil, job.Errorf(job.ExitNoRepository, "init tries the checks on a checkout's last commit, and %s has none", p.Dir).
			Hintf("Run it in a git repository, after its first commit.")
	}
	settings, err := config.LoadRepo(p.Root)
	if err != nil {
		return nil, err
	}
	check, release, err := s.checking(progress)
	if err != nil {
		return nil, err
	}
	defer release()
	logs := filepath.Join(s.store.Home.Combinations(p.Key), check.Owner)
	try := func(setup, checks []string) (detect.Trial, error) {
		spec := &job.Spec{Origin: p.Head, RepoChecks: checks}
		settings.Apply(spec)
		spec.Setup = setup
		here := workspace.Options{Home: s.store.Home, Config: check.Config, Owner: check.Owner, Job: &job.Job{Project: p.Key, Root: p.Root, Dir: p.Root}, Spec: spec}
		project, err := workspace.Project(ctx, here, p.Repo)
		if err != nil {
			return detect.Trial{}, err
		}
		checker := acceptance.NewChecker(ctx, project, s.store)
		defer checker.Close()
		return checker.Try(ctx, acceptance.Case{Spec: spec, Base: p.Head, Sparse: p.GitDir, Logs: logs, Progress: progress})
	}

	path := filepath.Join(p.Root, config.RepoFile)
	found := &reply.Init{Path: path, Existed: fsutil.Exists(path)}
	choice := detect.Choice{Setup: settings.Setup, Checks: settings.Checks}
	if !found.Existed {
		choice, err = detect.Choose(detect.Parts(os.DirFS(p.Root)), try)
	} else if len(settings.Checks) > 0 {
		choice.Kept = make([]detect.Trial, 1)
		choice.Kept[0], err = try(settings.Setup, settings.Checks)
	}
	if err != nil {
		return nil, err
	}
	if len(choice.Kept)+len(choice.Dropped) == 0 {
		return nil, job.Errorf(job.ExitFailure, "found no way to check %s", p.Root).
			Hintf(`Put the commands that test it in %s, as checks = ["./run-tests"], and run init again to try them.`, path)
	}
	found.Setup, found.Checks = job.OrEmpty(choice.Setup), job.OrEmpty(choice.Checks)
	for i, trial := range slices.Concat(choice.Kept, choice.Dropped) {
		found.Tried = append(found.Tried, reply.Tried{Check: trial.Last, Kept: i < len(choice.Kept), TestsPassed: trial.Passed, TestsFailed: trial.Failed, Hint: trial.Hint})
	}
	if found.Existed {
		found.OK = choice.Kept[0].Last.Passed
	} else if len(choice.Checks) > 0 {
		if err := config.CreateRepo(p.Root, config.Repo{Setup: choice.Setup, Checks: choice.Checks}); err != nil {
			return nil, fmt.Errorf("write %s: %w", config.RepoFile, err)
		}
		found.OK, found.Written = true, true
	}
	return found, nil
}
