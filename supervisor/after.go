package supervisor

import (
	"context"
	"errors"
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
		for i, name := range slices.Concat(d.spec.Plan.After, d.spec.Plan.DependsOn) {
			other, id, err := p.prerequisite(ctx, name)
			if i >= len(d.spec.Plan.After) && errors.Is(err, errNoSuchPlan) { // another tool's plan may name what is long done
				d.warn("depends_on: %s is neither a job nor one of the plans given, so the job does not wait for it.", name)
				continue
			}
			if d.job.Mode != job.InWorktree {
				return job.Errorf(job.ExitUsage, "`after` needs a worktree, and this job would run in place").
					Hintf("Leave it out; jobs in place run one at a time, in order.")
			}
			if errors.Is(err, errNoSuchPlan) {
				return job.Errorf(job.ExitUsage, "after: %s is neither a job nor one of the plans given", name).
					Hintf("Give a job's id, or the file name of a plan that is passed to the same `run` with --plan.")
			} else if err != nil {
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
	for _, names := range []func(Source, string) bool{namesExactly, namesByPrefix} {
		if named = slices.DeleteFunc(slices.Clone(p.drafts), func(d *draft) bool { return !names(d.source, name) }); len(named) > 0 {
			break
		}
	}
	if len(named) == 1 {
		return named[0], named[0].job.ID, nil
	} else if len(named) > 1 {
		return nil, "", job.Errorf(job.ExitUsage, "after: %s could mean more than one of the plans", name).Hintf("Give more of its path.")
	}

	j, err := p.service.Find(ctx, p.project.Dir, name)
	switch {
	case len(name) < len("k3x9") || job.ExitCode(err) == job.ExitNoJob: // a task's number is no job's ending
		return nil, "", errNoSuchPlan
	case err != nil:
		return nil, "", err
	case j.Project != p.project.Key || j.Mode != job.InWorktree:
		return nil, "", job.Errorf(job.ExitUsage, "after: job %s has no branch in this repository to build on", j.ID).Hintf("Leave it out.")
	}
	return nil, j.ID, nil
}

var errNoSuchPlan = errors.New("no such plan or job")

// namesExactly reports whether name is a plan's id, or the end of its file's path, with or without the extension.
func namesExactly(s Source, name string) bool {
	ending := filepath.Clean("/" + name) // which drops a leading ../
	return s.Plan.ID != "" && strings.EqualFold(s.Plan.ID, name) ||
		s.File != "" && (strings.HasSuffix(s.File, ending) || strings.HasSuffix(strings.TrimSuffix(s.File, filepath.Ext(s.File)), ending))
}

// namesByPrefix reports whether name is the number that a plan's file starts with, as 03-01 is of 03-01-PLAN.md.
func namesByPrefix(s Source, name string) bool {
	return strings.HasPrefix(filepath.Base(s.File), name+"-") && strings.ContainsAny(name, "0123456789")
}
