package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"subagy/acceptance/review"
	"subagy/internal/agent"
	"subagy/internal/environment"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/timing"
	"subagy/schemas"
	"subagy/supervisor/workspace"
)

// addReview lets a reviewer judge work that has passed its checks. A review
// of the same work stands, so that judging a job again neither costs nor loses one.
func (r *runner) addReview(ctx context.Context, project *environment.Project) error {
	round, wanted := r.round, r.spec.Reviewer.Agent != ""
	earlier, current := r.history().LastReview()
	criteria := review.Criteria(r.spec.Plan)
	switch {
	case current && (!wanted || review.Complete(earlier, criteria)):
		round.Review = earlier
	case !wanted || round.Judgement.Verdict == job.Fail || slices.Contains(round.Judgement.Flaws(), job.Blocked):
		return nil
	default:
		var err error
		if round.Review, err = r.askReviewer(ctx, project, earlier); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			round.Judgement.Revise(nil, review.Unreviewed(r.job.ID, err.Error()))
			return nil
		}
	}
	review.Apply(&round.Judgement, round.Review, r.job.ID, criteria, wanted)
	return nil
}

// askReviewer has a fresh conversation, which can only read, on a copy of the round's commit.
func (r *runner) askReviewer(ctx context.Context, project *environment.Project, earlier *job.Review) (*job.Review, error) {
	target, err := review.OfJob(ctx, project.Repo, r.job, r.spec.Plan, &r.round.Judgement, earlier)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(project.Scratch(), "review")
	defer fsutil.RemoveAll(dir) //nolint:errcheck // the scratch folder goes when the job ends
	view, err := workspace.View(ctx, project, dir, r.round.Head, false)
	if err != nil {
		return nil, err
	}
	session, err := r.newSession(ctx, r.spec.Reviewer, view, reviewerEvents{r})
	if err != nil {
		return nil, err
	}
	// Its folders are its own, so that it cannot read what the worker was told or said.
	session.Name, session.Clock = "review", timing.Start(time.Now())
	session.Request.Files, session.Request.Scratch = filepath.Join(r.logsFolder(), "review"), filepath.Join(dir, "agent")
	brief := agent.Brief{Kind: job.KindReview, Mode: job.ReadOnly, Plan: target.Intent, Root: session.Request.Root, Dir: session.Request.Dir, Confined: r.Config.Sandbox}

	answer, err := r.review(ctx, session, brief, &target.Spec, func(n int) (string, error) { return target.Parts[n-1], nil })
	r.round.OtherUsage = r.round.OtherUsage.Plus(session.Answer.Usage)
	usage := r.history().Usage()
	r.post(func(j *job.Job) { j.Progress.Usage = usage })
	return answer, err
}

// reviewerEvents shows what the reviewer is doing. Nothing of its conversation is kept.
type reviewerEvents struct{ *runner }

func (reviewerEvents) Starting(*agent.Session) error { return nil }

func (e reviewerEvents) Started(s *agent.Session) {
	e.logs.Tell(job.Event{Kind: job.EventNote, Text: s.Agent.Name + " is reviewing the work."})
	e.show(job.Reviewing, s.Agent.Name)
}

func (e reviewerEvents) Heard(s *agent.Session, event job.Event) {
	if event.Kind == job.EventTool {
		e.show(job.Reviewing, event.Text)
	}
}

func (reviewerEvents) Ended(*agent.Session) {}

// AwaitQuota is never called, since a reviewer's session has no QuotaWait.
func (reviewerEvents) AwaitQuota(context.Context, time.Time) error { return errors.ErrUnsupported }

// review asks about each part of a target in a conversation of its own, and
// allows one more turn for an answer that does not fit the schema.
func (r *runner) review(ctx context.Context, s *agent.Session, brief agent.Brief, target *job.ReviewSpec, part func(n int) (string, error)) (*job.Review, error) {
	var answers []*job.Review
	for n := 1; n <= target.Parts; n++ {
		text, err := part(n)
		if err != nil {
			return nil, err
		}
		if target.Parts > 1 {
			s.Conversation = job.Conversation{}
		}
		brief.Invalid, brief.Review = "", &agent.ReviewPart{Target: target.Target, Number: n, Of: target.Parts, Text: text, Skipped: review.Mentioned(target.Skipped), Work: target.Work}
		for {
			if err := s.Ask(ctx, brief, schemas.Review.JSON()); err != nil {
				return nil, err
			}
			answer, err := review.Read(s.Answer.Structured)
			if err == nil && !r.job.Kind.Reviews() { // a verdict rests on it
				err = review.Unanswered(answer, target.Work.Criteria)
			}
			if err == nil {
				answers = append(answers, answer)
				break
			}
			if brief.Invalid != "" {
				return nil, r.noAnswer("the reviewer's answer does not fit the schema: " + err.Error())
			}
			brief.Invalid = err.Error()
		}
	}
	return review.Merge(target, answers, s.Request.Root), nil
}

// storedPart reads a part of the diff that was frozen when a review was asked for.
func (r *runner) storedPart(n int) (string, error) {
	text, err := os.ReadFile(r.Home.Job(r.job.ID).ReviewPart(n))
	return string(text), err
}
