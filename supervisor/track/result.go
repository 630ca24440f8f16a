package track

import (
	"cmp"
	"context"
	"fmt"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor/merge"
)

// Rounds returns a job's rounds, the last of them in agreement with j.
func (t *Tracker) Rounds(j *job.Job) ([]job.Round, error) {
	rounds, err := t.Store.Rounds(j.ID)
	if err != nil {
		return nil, err
	}
	rounds = rounds[:min(len(rounds), j.Round)]
	if last := &rounds[len(rounds)-1]; last.State.Active() {
		last.State, last.Failure, last.FinishedAt = j.State, j.Progress.Failure, j.FinishedAt
	} else if j.Moved {
		last.Accepted, last.Judgement = nil, job.Judgement{Verdict: job.Unverified, Report: last.Judgement.Report, Problems: []job.Problem{{
			Kind: job.Moved, ForUser: true, Hint: "Have it judged as it is now: sub-agy verify " + j.ID,
			Detail: fmt.Sprintf("the branch has moved since its verdict, which was %s for %.12s", last.Judgement.Verdict, last.Head),
		}}}
	}
	return rounds, nil
}

// UpTo returns a job's rounds up to the finished one numbered n, or all for 0.
func (t *Tracker) UpTo(j *job.Job, n int) ([]job.Round, error) {
	if n < 0 || n > j.Round {
		return nil, job.Errorf(job.ExitUsage, "job %s has no round %d", j.ID, n).Hintf("Its rounds are 1 to %d.", j.Round)
	}
	if n = cmp.Or(n, j.Round); n == j.Round && j.State.Active() {
		return nil, job.StillActive(j, job.ExitNotFinished)
	}
	rounds, err := t.Rounds(j)
	if err != nil {
		return nil, err
	}
	return rounds[:min(n, len(rounds))], nil
}

// Result describes round n of a job, or its last for 0.
func (t *Tracker) Result(ctx context.Context, j *job.Job, n int) (*reply.Result, error) {
	rounds, err := t.UpTo(j, n)
	if err != nil {
		return nil, err
	}
	spec, err := t.Store.Spec(j.ID)
	if err != nil {
		return nil, err
	}
	return t.result(ctx, j, spec, rounds), nil
}

// result adds to the record how the branch stands now.
func (t *Tracker) result(ctx context.Context, j *job.Job, spec *job.Spec, rounds []job.Round) *reply.Result {
	r := reply.NewResult(j, spec, rounds)
	r.Candidates = t.candidates(j)
	if r.Branch == nil || r.Head == nil || r.Round != j.Round {
		return r
	}
	repo, work := t.Repo(j), &j.Work
	tips, err := repo.Tips(ctx, work.Target)
	if err == nil && tips[0] != "" {
		r.Merge, err = merge.Standing(ctx, repo, j, tips[0], *r.Base, *r.Head)
	}
	if err != nil {
		r.Notes = append(r.Notes, "How the branch would merge is not known: "+err.Error())
	}
	for _, need := range work.After {
		if other, err := t.Store.Job(need.ID); err == nil && need.Head != "" && other.Work.Head != need.Head {
			if has, _ := repo.Contains(ctx, *r.Head, other.Work.Head); !has {
				r.Notes = append(r.Notes, fmt.Sprintf("Job %s, which this one builds on, has moved on since. To take that in: sub-agy sync %s", need.ID, j.ID))
			}
		}
	}
	return r
}

// candidates describes a job's candidates, in the order that it has them.
func (t *Tracker) candidates(j *job.Job) []reply.Candidate {
	var all []reply.Candidate
	for _, id := range j.Work.Candidates {
		other, err := t.Store.Job(id)
		if err != nil {
			continue // it has been purged
		}
		if rounds, err := t.Rounds(other); err == nil {
			all = append(all, reply.NewCandidate(other, rounds))
		}
	}
	return reply.Explain(all, j.Work.Winner != "")
}
