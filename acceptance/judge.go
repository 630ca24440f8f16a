// Package acceptance turns a round's report, diff and checks into a verdict.
// It takes the agent's word for nothing that it can see for itself.
//
// [Checker.Judge] gathers evidence: it runs the checks on the work, runs their
// failures again and on the base, tries the old tests on the new code, and the
// new tests on the old. The pure function decide then gives the verdict.
package acceptance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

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
	Conflicts   []string               // files that a merge left markers in
	Report      json.RawMessage        // as the agent gave it, if it did
	Unheeded    bool                   // something that was asked after the plan has led to no change yet
	Theirs      func(path string) bool // the change to it may be a person's
	Earlier     []job.Round            // the job's finished rounds
	Began       time.Time              // when an agent may first have worked on it; zero if none has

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

func ofRepo(spec *job.Spec, command environment.Command) bool {
	return command.Dir == "" && slices.Contains(spec.RepoChecks, command.Line)
}

// judge gathers the evidence on one case.
type judge struct {
	*Checker
	Case
	evidence
	repo     worktree.Repo
	commands []environment.Command
	scope    plan.Scope
	diff     *diff
	trials   *trials
	blobs    map[string]string // by COMMIT:PATH, of the files that were read to find scripts

	head      []checkRun   // how each command went on the work
	restored  map[int]bool // the checks that fail only once the files that an earlier one changed are put back
	base      []baseRun    // how the first commands go on the base; see onBase
	baseFresh int          // how many of those were run in this turn
}

// Judge gives a case its verdict. An error means that it could not be judged.
func (k *Checker) Judge(ctx context.Context, c Case) (job.Judgement, error) {
	j := k.newJudge(c, Commands(c.Spec, c.Prefix))
	err := j.readWork(ctx)
	if err == nil && len(j.commands) > 0 {
		err = j.inTurn(ctx, j.runChecks, j.examineFailures, j.tryWithoutTemp, j.compareOldTests, j.prove)
	}
	if err == nil && j.mayPass() {
		err = j.findSuspects(ctx)
	}
	if err != nil {
		return job.Judgement{}, err
	}
	return decide(j.evidence), nil
}

func (k *Checker) newJudge(c Case, commands []environment.Command) *judge {
	k.stopBase()
	return &judge{Checker: k, Case: c, repo: k.project.Repo, commands: commands, diff: newDiff(nil), blobs: map[string]string{}, restored: map[int]bool{}}
}

// inTurn waits for the check tree, and takes steps there until one finds that the work cannot be set up.
func (j *judge) inTurn(ctx context.Context, steps ...func(context.Context) error) error {
	turn, err := checktree.New(j.project, j.Sparse).Acquire(ctx, j.Progress.Waiting)
	if err != nil {
		return err
	}
	defer turn.Release()
	j.trials, err = j.newTrials(turn, j.Logs, worktree.Paths(j.Changes), j.Progress.Running)
	for ; err == nil && j.setup == nil && len(steps) > 0; steps = steps[1:] {
		err = steps[0](ctx)
	}
	return err
}

// mayPass reports whether no check has yet failed in a way that is surely the job's doing.
func (j *judge) mayPass() bool {
	return !j.empty && j.setup == nil && !slices.ContainsFunc(j.checks, func(c checkEvidence) bool {
		problems, _ := c.blame(true)
		return slices.ContainsFunc(problems, func(p job.Problem) bool { return !p.ForUser })
	})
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
