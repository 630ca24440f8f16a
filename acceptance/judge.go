// Package acceptance turns a round's report, diff and checks into a verdict.
// It takes the agent's word for nothing that it can see for itself.
package acceptance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/acceptance/checktree"
	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/plan"
	"subagy/schemas"
	"subagy/worktree"
)

// Case is a round's work, as saved.
type Case struct {
	Spec        *job.Spec
	Prefix      string // the folder that the plan is relative to
	Base, Head  string
	BaseTrusted bool              // no agent had a hand in Base
	Sparse      string            // the git folder whose sparse patterns the checks' tree should have, or ""
	Changes     []worktree.Change // from Base to Head
	LeftOut     []string
	Conflicts   []string        // files that a merge left markers in
	Report      json.RawMessage // as the agent gave it, if it did
	Unheeded    bool            // something that was asked after the plan has led to no change yet
	FirstRound  bool
	Theirs      func(path string) bool // the change to it may be a person's
	Earlier     []job.Round            // the job's finished rounds

	Logs     string // a folder for the checks' output
	Progress Progress
}

// Progress hears how the judging goes.
type Progress interface {
	// Waiting is called before a wait for the checks of the job with this id, which is "" for a command's.
	Waiting(id string)
	// Running says what is being run now, in a line.
	Running(what string)
	// Checked is called with each check of the commit itself.
	Checked(job.Check)
}

// Commands lists a job's checks: the repository's, then the plan's.
func Commands(spec *job.Spec, prefix string) []environment.Command {
	var commands []environment.Command
	add := func(lines []string, dir string) {
		for _, line := range lines {
			if command := (environment.Command{Line: line, Dir: dir}); !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	add(spec.RepoChecks, "")
	add(spec.Plan.Checks, prefix)
	return commands
}

type judge struct {
	*Checker
	Case
	job.Judgement
	Repo     worktree.Repo
	commands []environment.Command
	scope    plan.Scope
	onHead   checktree.Outcome // of the checks on the work itself
	hopeless bool              // another round would not help, or could do harm
}

func (j *judge) find(kind job.Flaw, format string, args ...any) *job.Problem {
	j.Problems = append(j.Problems, job.Problem{Kind: kind, Detail: fmt.Sprintf(format, args...)})
	return &j.Problems[len(j.Problems)-1]
}

func (j *judge) fails() bool {
	return slices.ContainsFunc(j.Problems, func(p job.Problem) bool { return p.Kind.Fails() })
}

// Judge gives a case its verdict. An error means that it could not be judged.
func (k *Checker) Judge(ctx context.Context, c Case) (job.Judgement, error) {
	k.Warm(c)
	j := &judge{Checker: k, Repo: k.project.Repo, Case: c, commands: Commands(c.Spec, c.Prefix)}
	j.readReport()
	for _, step := range []func(context.Context) error{j.readDiff, j.runChecks, j.recheck, j.prove, j.compareBase} {
		if err := step(ctx); err != nil {
			return job.Judgement{}, err
		}
	}
	reportedFailing := j.hearAgent()

	switch {
	case j.fails() || reportedFailing && len(j.commands) == 0:
		j.Verdict, j.Repairable = job.Fail, !j.hopeless
	case len(j.Problems) > 0:
		j.Verdict = job.Unverified
	default:
		j.Verdict = job.Pass
	}
	return j.Judgement, nil
}

// ReadReport validates an agent's report.
func ReadReport(raw json.RawMessage) (*job.Report, error) {
	if len(raw) == 0 {
		return nil, errors.New("the agent gave no report")
	}
	report := new(job.Report)
	err := schemas.Report.Validate(raw)
	if err == nil {
		err = json.Unmarshal(raw, report)
	}
	if err != nil {
		return nil, fmt.Errorf("the report does not fit its schema: %w", err)
	}
	return report, nil
}

func (j *judge) readReport() {
	var err error
	if j.Judgement.Report, err = ReadReport(j.Case.Report); err != nil && !j.Spec.NoSchema {
		j.find(job.BadReport, "%s", job.Clip(err.Error(), 1000))
	}
}

func (j *judge) readDiff(ctx context.Context) (err error) {
	if len(j.Changes) == 0 && len(j.LeftOut) == 0 {
		claim := ""
		if report := j.Judgement.Report; report != nil && len(report.FilesChanged) > 0 {
			claim = ", though the agent claims " + job.Clip(job.Few(report.FilesChanged), 500)
		}
		j.find(job.NoChanges, "nothing differs from the base%s", claim)
	} else if j.Unheeded {
		j.find(job.NoChanges, "the feedback led to no change")
	}

	if j.scope, err = plan.NewScope(j.Prefix, j.Spec.Plan.Scope); err != nil {
		return err
	}
	if outside := slices.DeleteFunc(worktree.Paths(j.Changes), j.scope.Match); len(outside) > 0 {
		problem := j.find(job.OutOfScope, "changed outside the scope: %s", job.Few(outside))
		if slices.ContainsFunc(outside, j.Theirs) { // the agent reads this too, in any later round
			problem.Detail, j.hopeless = problem.Detail+" (a person's own edits may be among these, and must not be undone)", true
		}
	}
	if len(j.LeftOut) > 0 {
		j.find(job.LeftOut, "not in the commit: %s", job.Few(j.LeftOut)).Hint = "They are still where the agent left them, and cleanup keeps them."
	}
	if links := j.linksOut(ctx); len(links) > 0 {
		j.find(job.LeftOut, "these links lead out of the repository, so what they point to is not in the commit: %s", job.Few(links))
	}
	marked, err := j.Repo.Marked(ctx, j.Head, j.Conflicts)
	if len(marked) > 0 {
		j.find(job.Conflicted, "conflict markers remain in %s", job.Few(marked))
	}
	return err
}

// linksOut lists the changed symbolic links that point outside the tree.
func (j *judge) linksOut(ctx context.Context) (links []string) {
	for _, c := range j.Changes {
		if c.New.Mode != "120000" {
			continue
		}
		if target, _ := j.Repo.Blob(ctx, c.New.ID); path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(c.Path), target)) {
			links = append(links, c.Path)
		}
	}
	return links
}

func (j *judge) trial(commit, name string, commands []environment.Command) checktree.Trial {
	return checktree.Trial{Commit: commit, Commands: commands, Logs: filepath.Join(j.Logs, name), Changed: worktree.Paths(j.Changes)}
}

// tryPart runs commands on a part of the work, which is commit with changes,
// and returns the first that fails. The work's dependencies stay installed, or
// a missing package would pass for a failing test.
func (j *judge) tryPart(ctx context.Context, name, commit string, changes []worktree.Change, commands []environment.Command) (*job.Check, error) {
	commit, err := j.Repo.Apply(ctx, commit, changes)
	if err != nil {
		return nil, err
	}
	trial := j.trial(commit, name, commands)
	trial.KeepDependencies, trial.UntilFailure = true, true
	ran, err := j.tree.Run(ctx, trial)
	return ran.Failed(), err
}

func (j *judge) runChecks(ctx context.Context) (err error) {
	if len(j.commands) == 0 {
		j.find(job.NoChecks, "no check ran, so nothing shows that the work is right").
			Hint = "Give the plan `checks`, pass --check, or list checks in .subagy.toml."
		return nil
	}
	trial := j.trial(j.Head, "check", j.commands)
	trial.Starting, trial.Finished = func(c environment.Command) { j.Progress.Running(c.Line) }, j.Progress.Checked
	if j.onHead, err = j.tree.Run(ctx, trial); err != nil {
		return err
	}
	j.Checks, j.TestsPassed = j.onHead.Checks, new(j.onHead.Failed() == nil)
	return nil
}

// hearAgent believes the agent when it speaks against its own work, and
// reports whether it said that tests fail.
func (j *judge) hearAgent() (failing bool) {
	report := j.Judgement.Report
	if report == nil {
		return false
	}
	if len(j.commands) == 0 {
		j.TestsPassed = &report.TestsPassed
	}
	blockers := slices.DeleteFunc(slices.Clone(report.Blockers), func(b string) bool {
		return slices.Contains([]string{"", "none", "n/a", "nothing", "no blockers"}, strings.ToLower(strings.Trim(b, " .-()")))
	})
	if len(blockers) > 0 {
		j.find(job.Blocked, "the agent reports: %s", job.Clip(strings.Join(blockers, "; "), 1000))
		j.hopeless = true
	} else if !report.TestsPassed {
		j.find(job.Blocked, "the agent reports that tests do not pass")
	}
	return !report.TestsPassed
}
