package job

import (
	"slices"
	"strings"
	"time"
)

// Trust is what a job's verdict allows. Each level allows all that the lower ones do.
type Trust int

// The levels of trust.
const (
	Untrusted  Trust = iota
	MayBuildOn       // another job may start from its work
	Succeeded        // --strict and --wait exit 0, and forecast offers it
	MayLand
)

// Trust tells what may be done with the job as it stands.
func (j *Job) Trust() Trust {
	if j.State != Done || j.Moved {
		return Untrusted
	}
	return trust(j.Progress.Verdict, j.Progress.Problems, j.Progress.Accepted)
}

// Trust tells what may be done with the commit that the round left.
func (r *Round) Trust() Trust {
	if r.State != Done {
		return Untrusted
	}
	return trust(r.Judgement.Verdict, r.Judgement.Flaws(), r.Accepted != nil)
}

func trust(verdict Verdict, flaws []Flaw, accepted bool) Trust {
	switch {
	case verdict == Pass || accepted:
		return MayLand
	case verdict == Fail || slices.Contains(flaws, Blocked) || slices.Contains(flaws, Moved):
		return Untrusted
	case slices.ContainsFunc(flaws, func(f Flaw) bool { return f != NoChecks && f != Unproven }):
		return MayBuildOn
	}
	return Succeeded // as is a job that only read, and so has no verdict
}

// Acceptance is a person's word that one commit will do.
type Acceptance struct {
	Reason string    `json:"reason"`
	Head   string    `json:"head_sha"`
	At     time.Time `json:"at"`
}

// Flaws lists the kinds of the problems, each once.
func (j *Judgement) Flaws() []Flaw {
	var flaws []Flaw
	for _, problem := range j.Problems {
		if !slices.Contains(flaws, problem.Kind) {
			flaws = append(flaws, problem.Kind)
		}
	}
	return flaws
}

// VerdictOf is the verdict that problems call for.
func VerdictOf(problems []Problem) Verdict {
	switch {
	case slices.ContainsFunc(problems, func(p Problem) bool { return p.Kind.Fails() }):
		return Fail
	case len(problems) > 0:
		return Unverified
	}
	return Pass
}

// Revise takes out the problems that outdated, if not nil, picks, and adds fresh ones. It
// brings up to date the verdict, and whether a repair could help.
func (j *Judgement) Revise(outdated func(Problem) bool, fresh ...Problem) {
	failed := j.Verdict == Fail
	failedOnItsWord := failed && VerdictOf(j.Problems) != Fail // with no checks, the agent said that tests fail
	j.Problems = append(slices.DeleteFunc(slices.Clone(j.Problems), func(p Problem) bool { return outdated != nil && outdated(p) }), fresh...)
	if !failedOnItsWord {
		j.Verdict = VerdictOf(j.Problems)
	}
	j.Repairable = j.Verdict == Fail && (j.Repairable || !failed && !slices.Contains(j.Flaws(), Blocked))
}

// SeeBranch takes in that the job's branch is at tip, or gone if that is "". A
// verdict is about one commit, so on any other the job shows as unverified.
func (j *Job) SeeBranch(tip string) {
	if j.State == Done && tip != "" && tip != j.Work.Head {
		j.Moved = true
		j.Progress.Verdict, j.Progress.Problems, j.Progress.Accepted, j.Progress.Checks = Unverified, []Flaw{Moved}, false, nil
	}
}

// JoinFlaws lists flaws for a person.
func JoinFlaws(flaws []Flaw) string {
	words := make([]string, len(flaws))
	for i, flaw := range flaws {
		words[i] = string(flaw)
	}
	return strings.Join(words, ", ")
}
