package run

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"subagy/internal/job"
)

// chooseCandidate waits, holding no slot, for the jobs that try this one's
// plan, and makes the best of them its own work.
func (r *runner) chooseCandidate(ctx context.Context) error {
	if err := r.store.Begin(r.job); err != nil {
		return err
	}
	r.post(func(j *job.Job) { j.Progress.Phase = job.Competing })
	r.logs.Tell(job.Event{Kind: job.EventNote, Text: "Its candidates are at work. `sub-agy tail` follows any of them: " + strings.Join(r.job.Work.Candidates, ", ")})
	candidates, err := r.awaitAll(ctx, r.job.Work.Candidates, func(*job.Job) bool { return false })
	r.clock.Lap(job.SegQueue, time.Now())
	if err != nil {
		return errors.Join(err, r.tracker.CancelCandidates(context.WithoutCancel(ctx), r.job))
	}
	ranked, spent := r.rank(candidates)
	r.round.OtherUsage = spent.Minus(History(r.past).Usage())
	if len(ranked) == 0 {
		return &job.Failure{Reason: job.Crashed, Message: "its candidates have been purged", Hint: "Start a new job."}
	}
	best := ranked[0]
	if best.job.State != job.Done { // none is, so a retry goes on with them all
		if failure := best.job.Progress.Failure; failure != nil {
			return &job.Failure{
				Reason: failure.Reason, Message: "no candidate finished; the first: " + failure.Message, ResetsAt: failure.ResetsAt, Cause: failure.Cause,
				Hint: strings.ReplaceAll(failure.Hint, best.job.ID, r.job.ID),
			}
		}
		return errCancelled
	}
	if r.guard, err = r.tracker.Guard(r.job.ID); err != nil {
		return err
	}
	if amended, err := r.reloadSpec(); err != nil {
		return err
	} else if amended { // that has reopened the candidates, so wait for them again
		r.guard.Release()
		return r.chooseCandidate(ctx)
	}
	return r.adopt(ctx, ranked)
}

type candidate struct {
	job    *job.Job
	rounds History
}

// rank returns the candidates, best first, and the tokens that all of them have cost.
func (r *runner) rank(jobs []*job.Job) (ranked []candidate, spent *job.Usage) {
	for _, j := range jobs {
		if rounds, err := r.tracker.Rounds(j); err == nil { // a purged or damaged one is out
			ranked, spent = append(ranked, candidate{j, rounds}), spent.Plus(History(rounds).Usage())
		}
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int {
		order, _ := job.ScoreOf(a.rounds).Compare(job.ScoreOf(b.rounds))
		return order
	})
	return ranked, spent
}

// adopt gives the job the first candidate's commit, verdict, agent and
// conversation. Its worktree is made at that commit.
func (r *runner) adopt(ctx context.Context, ranked []candidate) error {
	winner, last := ranked[0].job, ranked[0].rounds.current()
	spec, err := r.store.Spec(winner.ID)
	if err != nil {
		return err
	}
	r.spec.Model, r.spec.Effort, r.spec.Escalate = spec.Model, spec.Effort, spec.Escalate[ranked[0].rounds.Escalations():]
	err = errors.Join(r.store.Amend(r.job, r.spec), r.tracker.Repo(r.job).SetRef(ctx, r.space.Ref(), last.Head))
	if err != nil {
		return err
	}
	r.Note(last.Notes...)
	err = r.writeRound(func(j *job.Job, round *job.Round) {
		work, won := &j.Work, &winner.Work
		j.Agent, j.Quota, j.Progress.Checks = winner.Agent, winner.Quota, winner.Progress.Checks
		work.Winner, work.Base, work.Head, work.After, work.Conversation, work.Candidates = winner.ID, won.Base, won.Head, won.After, won.Conversation, nil
		for _, c := range ranked {
			work.Candidates = append(work.Candidates, c.job.ID)
		}
		round.Worker, round.Attempts, round.Answered, round.Revision = last.Worker, max(1, last.Attempts), true, last.Revision
		round.Start, round.Base, round.Head, round.Files, round.DiffStat, round.Carries = last.Base, last.Base, last.Head, last.Files, last.DiffStat, last.Carries
		round.Answer, round.Judgement, round.Review = last.Answer, last.Judgement, last.Review
		round.OtherUsage = round.OtherUsage.Minus(round.Answer.Usage)
	})
	if err != nil {
		return err
	}
	r.tracker.Inherit(ctx, r.job, r.round)
	r.openWorkspace()
	if err := r.prepare(ctx); err != nil && ctx.Err() == nil { // the verdict stands, and a later round tries again
		r.Note("The job's own worktree is not ready: " + err.Error())
	}
	r.clock.Lap(job.SegSetup, time.Now())
	return nil
}
