package supervisor

import (
	"context"
	"slices"

	"subagy/internal/job"
	"subagy/internal/store"
)

// Gate is a repository's review gate.
type Gate = store.Gate

// Gates returns every gate that is on.
func (s *Service) Gates() ([]Gate, error) { return s.store.Gates() }

// Gate returns a project's review gate, or nil if it is off.
func (s *Service) Gate(p *Project) (*Gate, error) {
	gates, err := s.store.Gates()
	if i := slices.IndexFunc(gates, func(g Gate) bool { return g.Project == p.Key }); i >= 0 {
		return &gates[i], nil
	}
	return nil, err
}

// SetGate turns the project's gate on or updates it, or for nil turns it off.
func (s *Service) SetGate(p *Project, gate *Gate) error {
	if err := s.Writable(); err != nil {
		return err
	}
	if gate == nil {
		return s.store.DeleteGate(p.Key)
	}
	gate.Project = p.Key
	return s.store.PutGate(*gate)
}

// Unannounced returns the finished jobs of a host session, or with no session in
// or below dir, that no Stop hook has blocked for. It returns each round once.
// It returns ErrReadOnly if it could not note that.
func (s *Service) Unannounced(ctx context.Context, session, dir string) ([]*job.Job, error) {
	if s.store.ReadOnly {
		return nil, ErrReadOnly
	}
	jobs, err := s.store.Unannounced(session, dir)
	if err == nil {
		jobs, err = s.tracker.Ended(ctx, jobs)
	}
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	return s.store.Announce(jobs)
}

// Glance is Jobs, with Unread, for a hook: it recovers nothing, so it is quick.
func (s *Service) Glance(ctx context.Context, p *Project) ([]*job.Job, error) {
	jobs, err := s.store.Unharvested(p.Key)
	if err == nil {
		_, err = s.tracker.Ended(ctx, slices.Clone(jobs))
	}
	return jobs, err
}

// FirstNotice is true once for each host session.
func (s *Service) FirstNotice(session string) bool { return s.store.Home.FirstNotice(session) }
