package view

import (
	"slices"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Replies are printed as they are, but with their times in UTC and no null for a list.

func resultOf(r *reply.Result) *reply.Result {
	shape := *r
	shape.FinishedAt, shape.Failure = utc(orZero(r.FinishedAt)), reply.FailureOf(r.Failure)
	return &shape
}

func timingsOf(rounds []reply.RoundTiming) []reply.RoundTiming {
	shape := []reply.RoundTiming{}
	for _, r := range rounds {
		r.FinishedAt, r.Models = r.FinishedAt.UTC(), job.OrEmpty(r.Models)
		shape = append(shape, r)
	}
	return shape
}

func quotaOf(q *reply.Quota) reply.Quota {
	shape := *q
	shape.Groups = []reply.QuotaGroup{}
	for _, group := range q.Groups {
		group.Buckets = job.OrEmpty(slices.Clone(group.Buckets))
		for i, b := range group.Buckets {
			group.Buckets[i].ResetTime = utc(orZero(b.ResetTime))
		}
		shape.Groups = append(shape.Groups, group)
	}
	return shape
}

func utc(t time.Time) *time.Time { return job.OrNull(t.UTC()) }
