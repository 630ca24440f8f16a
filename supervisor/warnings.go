package supervisor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"subagy/acceptance"
	"subagy/internal/config"
	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/plan"
)

func (d *draft) warnOfPlan(project *Project) {
	if d.job.Mode == job.ReadOnly {
		return
	}
	if project.Plain {
		d.warn("%s is not a git repository, so the agent will edit it in place.", project.Root)
	}
	if len(d.spec.Plan.Checks)+len(d.spec.RepoChecks) == 0 {
		d.warn("There are no checks, so the verdict cannot be pass. `sub-agy init` finds the project's own; or add `checks` to the plan, or pass --check.")
	}
	for _, check := range d.spec.Plan.Checks {
		if d.job.Mode == job.InWorktree && strings.Contains(check+" ", project.Root+"/") {
			d.warn("The check `%s` names your checkout, but it runs on the job's copy. Use a relative path.", check)
		}
	}
	d.warnings = append(d.warnings, plan.Warnings(d.spec.Plan)...)
}

// lookForEdits starts git's search for edits that the jobs will not see, which
// on a large repository is the slowest part of a dispatch.
func (p *Prepared) lookForEdits(ctx context.Context) func() []string {
	if p.request.Mode != job.InWorktree || p.request.Dirty || p.request.Base != "" {
		return func() []string { return nil }
	}
	edits := sync.OnceValue(func() []string {
		names, _ := p.project.Uncommitted(ctx) // only a warning is at stake
		return slices.DeleteFunc(names, p.readsFromCheckout)
	})
	go edits()
	return edits
}

// readsFromCheckout reports whether an uncommitted file, or folder, is one that
// the jobs take from the checkout as it is.
func (p *Prepared) readsFromCheckout(name string) bool {
	full := filepath.Join(p.project.Root, name)
	isPlan := func(file string) bool {
		return slices.ContainsFunc(p.request.Plans, func(s Source) bool { return s.File != "" && proc.RealPath(s.File) == file })
	}
	if !strings.HasSuffix(name, "/") {
		return name == config.RepoFile || name == environment.IncludeFile || isPlan(full)
	}
	entries, err := os.ReadDir(full)
	return err == nil && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !isPlan(filepath.Join(full, e.Name())) })
}

func (p *Prepared) warnings(d *draft) []string {
	if edits := p.uncommitted(); len(edits) > 0 {
		d.warn("The job will not see your uncommitted edits: %s. Commit them, or pass --dirty.", job.Few(edits))
	}
	if d.job.Mode == job.InWorktree && len(d.job.Work.After) == 0 {
		base := cmp.Or(d.spec.Start, p.project.Head)
		d.warnings = append(d.warnings, acceptance.Warnings(p.service.store.Home, p.project.Key, base, d.spec, d.job.Prefix())...)
	}
	return job.OrEmpty(d.warnings)
}

// warnOfOverlaps warns where a job's scope meets that of another which it
// does not build on.
func (p *Prepared) warnOfOverlaps() error {
	if !slices.ContainsFunc(p.drafts, func(d *draft) bool { return len(d.spec.Plan.Scope) > 0 }) {
		return nil
	}
	type rival struct {
		job   *job.Job
		name  string
		scope plan.Scope
	}
	var rivals []rival
	jobs := map[string]*job.Job{}
	add := func(j *job.Job, name string, patterns []string) plan.Scope {
		scope, _ := plan.NewScope(j.Prefix(), patterns) // checked at its dispatch
		rivals, jobs[j.ID] = append(rivals, rival{j, name, scope}), j
		return scope
	}
	active, err := p.service.store.Active(p.project.Key)
	if err != nil {
		return err
	}
	scopes, err := p.service.store.ActiveScopes(p.project.Key)
	for _, j := range active {
		add(j, "job "+j.ID, scopes[j.ID])
	}

	for _, d := range p.ordered {
		before, earlier := rivals, map[string]bool{}
		scope := add(d.job, `"`+d.job.Title+`"`, d.spec.Plan.Scope)
		for todo := slices.Clone(d.job.Work.After); len(todo) > 0; todo = todo[1:] {
			if j := jobs[todo[0].ID]; j != nil && !earlier[j.ID] {
				earlier[j.ID], todo = true, append(todo, j.Work.After...)
			}
		}
		var met []string
		for _, r := range before {
			if entry, overlaps := scope.Overlap(r.scope); overlaps && !earlier[r.job.ID] {
				met = append(met, r.name+" ("+entry+")")
			}
		}
		if len(met) > 0 {
			d.warn("Its scope overlaps that of %s, so they may conflict. Use `after` to build one on the other.", job.Few(met))
		}
	}
	return err
}
