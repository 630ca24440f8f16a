package config

import "subagy/internal/job"

// Apply gives a job the repository's settings, but for its checks, which change only when the job is amended.
func (r Repo) Apply(spec *job.Spec) {
	spec.Setup, spec.ParallelChecks = r.Setup, r.ParallelChecks
}
