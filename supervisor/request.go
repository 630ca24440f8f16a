package supervisor

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"subagy/acceptance/review"
	"subagy/internal/config"
	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/supervisor/workspace"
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
	Reviewer             *string // "" is none
	Escalate             []string
	BestOf               int
	Proof                Proof
	// These add to each plan's own.
	Checks, After []string

	Base     string // a commit to start from instead of HEAD
	Dirty    bool   // start from uncommitted edits too
	NoSchema bool
	Review   *review.Target
	Commits  *Commits // for a job with no agent
	Resume   *job.Job // a finished job whose conversation this one takes up
}

// Proof is the value of --proof, where it was given.
type Proof struct {
	None     bool
	Patterns []string
}

func (p Proof) apply(plan *job.Plan) {
	if p.None || len(p.Patterns) > 0 {
		plan.ProofWaived, plan.Proof = p.None, p.Patterns
	}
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

// Prepared is a request that has been checked in full. Nothing has been made for it.
type Prepared struct {
	service *Service
	project *Project
	request Request
	drafts  []*draft // in the order asked
	ordered []*draft // each after those it builds on

	uncommitted func() []string   // the checkout's edits, looked for alongside the dispatch
	programs    map[string]string // where each agent was found
	missing     error             // an agent's program, which a dry run can do without
}

// Prepare checks everything that can be checked before a job is made.
func (s *Service) Prepare(ctx context.Context, p *Project, req Request) (*Prepared, error) {
	cfg, err := s.Config()
	if err != nil {
		return nil, err
	}
	prepared := &Prepared{service: s, project: p, request: req, programs: map[string]string{}}
	shared, err := prepared.settleStart(ctx, cfg)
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
	if err := prepared.warnOfOverlaps(); err != nil {
		return nil, err
	}
	return prepared, prepared.addCandidates(cfg)
}

// common is what all jobs of a request share.
type common struct {
	job.Spec
	target string
}

// settleStart settles where the jobs work and what they start from.
func (p *Prepared) settleStart(ctx context.Context, cfg *config.Config) (c common, err error) {
	req, project := &p.request, p.project
	if project.Plain && req.Mode == job.InWorktree {
		req.Mode = job.InPlace
	}
	c.Origin, c.Plain, c.target = project.Head, project.Plain, project.Branch
	if !project.Plain {
		c.GitDir, _ = filepath.Rel(project.Common, project.GitDir)
	}

	usage := func(format string, args ...any) *job.Error { return job.Errorf(job.ExitUsage, format, args...) }
	if req.Mode == job.InPlace || req.Mode == job.ReadOnly && project.Plain && !cfg.Sandbox {
		if err := workspace.RefuseInPlace(project, p.service.store.Home); err != nil {
			return c, err
		}
	}
	switch {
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
		c.RepoChecks = repo.Checks
		repo.Apply(&c.Spec)
		return c, err
	}
	return c, nil
}

// DryRun tells what Dispatch would start.
func (p *Prepared) DryRun() []reply.DryRun {
	var runs []reply.DryRun
	for _, d := range p.drafts {
		if p.missing != nil {
			d.warn("%v", p.missing)
		}
		runs = append(runs, reply.DryRun{Plan: d.withAgents(), RepoChecks: job.OrEmpty(d.spec.RepoChecks), Warnings: p.warnings(d)})
	}
	return runs
}
