package merge

import (
	"context"
	"fmt"

	"subagy/internal/job"
	"subagy/worktree"
)

// baseAt returns a commit that holds the target's tip and whatever else the
// job started from, and its prerequisites as that commit has them.
func (s Sync) baseAt(ctx context.Context, tip string) (string, []job.Needed, error) {
	repo, work := s.Tree.Repo, s.Job.Work
	target := worktree.Short(work.Target)
	if ahead, err := repo.Contains(ctx, tip, work.Base); ahead || err != nil {
		return tip, work.After, err
	}
	after, unmerged, err := s.landedIn(ctx, tip)
	if err != nil {
		return "", nil, err
	}

	files := tip + "^{tree}" // the target has all of the base, if only squashed, amended or rebased
	if len(unmerged) > 0 || s.Spec.Start != "" {
		merged, err := repo.Merge(ctx, work.Base, tip)
		switch files = merged.Tree; {
		case err != nil || merged.Clean:
		case len(unmerged) > 0:
			err = &job.Failure{
				Reason:  job.Dependency,
				Message: fmt.Sprintf("what it builds on (job %s) conflicts with %s, in %s", job.Few(unmerged), target, job.Few(merged.Conflicts)),
				Hint:    "Sync and merge that first, then: sub-agy sync " + s.Job.ID,
			}
		default:
			s.Record.Note(fmt.Sprintf("What the job started from conflicts with %s in %s, where %[1]s was taken as the newer.", target, job.Few(merged.Conflicts)))
			files, err = repo.Yield(ctx, merged, tip)
		}
		if err != nil {
			return "", nil, err
		}
	}
	base, err := repo.NewCommit(ctx, files, "Bring the base of "+work.Branch+" up to "+target, work.Base, tip)
	return base, after, err
}

// withTakenWork makes a new base descend from the job's own earlier work, if tip
// has a copy of that. Otherwise the job would conflict with itself.
func (s Sync) withTakenWork(ctx context.Context, base, tip string) (string, error) {
	rounds, err := s.Store.Rounds(s.Job.ID)
	if err != nil {
		return "", err
	}
	taken := takenEarlier(ctx, s.Tree.Repo, s.Job, rounds, tip)
	if taken == "" {
		return base, nil
	}
	if has, err := s.Tree.Contains(ctx, base, taken); has || err != nil {
		return base, err
	}
	return s.Tree.NewCommit(ctx, base+"^{tree}", "Note what has landed of "+s.Job.Work.Branch, base, taken)
}

// landedIn returns the job's prerequisites, each at the latest of its commits
// that tip has taken, and the ids of those of which it has taken none.
func (s Sync) landedIn(ctx context.Context, tip string) (after []job.Needed, unmerged []string, err error) {
	for _, need := range s.Job.Work.After {
		other, err := s.Store.Job(need.ID)
		if err != nil {
			other = &job.Job{Work: job.Work{Head: need.Head}} // it has been purged
		}
		landed := false
		if other.Work.Head != need.Head {
			if landed, _ = Took(ctx, s.Tree.Repo, other, other.Work.Head, tip); landed { // its later commits may be gone
				need.Head = other.Work.Head
			}
		}
		if !landed {
			if landed, err = Took(ctx, s.Tree.Repo, other, need.Head, tip); err != nil {
				return nil, nil, err
			}
		}
		if after = append(after, need); !landed {
			unmerged = append(unmerged, need.ID)
		}
	}
	return after, unmerged, nil
}
