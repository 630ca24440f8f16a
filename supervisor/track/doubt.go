package track

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/supervisor/merge"
	"subagy/worktree"
)

// Inherit gives a judged round the doubts about other jobs' commits that its own commit carries.
func (t *Tracker) Inherit(ctx context.Context, j *job.Job, round *job.Round) {
	repo := t.Repo(j)
	var doubts []job.Problem
	for _, need := range round.Carries {
		other, err := t.Store.Job(need.ID)
		if err != nil {
			other = new(job.Job) // it has been purged
		}
		rounds, _ := t.Store.Rounds(need.ID) // with none, nothing vouches for the commit
		doubt, inDoubt := doubtAbout(need, rounds)
		if !inDoubt {
			continue
		}
		// What a person has merged already, this job cannot bring along.
		if target := j.Work.Target; target != "" && !strings.HasPrefix(target, worktree.Heads+job.BranchPrefix) {
			if took, _ := merge.Took(ctx, repo, other, need.Head, target); took {
				continue
			}
		}
		doubts = append(doubts, doubt)
	}
	round.Judgement.Revise(func(p job.Problem) bool { return p.From != "" }, doubts...)
}

// doubtAbout returns the problem of carrying another job's commit, given that job's rounds.
func doubtAbout(need job.Needed, rounds []job.Round) (doubt job.Problem, inDoubt bool) {
	doubt = job.Problem{
		Kind: job.Prerequisite, From: need.ID, ForUser: true,
		Detail: fmt.Sprintf("it carries commit %.12s of job %s, which has no verdict", need.Head, need.ID),
		Hint:   fmt.Sprintf("Read `sub-agy result %s`. If that work will do: sub-agy accept %[1]s", need.ID),
	}
	if len(rounds) == 0 {
		doubt.Hint = "That job's record is gone, so read this one's whole branch before you accept it."
	} else if rounds[len(rounds)-1].Head != need.Head {
		doubt.Hint = "That job has moved on. Take in its newer work with `sub-agy sync`."
	}
	for _, round := range slices.Backward(rounds) {
		if round.Head != need.Head || round.Judgement.Verdict == "" {
			continue
		}
		trust := round.Trust()
		if trust == job.Succeeded {
			doubt.Kind = job.Unproven
		}
		doubt.Detail = fmt.Sprintf("it carries commit %.12s of job %s, which is %s (%s)", need.Head, need.ID, round.Judgement.Verdict, job.JoinFlaws(round.Judgement.Flaws()))
		return doubt, trust < job.MayLand
	}
	return doubt, true
}

// PassOn brings the finished jobs that carry a job's work up to date with its verdict.
// The caller must hold no job's guard.
func (t *Tracker) PassOn(ctx context.Context, id string) error {
	dependents, err := t.Store.Dependents(id)
	for _, dependent := range dependents {
		// One that is about to finish holds its guard, so it is waited for.
		err = errors.Join(err, t.Revise(ctx, dependent.ID, func(j *job.Job, last *job.Round) (bool, error) {
			if j.State != job.Done || len(last.Carries) == 0 {
				return false, nil
			}
			before := last.Judgement.Problems
			t.Inherit(ctx, j, last)
			return !slices.Equal(before, last.Judgement.Problems), nil
		}))
	}
	return err
}
