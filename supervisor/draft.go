package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/plan"
	"subagy/supervisor/workspace"
)

// Default timeouts of the kinds that do not use default_timeout.
var timeouts = map[job.Kind]time.Duration{
	job.KindAsk: 5 * time.Minute, job.KindReview: 20 * time.Minute, job.KindAdversarial: 20 * time.Minute,
}

// draft is a job that has been checked but not made.
type draft struct {
	source   Source
	job      *job.Job
	spec     *job.Spec
	workers  []job.Worker // one for each candidate, if it is to have any
	warnings []string
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

func (p *Prepared) draft(cfg *config.Config, source Source, shared common) (*draft, error) {
	req, spec, asked := &p.request, shared.Spec, source.Plan
	asked.Checks, asked.After = slices.Concat(asked.Checks, req.Checks), slices.Concat(asked.After, req.After)
	req.Proof.apply(&asked)
	spec.Plan, spec.NoSchema = asked, req.NoSchema
	spec.MaxRepairs = *cmp.Or(req.MaxRepairs, &cfg.MaxRepairs)
	if req.Review != nil {
		spec.Review = &req.Review.Spec
	}

	spec.Timeout = cmp.Or(timeouts[req.Kind], cfg.DefaultTimeout)
	if req.Timeout != nil {
		spec.Timeout = *req.Timeout
	} else if asked.Timeout != "" {
		spec.Timeout, _ = config.ParseDuration(asked.Timeout) // the parser has checked it
	}

	now := time.Now()
	if last := len(p.drafts) - 1; last >= 0 { // the order of dispatch is read from these times, which are stored in microseconds
		now = p.drafts[last].job.CreatedAt.Add(time.Microsecond)
	}
	d := &draft{source: source, spec: &spec, job: &job.Job{
		ID: job.NewID(now), Kind: req.Kind, Mode: req.Mode, Title: asked.Title, State: job.Queued, Round: 1,
		Project: p.project.Key, Root: p.project.Root, Dir: p.project.Dir, Session: req.Session, CreatedAt: now,
		Work: job.Work{Thread: req.Thread, Foreground: req.Foreground},
	}}
	if req.Resume != nil {
		d.job.Work.Conversation = req.Resume.Work.Conversation
		d.job.Work.Briefed = false
	}
	if req.Mode == job.InWorktree {
		d.job.Work.Target = shared.target
		if err := giveBranch(cfg, d.job); err != nil {
			return nil, err
		}
	}
	if err := checkPatterns(d.job, asked); err != nil {
		return nil, err
	}
	d.warnOfPlan(p.project)
	if c := req.Commits; c != nil {
		d.job.Work.Base, d.job.Work.Head, spec.NoSchema = c.Base, c.Head, true
		return d, nil
	}
	return d, p.chooseAgents(cfg, d)
}

func giveBranch(cfg *config.Config, j *job.Job) (err error) {
	j.Work.Branch = job.BranchPrefix + j.ID
	j.Work.Worktree, err = workspace.WorktreePath(cfg, j)
	return err
}

func checkPatterns(j *job.Job, asked job.Plan) error {
	for _, patterns := range [][]string{asked.Scope, asked.Proof, asked.ChangesTests} {
		if _, err := plan.NewScope(j.Prefix(), patterns); err != nil {
			return err
		}
	}
	return nil
}

// chooseAgents settles who works on a draft, who reviews it and who may take over.
func (p *Prepared) chooseAgents(cfg *config.Config, d *draft) error {
	req, asked, spec := &p.request, &d.spec.Plan, d.spec
	names := strings.Split(cmp.Or(req.Agent, asked.Agent, cfg.DefaultAgent), ",")
	count := cmp.Or(req.BestOf, asked.BestOf, len(names))
	switch {
	case count > job.MaxCandidates || count < 1:
		return job.Errorf(job.ExitUsage, "cannot make %d candidates", count).Hintf("Ask for 1 to %d.", job.MaxCandidates)
	case count < len(names):
		return job.Errorf(job.ExitUsage, "best_of is %d, but %d agents are named", count, len(names)).Hintf("Leave out best_of to have a candidate from each.")
	case count > 1 && (req.Mode != job.InWorktree || req.Foreground):
		return job.Errorf(job.ExitUsage, "only `run`, with a worktree, can make several candidates").Hintf("Name one agent, and leave out best_of.")
	}
	for i := range count {
		d.workers = append(d.workers, job.ParseWorker(names[i%len(names)]))
	}

	if req.Mode != job.ReadOnly {
		if reviewer := *cmp.Or(req.Reviewer, new(cmp.Or(asked.Reviewer, cfg.Reviewer))); !isNone(reviewer) {
			spec.Reviewer = job.ParseWorker(reviewer)
		}
		escalate := cfg.Escalate
		for _, list := range [][]string{asked.Escalate, req.Escalate} {
			if len(list) > 0 {
				escalate = list
			}
		}
		for _, name := range slices.DeleteFunc(slices.Clone(escalate), isNone) {
			spec.Escalate = append(spec.Escalate, job.ParseWorker(name))
		}
	}
	for _, helper := range spec.Workers("") {
		if found, err := p.findAgent(cfg, helper.Agent); err != nil {
			return err
		} else if found != nil {
			if err := found.Validate(helper.Model, ""); err != nil {
				return err
			}
		}
	}
	return p.assign(cfg, d, d.workers[0])
}

// isNone reports whether a name switches off what the user's config has switched on.
func isNone(name string) bool { return name == "" || strings.EqualFold(name, "none") }

// assign makes worker the one that does a draft.
func (p *Prepared) assign(cfg *config.Config, d *draft, worker job.Worker) error {
	req, asked, spec := &p.request, &d.spec.Plan, d.spec
	effort := cmp.Or(req.Effort, asked.Effort)
	d.job.Agent, spec.Model, spec.Effort = worker.Agent, cmp.Or(worker.Model, req.Model, asked.Model), effort
	if worker.Agent == cfg.DefaultAgent { // one agent's model names mean nothing to another
		spec.Model, spec.Effort = cmp.Or(spec.Model, cfg.DefaultModel), cmp.Or(effort, cfg.DefaultEffort)
	}
	found, err := p.findAgent(cfg, worker.Agent)
	if found == nil {
		return err
	}
	if spec.Effort != effort && found.Validate(spec.Model, spec.Effort) != nil {
		spec.Effort = "" // a default gives way to a model that sets its own
	}
	d.job.Quota = found.Quota(spec.Model)
	return found.Validate(spec.Model, spec.Effort)
}

// findAgent returns nil, and no error, for an agent that is not installed: a dry run can do without.
func (p *Prepared) findAgent(cfg *config.Config, name string) (*agent.Agent, error) {
	found, err := agent.Find(name, cfg)
	if job.ExitCode(err) == job.ExitNoAgent {
		p.missing = err
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	p.programs[name] = found.Path
	return found, nil
}

// addCandidates puts, ahead of each draft that has several workers, a job for each of them.
func (p *Prepared) addCandidates(cfg *config.Config) error {
	var all []*draft
	for _, d := range p.ordered {
		var ids []string
		for i, worker := range d.workers {
			if len(d.workers) == 1 {
				break
			}
			c := &draft{spec: new(*d.spec), job: new(*d.job)}
			c.job.ID, c.job.Parent, c.job.Work.Number = job.NewID(d.job.CreatedAt), d.job.ID, i+1
			if err := errors.Join(giveBranch(cfg, c.job), p.assign(cfg, c, worker)); err != nil {
				return err
			}
			all, ids = append(all, c), append(ids, c.job.ID)
		}
		all, d.job.Work.Candidates = append(all, d), ids
	}
	p.ordered = all
	return nil
}

// withAgents is the draft's plan, with the further agents that flags and settings give it.
func (d *draft) withAgents() job.Plan {
	asked := d.spec.Plan
	asked.Reviewer, asked.Escalate, asked.BestOf = d.spec.Reviewer.Label(), nil, 0
	for _, worker := range d.spec.Escalate {
		asked.Escalate = append(asked.Escalate, worker.Label())
	}
	if len(d.workers) > 1 {
		asked.BestOf = len(d.workers)
	}
	return asked
}
