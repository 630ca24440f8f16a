package merge

import (
	"cmp"
	"context"
	"errors"
	"os"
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

// Land makes one commit of each job on top of the checkout's, runs the checks
// on the result, and only then moves the branch. With no jobs named it takes
// all that may land. It lands everything or, saying why in the reply, nothing.
func (m Merger) Land(ctx context.Context, p *worktree.Checkout, named []*job.Job, o LandOptions, check *Checking) (*reply.Landing, error) {
	if err := checkDestination(ctx, p, o.Branch); err != nil {
		return nil, err
	}
	l := &reply.Landing{
		DryRun: o.DryRun, Branch: cmp.Or(o.Branch, worktree.Short(p.Branch)), Jobs: []reply.Landed{}, Skipped: []reply.Held{}, Commands: []string{},
	}
	jobs, err := m.choose(ctx, p, named, l)
	if err != nil || l.Refused != nil {
		return l, err
	}
	works, err := m.commitEach(ctx, p, jobs, !o.DryRun, l)
	if l.OK = err == nil && l.Refused == nil && len(works) == 0; err != nil || l.Refused != nil || l.OK {
		return l, err
	}

	tip := l.Jobs[len(l.Jobs)-1].Commit
	if o.Branch == "" {
		if l.Refused, err = editsInTheWay(ctx, p, tip); err != nil || l.Refused != nil {
			return l, err
		}
	}
	jobs = jobs[:0]
	for _, w := range works {
		jobs = append(jobs, w.job)
	}
	if l.Combined, err = m.checkTogether(ctx, p, check, jobs, tip); err != nil {
		return nil, err
	}
	if l.Combined.Verdict == job.Fail {
		l.Refused, err = m.blame(ctx, p, check, jobs, l)
		return l, err
	}
	if l.OK = o.DryRun; o.DryRun {
		return l, nil
	}
	return l, m.move(ctx, p, o.Branch, works, l)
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

// work is a job that is landing, with all that is said of it.
type work struct {
	job   *job.Job
	spec  *job.Spec
	round *job.Round
}

// commitEach lists in l a commit for each job that adds anything, and returns those jobs.
func (m Merger) commitEach(ctx context.Context, p *worktree.Checkout, jobs []*job.Job, sign bool, l *reply.Landing) (works []work, err error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	commit, err := p.Committer(ctx, sign)
	if err != nil {
		return nil, err
	}
	tip := p.Head
	for _, j := range jobs {
		picked, err := p.Pick(ctx, tip, j.Work.Base, j.Work.Head)
		if err != nil {
			return nil, err
		}
		if !picked.Clean {
			l.Refused, l.Jobs = conflict(ctx, p, j, works, picked.Conflicts), l.Jobs[:0]
			return nil, nil
		}
		if changes, err := p.Changes(ctx, tip, picked.Tree); err != nil {
			return nil, err
		} else if len(changes) == 0 {
			l.Skipped = append(l.Skipped, held(j, "the branch has all of its changes already", "sub-agy cleanup "+j.ID))
			continue
		}
		w := work{job: j}
		rounds, err := m.Store.Rounds(j.ID)
		if err == nil {
			w.round = &rounds[len(rounds)-1]
			w.spec, err = m.Store.Spec(j.ID)
		}
		if err == nil {
			tip, err = commit(picked.Tree, w.message(), tip)
		}
		if err != nil {
			return nil, err
		}
		works, l.Jobs = append(works, w), append(l.Jobs, reply.Landed{JobID: j.ID, Title: j.Title, Commit: tip})
	}
	return works, nil
}

// move notes the commits, writes the description, and makes or moves the branch.
func (m Merger) move(ctx context.Context, p *worktree.Checkout, newBranch string, works []work, l *reply.Landing) error {
	tip, landings := l.Jobs[len(l.Jobs)-1].Commit, map[string]job.Landing{}
	for i, w := range works {
		// The checks may have taken long.
		now, err := m.Store.Job(w.job.ID)
		tips, _ := p.BranchTips(ctx, []string{w.job.Work.Branch})
		if err == nil {
			now.SeeBranch(tips[0])
		}
		if err != nil || now.Round != w.job.Round || now.Trust() < job.MayLand {
			l.Refused = new(held(w.job, "it changed while the checks ran", "sub-agy land"))
			return nil
		}
		landings[w.job.ID] = job.Landing{Head: w.job.Work.Head, Commit: l.Jobs[i].Commit, Tip: tip}
	}
	// A landing counts only while a branch holds its commit, so it can be noted first.
	description := m.Store.Home.Job(works[0].job.ID).PullRequest()
	if err := errors.Join(m.Store.AddLandings(landings), os.WriteFile(description, []byte(describe(works, l.Combined)), 0o600)); err != nil {
		return m.Store.Home.Unusable(err)
	}

	if newBranch != "" {
		if err := p.CreateBranch(ctx, newBranch, tip); err != nil {
			return err
		}
	} else if now, err := worktree.Find(ctx, p.Dir); err != nil {
		return err
	} else if now.Branch != p.Branch || now.Head != p.Head {
		l.Refused = &reply.Held{Reason: "your checkout moved while the checks ran", Next: "sub-agy land"}
		return nil
	} else if err := p.FastForward(ctx, tip); err != nil {
		l.Refused = &reply.Held{Reason: err.Error(), Next: "sub-agy land --branch NAME"}
		return nil //nolint:nilerr // the reply has it
	}
	l.OK, l.Head, l.Description, l.Commands = true, &tip, &description, publishCommands(ctx, p, l, works, description)
	for _, w := range works {
		_ = m.Store.Harvest(w.job) // it would only be listed as unread
	}
	return nil
}

func publishCommands(ctx context.Context, p *worktree.Checkout, l *reply.Landing, works []work, description string) []string {
	branch, base := job.ShellWord(l.Branch), ""
	if from := worktree.Short(p.Branch); from != "" && from != l.Branch {
		base = " --base " + job.ShellWord(from)
	}
	return []string{
		"git push -u " + job.ShellWord(p.PushRemote(ctx)) + " " + branch,
		"gh pr create --head " + branch + base + " --title=" + job.ShellWord(pullRequestTitle(works)) + " --body-file " + job.ShellWord(description),
	}
}
