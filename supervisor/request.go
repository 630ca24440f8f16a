package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"subagy/acceptance/review"
	"subagy/internal/agent"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/plan"
	"subagy/worktree"
)

// Request asks for one job or a set of them.
type Request struct {
	Kind  job.Kind
	Mode  job.Mode
	Plans []Source
	Caller

	// These win over each plan's own, when set.
	Agent, Model, Effort string
	Timeout              *time.Duration
	MaxRepairs           *int
	// These add to each plan's own.
	Checks, After []string

	Base     string // a commit to start from instead of HEAD
	Dirty    bool   // start from uncommitted edits too
	NoSchema bool
	Review   *review.Target
	Resume   *job.Job // a finished job whose conversation this one takes up
}

// Source is a plan, and the file it came from if it did.
type Source struct {
	File string
	Plan job.Plan
}

// Caller is who asks for a round.
type Caller struct {
	Session    string // the host session that will own the job, or ""
	Thread     string // the Codex thread to wake at its end, or ""
	Foreground bool   // someone is waiting, so it skips the line
}

// Default timeouts of the kinds that do not use default_timeout.
var timeouts = map[job.Kind]time.Duration{
	job.KindAsk: 5 * time.Minute, job.KindReview: 20 * time.Minute, job.KindAdversarial: 20 * time.Minute,
}

// draft is a job that has been checked but not made.
type draft struct {
	source   Source
	job      *job.Job
	spec     *job.Spec
	agent    *agent.Agent
	warnings []string
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

// Prepared is a request that has been checked in full. Nothing has been made for it.
type Prepared struct {
	service *Service
	project *Project
	request Request
	drafts  []*draft // in the order asked
	ordered []*draft // each after those it builds on

	uncommitted func() []string // the checkout's edits, looked for alongside the dispatch
	missing     error           // an agent's program, which a dry run can do without
}

// Prepare checks everything that can be checked before a job is made.
func (s *Service) Prepare(ctx context.Context, p *Project, req Request) (*Prepared, error) {
	cfg, err := s.Config()
	if err != nil {
		return nil, err
	}
	prepared := &Prepared{service: s, project: p, request: req}
	shared, err := prepared.place(ctx, cfg)
	if err != nil {
		return nil, err
	}
	prepared.uncommitted = prepared.lookForEdits(ctx)
	for _, source := range req.Plans {
		d, err := prepared.draft(cfg, source, shared)
		if err != nil {
			return nil, err
		}
		prepared.drafts = append(prepared.drafts, d)
	}
	if err := prepared.link(ctx); err != nil {
		return nil, err
	}
	return prepared, prepared.warnOfOverlaps()
}

// common is what all jobs of a request share.
type common struct {
	job.Spec
	target string
}

// place settles where the jobs work and what they start from.
func (p *Prepared) place(ctx context.Context, cfg *config.Config) (c common, err error) {
	req, project := &p.request, p.project
	if project.Plain && req.Mode == job.InWorktree {
		req.Mode = job.InPlace
	}
	c.Origin, c.Plain, c.target = project.Head, project.Plain, project.Branch
	if !project.Plain {
		c.GitDir, _ = filepath.Rel(project.Common, project.GitDir)
	}

	usage := func(format string, args ...any) *job.Error { return job.Errorf(job.ExitUsage, format, args...) }
	home, _ := os.UserHomeDir()
	takesWholeFolder := req.Mode == job.InPlace || req.Mode == job.ReadOnly && project.Plain && !cfg.Sandbox
	switch {
	case takesWholeFolder && slices.ContainsFunc([]string{home, string(p.service.Home)}, func(dir string) bool {
		return proc.Within(proc.RealPath(dir), project.Root)
	}):
		return c, job.Errorf(job.ExitFailure, "will not run an agent in place in %s, which holds your home or state folder", project.Root).
			Hintf("Go to the project's own folder, or name it with --cwd.")
	case project.Bare && req.Mode == job.InPlace:
		return c, job.Errorf(job.ExitNoRepository, "%s has no files to work on in place", project.Root).Hintf("Leave out --no-worktree.")
	case (req.Mode == job.InWorktree || project.Bare) && project.Head == "" && req.Base == "":
		return c, job.Errorf(job.ExitNoRepository, "the repository has no commit to start from").
			Hintf("Make one (git add -A && git commit -m init), or pass --no-worktree.")
	case req.Mode == job.InPlace && req.Base != "":
		return c, usage("--base needs a worktree, and this job would run in place").Hintf("Leave out --base.")
	case req.Dirty && req.Base != "":
		return c, usage("--dirty starts from your checkout, so it does not go with --base").Hintf("Give one of them.")
	}
	req.Dirty = req.Dirty && req.Mode == job.InWorktree && !project.Bare

	if req.Base != "" {
		var branch string
		if c.Start, branch, err = project.Resolve(ctx, req.Base); err != nil {
			return c, err
		} else if c.Start == "" {
			return c, usage("there is no commit named %s", req.Base).Hintf("Give --base a branch, tag or commit.")
		}
		c.target = cmp.Or(branch, c.target)
	}
	if req.Mode != job.ReadOnly && !project.Bare {
		repo, err := config.LoadRepo(project.Root)
		c.RepoChecks, c.Setup = repo.Checks, repo.Setup
		return c, err
	}
	return c, nil
}

func (p *Prepared) draft(cfg *config.Config, source Source, shared common) (*draft, error) {
	req, spec, asked := &p.request, shared.Spec, source.Plan
	asked.Checks, asked.After = slices.Concat(asked.Checks, req.Checks), slices.Concat(asked.After, req.After)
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
	name := cmp.Or(req.Agent, asked.Agent, cfg.DefaultAgent)
	spec.Model, spec.Effort = cmp.Or(req.Model, asked.Model), cmp.Or(req.Effort, asked.Effort)
	if name == cfg.DefaultAgent { // one agent's model names mean nothing to another
		spec.Model, spec.Effort = cmp.Or(spec.Model, cfg.DefaultModel), cmp.Or(spec.Effort, cfg.DefaultEffort)
	}

	now := time.Now()
	d := &draft{source: source, spec: &spec, job: &job.Job{
		ID: job.NewID(now), Kind: req.Kind, Mode: req.Mode, Title: asked.Title, Agent: name, State: job.Queued, Round: 1,
		Project: p.project.Key, Root: p.project.Root, Dir: p.project.Dir, Session: req.Session, CreatedAt: now,
		Work: job.Work{Thread: req.Thread},
	}}
	if req.Resume != nil {
		from := &req.Resume.Work
		d.job.Work.Conversation, d.job.Work.Spent, d.job.Work.Memo = from.Conversation, from.Spent, from.Memo
	}
	if req.Mode == job.InWorktree {
		work := &d.job.Work
		work.Worktree, work.Branch, work.Target = p.service.Home.Worktree(d.job.ID), job.BranchPrefix+d.job.ID, shared.target
	}
	for _, patterns := range [][]string{asked.Scope, asked.Proof} {
		if _, err := plan.NewScope(d.job.Prefix(), patterns); err != nil {
			return nil, err
		}
	}
	d.warnOfPlan(p.project)

	var err error
	if d.agent, err = agent.Find(name, cfg); job.ExitCode(err) == job.ExitNoAgent {
		p.missing = err
		return d, nil
	} else if err != nil {
		return nil, err
	}
	if spec.Effort != cmp.Or(req.Effort, asked.Effort) && d.agent.Validate(spec.Model, spec.Effort) != nil {
		spec.Effort = "" // a default gives way to a model that sets its own
	}
	d.job.Quota = d.agent.Quota(spec.Model)
	return d, d.agent.Validate(spec.Model, spec.Effort)
}

// DryRun tells what Dispatch would start.
func (p *Prepared) DryRun() []reply.DryRun {
	var runs []reply.DryRun
	for _, d := range p.drafts {
		if p.missing != nil {
			d.warn("%v", p.missing)
		}
		runs = append(runs, reply.DryRun{Plan: d.spec.Plan, Warnings: p.warnings(d)})
	}
	return runs
}

// repo is where a job's commits are.
func (s *Service) repo(j *job.Job) worktree.Repo {
	if private := s.Home.Job(j.ID).Repo(); j.Mode != job.InWorktree && exists(private) {
		return worktree.Repo{Common: private, Root: j.Root}
	}
	return worktree.Repo{Common: j.Project, Root: j.Root}
}
