package acceptance

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/worktree/site"
)

// compareBase turns each failed check into a problem, saying how it fares on the base.
func (j *judge) compareBase(ctx context.Context) error {
	if firstFailed(j.Checks) == nil {
		return nil
	}
	if install := j.Checks[0]; install.Command != j.commands[0].Line {
		j.find(job.CheckFailed, "the job's dependencies could not be installed: `%s` exited %d", install.Command, install.ExitCode)
		return nil
	}
	onBase, err := j.onBase(ctx)
	if err != nil {
		return err
	}
	for i := range j.Checks {
		check := &j.Checks[i]
		if check.Passed {
			continue
		}
		base, fault := onBase[i], site.Diagnose(*check)
		check.PassedOnBase = &base.Passed
		if base.Passed {
			problem := j.find(job.CheckFailed, "`%s` exited %d; it passes on the base", check.Command, check.ExitCode)
			if fault == site.Denied {
				problem.Hint = fault.Hint()
			}
			continue
		}
		j.find(job.CheckFailed, "`%s` exited %d; it fails on the base too", check.Command, check.ExitCode).Hint = fault.Hint()
		j.hopeless = j.hopeless || fault != "" && string(fault) == base.Fault
	}
	return nil
}

// onBase returns, for at least each failed check, how it fares on the base.
// Jobs share the answers, and take turns to find them.
func (j *judge) onBase(ctx context.Context) ([]*store.BaseCheck, error) {
	key := func(c site.Command) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", j.Repo.Common, j.Base, j.Spec.Setup, c.Dir, c.Line)))
	}
	first := slices.IndexFunc(j.Checks, func(c job.Check) bool { return !c.Passed })
	lock, err := proc.AcquireWithin(ctx, j.Store.Home.Lock(key(j.commands[first]), "base"))
	if err != nil {
		return nil, err
	}
	defer lock.Release()

	known, needed := make([]*store.BaseCheck, len(j.commands)), 0
	for i, command := range j.commands {
		if known[i], err = j.Store.BaseCheck(key(command)); err != nil {
			return nil, err
		}
		if known[i] == nil && !j.Checks[i].Passed {
			needed = i + 1 // with those before it, which may build what it tests
		}
	}
	if needed == 0 {
		return known, nil
	}

	ran := j.Checks
	if j.Head != j.Base {
		if ran, err = j.Lab.Check(ctx, j.trial(j.Base, "base", j.commands[:needed])); err != nil {
			return nil, err
		}
	}
	for i, command := range j.commands[:needed] {
		if ran[0].Command != j.commands[0].Line { // its dependencies would not install, which may not last
			known[i] = &store.BaseCheck{}
			continue
		}
		known[i] = &store.BaseCheck{Passed: ran[i].Passed, Fault: string(site.Diagnose(ran[i]))}
		if err := j.Store.PutBaseCheck(key(command), *known[i]); err != nil {
			return nil, err
		}
	}
	return known, nil
}
