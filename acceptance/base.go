package acceptance

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/worktree"
)

// exited words how a command ended.
func exited(c job.Check) string {
	return fmt.Sprintf("`%s` exited %d", job.Clip(c.Command, 200), c.ExitCode)
}

// compareBase turns each failed check into a problem, saying how it fares on the base.
func (j *judge) compareBase(ctx context.Context) error {
	if j.onHead.Failed() == nil {
		return nil
	}
	if j.onHead.SetupFailed {
		problem := j.find(job.CheckFailed, "the job's commit could not be set up for its checks: %s", exited(j.Checks[0]))
		if fault := environment.Diagnose(j.Checks[0]); fault != "" {
			problem.Hint, j.hopeless = fault.Hint(), true
		}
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
		base, fault := onBase[i], environment.Diagnose(*check)
		check.PassedOnBase = &base.Passed
		switch {
		case base.Passed && fault == environment.Denied:
			j.find(job.CheckFailed, "%s; it passes on the base", exited(*check)).Hint = fault.Hint()
		case base.Passed:
			j.find(job.CheckFailed, "%s; it passes on the base", exited(*check))
		case fault == environment.CannotStart && j.owesProgram(ctx, j.commands[i], *check):
			j.find(job.CheckFailed, "%s; it fails on the base too", exited(*check))
		default:
			j.find(job.CheckFailed, "%s; it fails on the base too", exited(*check)).Hint = fault.Hint()
			j.hopeless = j.hopeless || fault != "" && string(fault) == base.Fault
		}
	}
	return nil
}

var missingPattern = lazy(`(?m)([^\s:]+): (?:(?:command )?not found|No such file|Permission denied)|cannot open ([^\s:]+)`)

// owesProgram reports whether what a check could not start is the job's own to
// provide: a file that it wrote, or one that the task names and nobody has.
func (j *judge) owesProgram(ctx context.Context, command environment.Command, check job.Check) bool {
	changed := worktree.NewPathSet(worktree.Paths(j.Changes))
	for script := range j.scripts(ctx, j.Head, command) {
		if !slices.ContainsFunc(missingPattern().FindAllStringSubmatch(check.OutputTail, -1), func(m []string) bool {
			return path.Base(m[1]+m[2]) == path.Base(script)
		}) {
			continue
		}
		_, err := os.Lstat(filepath.Join(j.Repo.Root, script))
		asked := strings.Contains(j.Spec.Plan.Body, path.Base(script)) || len(j.Spec.Plan.Scope) > 0 && j.scope.Match(script)
		if changed[script] || err != nil && asked {
			return true
		}
	}
	return false
}

// onBase returns, for at least each failed check, how it fares on the base.
// Jobs share the answers, and take turns to find them.
func (j *judge) onBase(ctx context.Context) ([]*store.BaseCheck, error) {
	dependencies, err := j.project.Dependencies()
	if err != nil {
		return nil, err
	}
	cfg := j.project.Config
	// Following a hint changes the terms, and the old answer must not outlive that.
	terms := fmt.Sprintf("%q %q %q %q %s", j.Repo.Common, j.Base, j.Spec.Setup, fmt.Sprint(cfg.Sandbox, cfg.SandboxWritable, cfg.EnvPass, cfg.CheckTimeout), dependencies)
	key := func(c environment.Command) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q %q", terms, c.Dir, c.Line)))
	}
	first := slices.IndexFunc(j.Checks, func(c job.Check) bool { return !c.Passed })
	lock, err := proc.AcquireWithin(ctx, j.store.Home.Lock(key(j.commands[first]), "base"))
	if err != nil {
		return nil, err
	}
	defer lock.Release()

	known, needed := make([]*store.BaseCheck, len(j.commands)), 0
	for i, command := range j.commands {
		if known[i], err = j.store.BaseCheck(key(command)); err != nil {
			return nil, err
		}
		// A base that could not run the check, where the job can, may have lacked a tool that is there now.
		if !j.Checks[i].Passed && (known[i] == nil || known[i].Fault != "" && environment.Diagnose(j.Checks[i]) == "" && j.FirstRound) {
			needed = i + 1 // with those before it, which may build what it tests
		}
	}
	if needed == 0 {
		return known, nil
	}

	ran := j.onHead
	if j.Head != j.Base {
		if ran, err = j.tree.Run(ctx, j.trial(j.Base, "base", j.commands[:needed])); err != nil {
			return nil, err
		}
	}
	for i, command := range j.commands[:needed] {
		if ran.SetupFailed { // which may not last
			known[i] = &store.BaseCheck{}
			continue
		}
		known[i] = &store.BaseCheck{Passed: ran.Checks[i].Passed, Fault: string(environment.Diagnose(ran.Checks[i]))}
		if err := j.store.PutBaseCheck(key(command), *known[i]); err != nil {
			return nil, err
		}
	}
	return known, nil
}
