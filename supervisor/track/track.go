// Package track follows jobs from outside their supervisors. It reads where a
// job really stands, waits for it, stops it, recovers it if its supervisor has
// died, and records its end.
package track

import (
	"subagy/internal/config"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/supervisor/workspace"
	"subagy/worktree"
)

// Tracker follows the jobs of one store.
type Tracker struct {
	Store *store.Store
	Home  store.Home
	// Config returns the user's settings, which those who only read never need.
	Config func() (*config.Config, error)
	// Deliver has the news of a job's end told, and does not wait for that.
	Deliver func(*News, *journal.Journal)
}

// Settings is Config, or the defaults if the file is faulty: saving work must not wait for a typo to be mended.
func (t *Tracker) Settings() *config.Config {
	if cfg, err := t.Config(); err == nil {
		return cfg
	}
	return config.Default()
}

// Writable readies the store for a change, or says why none can be made.
func (t *Tracker) Writable() error {
	if proc.InHostSandbox() {
		return job.Errorf(job.ExitFailure, "this command cannot work inside Codex's sandbox, which ends background processes and forbids writing .git").
			Hintf("In a terminal run `sub-agy plugin install codex` and accept its allow rule. Then call sub-agy with plain arguments: " +
				"a variable, a redirect or a heredoc puts the command back in the sandbox.")
	}
	return t.Store.MakeWritable()
}

// Guard keeps those who change one job's record from overlapping: recovery, a
// follow-up, cleanup, and a supervisor between its verdict and its end.
func (t *Tracker) Guard(id string) (*proc.Lock, error) {
	guard, err := proc.Acquire(t.Home.Lock(id, "guard"))
	if err != nil {
		return nil, t.Home.Unusable(err)
	}
	return guard, nil
}

// Guarded calls change with the job as it is stored, under its guard.
func (t *Tracker) Guarded(id string, change func(*job.Job) error) error {
	guard, err := t.Guard(id)
	if err != nil {
		return err
	}
	defer guard.Release()
	j, err := t.Store.Job(id)
	if err != nil {
		return err
	}
	return change(j)
}

// Repo is where a job's commits are.
func (t *Tracker) Repo(j *job.Job) worktree.Repo { return workspace.Repo(t.Home, j) }

// BorrowScratch gives this process a token and a scratch folder, as a supervisor has.
func (t *Tracker) BorrowScratch() (owner string, release func(), err error) {
	owner = proc.NewToken()
	alive, err := proc.Acquire(t.Home.Alive(owner))
	if err != nil {
		return "", nil, t.Home.Unusable(err)
	}
	return owner, func() {
		_ = fsutil.RemoveAll(t.Home.Scratch(owner)) // cleanup sweeps what stays
		alive.Release()
	}, nil
}
