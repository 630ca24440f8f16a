// Package supervisor is what commands call: it dispatches jobs, follows them up,
// and answers questions about them. No command reaches the store but through it.
//
// To follow a job, read request.go and dispatch.go here, and then run/loop.go.
package supervisor

import (
	"os"
	"sync"

	"subagy/internal/config"
	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/supervisor/run"
	"subagy/supervisor/track"
)

// Service is one process's access to the user's jobs.
type Service struct {
	store   *store.Store
	tracker *track.Tracker
}

// Open opens the user's store for reading, and for writing where it may.
func Open() (*Service, error) {
	dir, err := config.StateDir()
	if err != nil {
		return nil, err
	}
	db, err := store.Open(store.Home(proc.RealPath(dir)))
	if err != nil {
		return nil, err
	}
	return &Service{db, &track.Tracker{Store: db, Home: db.Home, Config: sync.OnceValues(config.Load), Deliver: run.Announce}}, nil
}

// Close is for a command that is about to exit.
func (s *Service) Close() { s.store.Leave() }

// Config returns the user's settings.
func (s *Service) Config() (*config.Config, error) { return s.tracker.Config() }

// StateDir is the folder that holds the jobs' records and logs.
func (s *Service) StateDir() string { return string(s.store.Home) }

// Writable readies the state folder for a change, or says why none can be made.
func (s *Service) Writable() error { return s.tracker.Writable() }

// canStart says why no supervisor could work here, or nil.
func (s *Service) canStart() error {
	cfg, err := s.Config()
	if err != nil {
		return err
	}
	if cfg.Sandbox && !proc.InHostSandbox() {
		if err := proc.SandboxAvailable(); err != nil {
			return NoSandbox(err)
		}
	}
	return s.Writable()
}

// NoSandbox explains that agents cannot be confined, and how to do without.
func NoSandbox(cause error) *job.Error {
	return job.Errorf(job.ExitFailure, "agents cannot be confined here: %v", cause).
		Hintf(`To run them with all your permissions, put sandbox = "off" in %s.`, config.Path())
}

// byPerson refuses to a worker what only a person may do.
func byPerson(command string) error {
	if os.Getenv(environment.WorkerVariable) != "" {
		return job.Errorf(job.ExitFailure, "%s is for a person, and this is running inside a job", command).Hintf("Report what you found, and leave the decision to them.")
	}
	return nil
}
