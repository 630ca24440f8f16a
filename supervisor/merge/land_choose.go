package merge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
)

// choose returns the jobs to land, prerequisites first and otherwise in order of
// dispatch. A job that may not land is left out or, if it was named, refused.
func (l landing) choose(ctx context.Context) (chosen []*job.Job, refused *reply.Refusal, err error) {
	m, p, named, r := l.Merger, l.p, l.named, l.reply
	tips, err := p.JobBranches(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	c := chooser{Merger: m, p: p, tips: tips, verdicts: map[string]*reply.Refusal{}}
	jobs := named
	if len(named) == 0 {
		jobs = slices.DeleteFunc(m.waiting(ctx, p, tips), func(j *job.Job) bool { return j.Cleaned || !j.State.Active() && j.Work.Head == j.Work.Base && !j.Moved })
		landed, err := m.LandedAmong(ctx, p.Repo, jobs, tips)
		if err != nil {
			return nil, nil, err
		}
		jobs = slices.DeleteFunc(jobs, func(j *job.Job) bool { return slices.Contains(landed, j) })
	}
	for _, j := range slices.SortedFunc(slices.Values(jobs), job.ByDispatch) {
		before := len(c.chosen)
		obstacle, err := c.take(ctx, j)
		switch {
		case err != nil:
			return nil, nil, err
		case obstacle != nil && len(named) > 0:
			return nil, obstacle, nil
		case obstacle != nil:
			r.Skipped = append(r.Skipped, *obstacle)
			for _, other := range c.chosen[before:] { // they came only for its sake
				delete(c.verdicts, other.ID)
			}
			c.chosen = c.chosen[:before]
		case len(named) > 0 && !slices.ContainsFunc(c.chosen, func(other *job.Job) bool { return other.ID == j.ID }):
			r.Skipped = append(r.Skipped, alreadyThere(j))
		}
	}
	if len(named) == 0 && len(c.chosen) == 0 && len(r.Skipped) > 0 {
		refused = &reply.Refusal{Reason: "none of the jobs that are waiting may land", Next: r.Skipped[0].Next}
	}
	return c.chosen, refused, nil
}

type chooser struct {
	Merger
	p        *worktree.Checkout
	tips     map[string]string
	verdicts map[string]*reply.Refusal // by id, of the jobs seen so far; nil for one that is chosen or there already
	chosen   []*job.Job
}

// take chooses a job, after those that it builds on, or says what is in its way.
func (c *chooser) take(ctx context.Context, j *job.Job) (obstacle *reply.Refusal, err error) {
	if obstacle, seen := c.verdicts[j.ID]; seen {
		return obstacle, nil
	}
	c.verdicts[j.ID] = nil
	defer func() { c.verdicts[j.ID] = obstacle }()
	if j.Mode != job.InWorktree || j.Project != c.p.Key {
		return new(held(j, "it has no branch in this repository", "sub-agy list")), nil
	}
	if j.State == job.Done && !j.Moved && j.Work.Head != j.Work.Base {
		if took, err := Took(ctx, c.p.Repo, j, j.Work.Head, c.p.Head); took || err != nil {
			return nil, err
		}
	}
	if obstacle := mayNotLand(j); obstacle != nil {
		return obstacle, nil
	}
	for _, need := range prerequisites(j) {
		other, err := c.Store.Job(need.ID)
		if err != nil {
			other = new(job.Job) // it has been purged
		}
		if need.Head != "" {
			if took, _ := Took(ctx, c.p.Repo, other, need.Head, c.p.Head); took { // it has what this one was built on
				continue
			}
		}
		if other.ID == "" {
			return new(held(j, "it builds on job "+need.ID+", whose record is gone and whose work is not here", "git merge "+j.Work.Branch)), nil
		}
		other.SeeBranch(c.tips[other.ID])
		if obstacle, err := c.take(ctx, other); err != nil {
			return nil, err
		} else if obstacle != nil {
			return new(held(j, "it builds on job "+other.ID+": "+obstacle.Reason, obstacle.Next)), nil
		}
	}
	c.chosen = append(c.chosen, j)
	return nil, nil
}

// prerequisites lists the jobs that j builds on, one whose branch it started from included.
func prerequisites(j *job.Job) []job.Needed {
	if id, ok := strings.CutPrefix(j.Work.Target, worktree.Heads+job.BranchPrefix); ok {
		return append(slices.Clip(j.Work.After), job.Needed{ID: id})
	}
	return j.Work.After
}

// mayNotLand says why a job's verdict does not let it land, or is nil.
func mayNotLand(j *job.Job) *reply.Refusal {
	switch {
	case j.Trust() == job.MayLand:
		return nil
	case j.State.Active():
		return new(held(j, "it is still "+string(j.State), "sub-agy watch "+j.ID))
	case j.Moved:
		return new(held(j, "its branch has moved since its verdict", "sub-agy verify "+j.ID))
	case j.Progress.Failure != nil && j.Progress.Failure.Cause != "":
		return new(held(j, "it stopped for job "+j.Progress.Failure.Cause, "sub-agy result "+j.Progress.Failure.Cause))
	case j.State != job.Done:
		return new(held(j, "it ended as "+j.Outcome(), "sub-agy retry "+j.ID))
	}
	reason := fmt.Sprintf("its verdict is %s (%s), and nobody has accepted it", j.Progress.Verdict, job.JoinFlaws(j.Progress.Problems))
	return new(held(j, reason, "sub-agy result "+j.ID))
}

func alreadyThere(j *job.Job) reply.Refusal {
	return held(j, "the branch has all of its changes already", "sub-agy cleanup "+j.ID)
}

func held(j *job.Job, reason, next string) reply.Refusal {
	return reply.Refusal{JobID: &j.ID, Reason: reason, Next: next}
}
