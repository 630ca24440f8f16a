package run

import (
	"context"
	"os"

	"subagy/acceptance/review"
	"subagy/internal/agent"
	"subagy/internal/job"
	"subagy/schemas"
)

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
