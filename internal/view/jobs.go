package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
)

// Status prints where one job stands.
func (v *View) Status(j *job.Job) error {
	shape := reply.NewOneStatus(j, v.opts.Now())
	return v.show(shape, func(p *page) {
		p.headline(badgeOf(j), j.Title, j.ID, j.Agent, fmt.Sprintf("round %d", j.Round))
		failure := shape.Failure
		p.failure(failure)
		p.gap()
		if j.State.Active() {
			p.field("Now", doing(j, alone, p.now))
			p.field("Last event", ago(j.Progress.LastEventAt, p.now))
		} else if failure == nil {
			p.field("Problems", trouble(j))
		}
		p.field("Time", elapsed(j, p.now))
		p.field("Finished", ago(j.FinishedAt, p.now))
		p.field("Tokens", tokenDetail(j.Progress.Usage))
		p.path("Branch", j.Work.Branch)
		if !j.Cleaned {
			p.path("Worktree", j.Work.Worktree)
		}
		if len(j.Progress.Checks) > 0 {
			p.heading("Checks")
		}
		for _, t := range j.Progress.Checks {
			p.hang(indented(checkMark(t.Passed)), plain.of(Clean(t.Command)))
		}
		if j.Progress.Summary != "" {
			p.heading("The agent's latest words")
			p.quote(2, plain.of(*shape.Summary))
		}
		if id := alone.of(j.ID); j.State.Active() {
			p.next(followSteps(id)...)
		} else {
			p.next(resultStep(id))
		}
	})
}

// Statuses prints where several jobs stand. The JSON is sorted by id.
func (v *View) Statuses(jobs []*job.Job) error {
	if v.opts.JSON {
		now := v.opts.Now()
		jobs = slices.SortedFunc(slices.Values(jobs), func(a, b *job.Job) int { return strings.Compare(a.ID, b.ID) })
		return jsonArray(v, jobs, func(j *job.Job) reply.Status { return reply.NewStatus(j, now) })
	}
	return v.standings(jobs)
}

// Watched prints how the jobs stood when `watch` returned.
func (v *View) Watched(w []reply.Watched) error {
	if v.opts.JSON {
		now := v.opts.Now()
		return jsonArray(v, w, func(w reply.Watched) reply.Watch { return reply.NewWatch(w, now) })
	}
	jobs := make([]*job.Job, len(w))
	for i := range w {
		jobs[i] = w[i].Job
	}
	return v.standings(jobs)
}

func (v *View) standings(jobs []*job.Job) error {
	return v.jobsPage(jobs, "No jobs to show.", func(p *page, ids shortIDs) {
		newJobTable(p, jobs, ids, false).detailed(jobs)
		p.next(stepsFor(jobs, ids)...)
	})
}

// List prints a line for each job, in the order given.
func (v *View) List(jobs []*job.Job) error {
	if v.opts.JSON {
		now := v.opts.Now()
		return jsonArray(v, jobs, func(j *job.Job) reply.ListEntry { return reply.NewListEntry(j, now) })
	}
	return v.jobsPage(jobs, "No jobs to list.", func(p *page, ids shortIDs) {
		newJobTable(p, jobs, ids, true).all(jobs)
		p.gap()
		p.text(dim.of(count(len(jobs), "job") + ": " + tally(jobs)))
		p.next(stepsFor(jobs, ids)...)
	})
}

// Pending prints the jobs whose results nobody has read.
func (v *View) Pending(jobs []*job.Job, withProject bool) error {
	if v.opts.JSON {
		return jsonArray(v, jobs, func(j *job.Job) reply.Pending { return reply.NewPending(j, withProject) })
	}
	if !withProject && len(jobs) > 0 {
		return v.standings(jobs)
	}
	return v.jobsPage(jobs, "No results are waiting to be read.", func(p *page, ids shortIDs) {
		projects := map[string][]*job.Job{}
		for _, j := range jobs {
			projects[j.Root] = append(projects[j.Root], j)
		}
		table := newJobTable(p, jobs, ids, false)
		for _, root := range slices.Sorted(maps.Keys(projects)) {
			p.gap()
			p.line(bold.of(cutStart(Clean(root), p.width)))
			table.detailed(projects[root])
		}
		p.next(resultStep(ids.of(jobs[0].ID) + " --cwd " + job.ShellWord(jobs[0].Root)))
	})
}

func (v *View) jobsPage(jobs []*job.Job, none string, draw func(*page, shortIDs)) error {
	return v.print(v.out, func(p *page) {
		if len(jobs) == 0 {
			p.text(plain.of(none))
			p.next(runStep)
			return
		}
		draw(p, shorten(jobs, jobID))
	})
}

// Cancelled prints a job as `cancel` leaves it.
func (v *View) Cancelled(j *job.Job) error {
	return v.show(reply.NewCancelled(j), func(p *page) {
		id := alone.of(j.ID)
		p.headline(badgeOf(j), j.Title, j.ID)
		p.gap()
		switch {
		case j.State.Active():
			p.text(plain.of("It has been told to stop, and has not stopped yet."))
			p.next(watchStep(id))
		case j.State != job.Cancelled:
			p.text(plain.of("It had already ended, so nothing was stopped."))
			p.next(resultStep(id))
		default:
			if j.Work.Branch != "" && !j.Cleaned && cmp.Or(j.Work.Head, j.Work.Base) != j.Work.Base {
				p.text(plain.of("Its work so far is saved on " + j.Work.Branch + "."))
			}
			p.next(resultStep(id), retryStep(id))
		}
	})
}

// AllCancelled is Cancelled for any number of jobs.
func (v *View) AllCancelled(jobs []*job.Job) error {
	if v.opts.JSON {
		return jsonArray(v, jobs, reply.NewCancelled)
	}
	if len(jobs) == 0 {
		return v.print(v.out, func(p *page) { p.text(plain.of("No job is active, so nothing was stopped.")) })
	}
	return v.standings(jobs)
}

func indented(s span) span { return s.style.of("  " + s.text) }
