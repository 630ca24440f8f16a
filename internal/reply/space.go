package reply

// Space is how much of the disk sub-agy holds, over all projects.
type Space struct {
	FinishedJobs  int   `json:"finished_jobs"` // that still have a worktree
	FinishedBytes int64 `json:"finished_bytes"`
	KeptBytes     int64 `json:"kept_bytes"` // check trees and spare dependencies, which are reclaimed by themselves
}

// Matters reports whether finished jobs hold enough for a person to want to know.
func (s Space) Matters() bool { return s.FinishedBytes >= 1<<30 }
