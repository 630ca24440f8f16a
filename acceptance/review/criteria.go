package review

import (
	"errors"
	"slices"
	"strconv"

	"subagy/internal/job"
)

// Criteria numbers a plan's acceptance criteria, and then its constraints.
func Criteria(plan job.Plan) []job.Criterion {
	var criteria []job.Criterion
	for i, text := range slices.Concat(plan.Acceptance, plan.Constraints) {
		criteria = append(criteria, job.Criterion{Number: i + 1, Text: text})
	}
	return criteria
}

// Unanswered says which criteria a review has no answer for, or is nil.
func Unanswered(r *job.Review, criteria []job.Criterion) error {
	var missing []string
	for _, asked := range criteria {
		if !slices.ContainsFunc(r.Criteria, func(c job.Criterion) bool { return c.Number == asked.Number }) {
			missing = append(missing, strconv.Itoa(asked.Number))
		}
	}
	if len(missing) > 0 {
		return errors.New("criteria has no entry for number " + job.Few(missing))
	}
	return nil
}

// Complete reports whether a review saw all of the work, and answers every criterion.
func Complete(r *job.Review, criteria []job.Criterion) bool {
	return Unanswered(r, criteria) == nil && len(Unread(r.Skipped)) == 0
}

// mergeCriteria gives each criterion that any part answers its worst answer.
func mergeCriteria(criteria []job.Criterion, parts []*job.Review) (merged []job.Criterion) {
	for _, asked := range criteria {
		var worst *job.Criterion
		for _, part := range parts {
			for _, answer := range part.Criteria {
				if answer.Number == asked.Number && (worst == nil || worst.Met && !answer.Met) {
					worst = &answer
				}
			}
		}
		if worst != nil {
			worst.Text, worst.Evidence = asked.Text, job.Clip(worst.Evidence, objectionLimit)
			merged = append(merged, *worst)
		}
	}
	return merged
}
