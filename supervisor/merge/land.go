package merge

import (
	"cmp"
	"context"
	"strings"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
)

// LandOptions say where jobs are to land.
type LandOptions struct {
	Branch string // a new one to make; "" moves the one that is checked out
	DryRun bool
}

// landing is one call of Land.
type landing struct {
	Merger
	LandOptions
	p     *worktree.Checkout
	named []*job.Job
	check *Checking
	reply *reply.Landing
}

// Land makes one commit of each job on top of the checkout's, runs the checks
// on the result, and only then moves the branch. With no jobs named it takes
// all that may land. It lands everything or, saying why in the reply, nothing.
func (m Merger) Land(ctx context.Context, p *worktree.Checkout, named []*job.Job, o LandOptions, check *Checking) (*reply.Landing, error) {
	if err := checkDestination(ctx, p, o.Branch); err != nil {
		return nil, err
	}
	r := &reply.Landing{
		DryRun: o.DryRun, Branch: cmp.Or(o.Branch, worktree.Short(p.Branch)), Jobs: []reply.Landed{}, Skipped: []reply.Refusal{}, Commands: []string{},
	}
	refused, err := landing{m, o, p, named, check, r}.run(ctx)
	if ctx.Err() != nil && r.Head == nil {
		return nil, job.Errorf(job.ExitFailure, "interrupted, so nothing has landed").Hintf("Run the same command again.")
	}
	r.Refused, r.OK = refused, refused == nil
	return r, err
}

func (l landing) run(ctx context.Context) (refused *reply.Refusal, err error) {
	jobs, refused, err := l.choose(ctx)
	if refused != nil || err != nil || len(jobs) == 0 {
		return refused, err
	}
	works, refused, err := l.commitEach(ctx, jobs)
	if refused != nil || err != nil || len(works) == 0 {
		return refused, err
	}
	if l.Branch == "" {
		if refused, err := l.editsInTheWay(ctx, tipOf(works)); refused != nil || err != nil {
			return refused, err
		}
	}
	if l.reply.Combined, err = l.checkAll(ctx, works); err != nil {
		return nil, err
	} else if l.reply.Combined.Verdict == job.Fail {
		return l.blame(ctx, works)
	}
	if !l.DryRun {
		if refused, err := l.move(ctx, works); refused != nil || err != nil {
			return refused, err
		}
	}
	for _, w := range works {
		l.reply.Jobs = append(l.reply.Jobs, reply.Landed{JobID: w.job.ID, Title: w.job.Title, Commit: w.commit})
	}
	return nil, nil
}

func checkDestination(ctx context.Context, p *worktree.Checkout, branch string) error {
	switch {
	case p.Plain || p.Head == "":
		return job.Errorf(job.ExitNoRepository, "%s has no commit to land on", p.Root).Hintf("Run this in the checkout that the work is for.")
	case branch == "" && (p.Bare || p.Branch == "" || strings.HasPrefix(p.Branch, worktree.Heads+job.BranchPrefix)):
		return job.Errorf(job.ExitFailure, "no branch of yours is checked out here").Hintf("Switch to one, or make a new one with --branch NAME.")
	case branch == "":
		return nil
	case !p.ValidBranch(ctx, branch) || strings.HasPrefix(branch+"/", job.BranchPrefix):
		return job.Errorf(job.ExitUsage, "%q cannot be the name of your branch", branch).Hintf("Choose one like feature/login.")
	}
	tip, err := p.ResolveCommit(ctx, worktree.Heads+branch)
	if tip != "" {
		return job.Errorf(job.ExitFailure, "there is already a branch named %s", branch).Hintf("Choose another name, or switch to it and run `sub-agy land`.")
	}
	return err
}

func (l landing) checkAll(ctx context.Context, works []work) (*reply.Combined, error) {
	jobs := make([]*job.Job, len(works))
	for i, w := range works {
		jobs[i] = w.job
	}
	return l.checkTogether(ctx, l.p, l.check, jobs, tipOf(works))
}

// landCommand lands the jobs with these ids on a new branch or, for "", on the present one.
func landCommand(branch string, ids []string) string {
	words := []string{"sub-agy", "land"}
	if branch != "" {
		words = append(words, "--branch", job.ShellWord(branch))
	}
	return strings.Join(append(words, ids...), " ")
}
