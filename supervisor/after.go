package supervisor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/job"
)

// link turns the names in each plan's `after` into job ids, and orders the
// drafts so that each comes after those it builds on.
func (p *Prepared) link(ctx context.Context) error {
	needs := map[*draft][]*draft{}
	for _, d := range p.drafts {
		for _, name := range d.spec.Plan.After {
			if d.job.Mode != job.InWorktree {
				return job.Errorf(job.ExitUsage, "`after` needs a worktree, and this job would run in place").
					Hintf("Leave it out; jobs in place run one at a time, in order.")
			}
			other, id, err := p.prerequisite(ctx, name)
			if err != nil {
				return err
			}
			if other != nil {
				needs[d] = append(needs[d], other)
			}
			if need := (job.Needed{ID: id}); !slices.Contains(d.job.Work.After, need) {
				d.job.Work.After = append(d.job.Work.After, need)
			}
		}
	}

	var visit func(d *draft, path []*draft) error
	visit = func(d *draft, path []*draft) error {
		if i := slices.Index(path, d); i >= 0 {
			var names []string
			for _, step := range append(path[i:], d) {
				names = append(names, filepath.Base(step.source.File))
			}
			return job.Errorf(job.ExitUsage, "these plans wait for each other in a cycle: %s", strings.Join(names, " -> ")).Hintf("Remove one `after`.")
		}
		if slices.Contains(p.ordered, d) {
			return nil
		}
		for _, need := range needs[d] {
			if err := visit(need, append(path, d)); err != nil {
				return err
			}
		}
		p.ordered = append(p.ordered, d)
		return nil
	}
	for _, d := range p.drafts {
		if err := visit(d, nil); err != nil {
			return err
		}
	}
	return nil
}

// prerequisite finds what name stands for: a plan of this request, or else a job.
func (p *Prepared) prerequisite(ctx context.Context, name string) (*draft, string, error) {
	var named []*draft
	ending := filepath.Clean("/" + name) // which drops a leading ../
	for _, d := range p.drafts {
		if file := d.source.File; file != "" && (strings.HasSuffix(file, ending) || strings.HasSuffix(strings.TrimSuffix(file, filepath.Ext(file)), ending)) {
			named = append(named, d)
		}
	}
	if len(named) == 1 {
		return named[0], named[0].job.ID, nil
	} else if len(named) > 1 {
		return nil, "", job.Errorf(job.ExitUsage, "after: %s could mean more than one of the plans", name).Hintf("Give more of its path.")
	}

	j, err := p.service.Find(ctx, p.project.Dir, name)
	switch {
	case name == "" || job.ExitCode(err) == job.ExitNoJob:
		return nil, "", job.Errorf(job.ExitUsage, "after: %s is neither a job nor one of the plans given", name).
			Hintf("Give a job's id, or the file name of a plan that is passed to the same `run` with --plan.")
	case err != nil:
		return nil, "", err
	case j.Project != p.project.Key || j.Mode != job.InWorktree:
		return nil, "", job.Errorf(job.ExitUsage, "after: job %s has no branch in this repository to build on", j.ID).Hintf("Leave it out.")
	}
	return nil, j.ID, nil
}

// awaitPrerequisites waits, holding no slot, for the jobs that this one builds
// on, and makes their final commits its base.
func (r *runner) awaitPrerequisites(ctx context.Context) error {
	if len(r.job.Work.After) == 0 || r.job.Work.Base != "" {
		return nil
	}
	unmet := func(hint, format string, args ...any) error {
		return &job.Failure{Reason: job.Dependency, Message: fmt.Sprintf(format, args...), Hint: hint + ", then: sub-agy retry " + r.job.ID}
	}
	isBad := func(j *job.Job) bool { return !j.State.Active() && !j.Good() }

	var needed []*job.Job
	for active := true; active; { // one that has ended may be reopened while we wait for another
		needed, active = nil, false
		for _, need := range r.job.Work.After {
			j, err := r.Refresh(ctx, &job.Job{ID: need.ID})
			if err != nil {
				return err
			}
			needed, active = append(needed, j), active || j.State.Active()
		}
		if i := slices.IndexFunc(needed, isBad); i >= 0 {
			bad := needed[i]
			return unmet("See why with `sub-agy result "+bad.ID+"` and mend that", "it builds on job %s, which ended as %s", bad.ID, outcome(bad))
		}
		if err := r.Await(ctx, needed, func() bool { return slices.ContainsFunc(needed, isBad) }); err != nil {
			return err
		}
	}

	if err := r.relocate(); err != nil {
		return err
	}
	base, taken := r.spec.Start, make([]job.Needed, len(needed))
	for i, j := range needed {
		taken[i] = job.Needed{ID: j.ID, Head: j.Work.Head}
		if base == "" {
			base = j.Work.Head
			continue
		}
		combined, merged, err := r.repo(r.job).Combine(ctx, base, j.Work.Head, "Merge "+j.Work.Branch+" for "+r.job.Work.Branch)
		if err != nil {
			return errors.Join(ctx.Err(), unmet("Restore its branch", "the work of job %s cannot be had: %v", j.ID, err))
		}
		if !merged.Clean {
			return unmet("Merge the others, run `sub-agy sync "+j.ID+"`", "job %s conflicts with the rest of what this one builds on, in %s", j.ID, job.Few(merged.Conflicts))
		}
		base = combined
	}
	return r.note(func(j *job.Job) {
		j.Work.After, j.Work.Base, j.Work.Head, j.Progress.Phase = taken, base, base, job.AwaitingSlot
	})
}

// outcome is a final job's state in a few words, none of them the agent's.
func outcome(j *job.Job) string {
	switch progress := &j.Progress; {
	case progress.Failure != nil:
		return fmt.Sprintf("%s (%s)", j.State, progress.Failure.Reason)
	case slices.Contains(progress.Problems, job.Blocked):
		return fmt.Sprintf("%s (%s, %s)", j.State, progress.Verdict, job.Blocked)
	case progress.Verdict != "":
		return fmt.Sprintf("%s (%s)", j.State, progress.Verdict)
	}
	return string(j.State)
}
