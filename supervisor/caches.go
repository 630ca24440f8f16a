package supervisor

import (
	"errors"

	"subagy/acceptance/checktree"
	"subagy/internal/environment/home"
	"subagy/internal/job"
)

// DiscardCaches removes all that a project keeps warm between jobs, so that its next checks start from clean.
func (s *Service) DiscardCaches(p *Project) error {
	if err := s.Writable(); err != nil {
		return err
	}
	trees, err := s.tracker.Settings().Trees(p.Key)
	if err != nil {
		return err
	}
	allTrees, treesErr := checktree.Discard(trees)
	allHomes, homesErr := home.Remove(s.store.Home.Homes(), p.Key)
	if err := errors.Join(treesErr, homesErr); err != nil || allTrees && allHomes {
		return err
	}
	return job.Errorf(job.ExitFailure, "a job of this project is using its caches").Hintf("Wait for it with sub-agy watch, and try again.")
}
