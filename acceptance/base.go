package acceptance

import (
	"context"
	"fmt"
	"time"

	"subagy/acceptance/checktree"
	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/internal/store"
)

func baseOf(commit string, trusted bool) version {
	return version{commit: commit, name: "base", words: "on the base", trusted: trusted}
}

// recall returns what is remembered of the first commands on a base, with the project set up as it is now.
func (k *Checker) recall(base string, commands []environment.Command, withTests bool) (known []baseRun) {
	for i := range commands {
		run, ok := k.memory.base(base, commands[:i+1], withTests)
		if !ok || run.Terms != k.terms() {
			break
		}
		known = append(known, run)
	}
	return known
}

func (k *Checker) terms() string {
	terms, _ := checktree.New(k.project, "").Terms() // then no tree can be shown either
	return fmt.Sprint(terms, " ", k.project.Config.CheckTimeout)
}

// runBase runs commands on a base and remembers how each went. If the base
// cannot be set up they all count as failed, which may not last and is not remembered.
func (k *Checker) runBase(ctx context.Context, t *trials, base version, commands []environment.Command) (known []baseRun, err error) {
	_, setup, err := t.checks(ctx, base, commands, func(i int, run checkRun) bool {
		known = append(known, k.rememberBase(t, base.commit, commands[:i+1], run))
		return false
	})
	if setup != nil {
		known = make([]baseRun, len(commands))
	}
	return known, err
}

func (k *Checker) rememberBase(t *trials, base string, commands []environment.Command, run checkRun) baseRun {
	known := baseRun{checkRun: run, At: time.Now(), Terms: k.terms(), Fault: diagnose(run, t.turn.Dir()), Broken: namesOf(innermost(run.bad()))}
	if !t.bare {
		k.memory.putBase(base, commands, known)
	}
	return known
}

// onBase returns how at least the first n checks fare on the base. A remembered
// failure may have been a collision, so with fresh set only this turn's runs will do.
func (j *judge) onBase(ctx context.Context, n int, fresh bool) (_ []baseRun, err error) {
	if j.baseFresh >= n || !fresh && len(j.knownBase()) >= n {
		return j.base, nil
	}
	j.base, j.baseFresh = nil, n
	if j.Head == j.Base {
		for i, run := range j.head {
			j.base = append(j.base, j.rememberBase(j.trials, j.Base, j.commands[:i+1], run))
		}
		return j.base, nil
	}
	j.base, err = j.runBase(ctx, j.trials, baseOf(j.Base, j.BaseTrusted), j.commands[:n])
	return j.base, err
}

// knownBase is what is known of the base without running anything.
func (j *judge) knownBase() []baseRun {
	if j.base == nil && !j.trials.bare {
		j.base = j.recall(j.Base, j.commands, true)
	}
	return j.base
}

func runsOf(known []baseRun) []checkRun {
	runs := make([]checkRun, len(known))
	for i, run := range known {
		runs[i] = run.checkRun
	}
	return runs
}

// Warnings says what is already known to be wrong with a job's checks on its
// base. It reads one small file for each check, and runs nothing.
func Warnings(state store.Home, project, base string, spec *job.Spec, prefix string) (warnings []string) {
	commands, known := Commands(spec, prefix), newMemory(state, project)
	for i, command := range commands {
		run, ok := known.base(base, commands[:i+1], false)
		warn := func(format string, args ...any) {
			warnings = append(warnings, "When it last ran on this base, "+quoted(command.Line)+" "+fmt.Sprintf(format, args...))
		}
		switch {
		case !ok:
			return warnings
		case run.Passed, askedFor(run.Fault, spec.Plan):
		case run.Fault.Kind != "":
			warn("exited %d. %s", run.ExitCode, run.Fault.Hint(false))
		case len(run.Broken) > 0:
			warn("failed in %s. The job cannot pass while they do.", job.Few(run.Broken))
		case ofRepo(spec, command): // a plan's own check is meant to fail there
			warn("exited %d. The job cannot pass while it does.", run.ExitCode)
		}
	}
	return warnings
}
