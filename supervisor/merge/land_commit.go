package merge

import (
	"cmp"
	"context"
	"errors"
	"os"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/worktree"
)

// work is a job that is landing, with all that is said of it.
type work struct {
	job    *job.Job
	spec   *job.Spec
	round  *job.Round
	commit string // that it lands as
}

func tipOf(works []work) string { return works[len(works)-1].commit }

// commitEach makes a commit of each job that adds anything, each on the one before.
func (l landing) commitEach(ctx context.Context, jobs []*job.Job) (works []work, refused *reply.Refusal, err error) {
	commit, err := l.p.Committer(ctx, !l.DryRun)
	if err != nil {
		return nil, nil, err
	}
	tip := l.p.Head
	for _, j := range jobs {
		rounds, err := l.Store.Rounds(j.ID)
		if err != nil {
			return nil, nil, err
		}
		from := cmp.Or(takenEarlier(ctx, l.p.Repo, j, rounds, l.p.Head), j.Work.Base)
		picked, err := l.p.Pick(ctx, tip, from, j.Work.Head)
		if err != nil {
			return nil, nil, err
		}
		if !picked.Clean {
			return nil, l.conflict(ctx, j, works, picked.Conflicts), nil
		}
		if changes, err := l.p.Changes(ctx, tip, picked.Tree); err != nil {
			return nil, nil, err
		} else if len(changes) == 0 {
			l.reply.Skipped = append(l.reply.Skipped, alreadyThere(j))
			continue
		}
		w := work{job: j, round: &rounds[len(rounds)-1]}
		if w.spec, err = l.Store.Spec(j.ID); err != nil {
			return nil, nil, err
		}
		if w.commit, err = commit(picked.Tree, w.message(), tip); err != nil {
			return nil, nil, err
		}
		works, tip = append(works, w), w.commit
	}
	return works, nil, nil
}

// move notes the commits, writes the description, and makes or moves the branch.
func (l landing) move(ctx context.Context, works []work) (refused *reply.Refusal, err error) {
	p, tip, landings := l.p, tipOf(works), map[string]job.Landing{}
	again := landCommand(l.Branch, job.IDs(l.named))
	for _, w := range works {
		// The checks may have taken long.
		now, err := l.Store.Job(w.job.ID)
		if err != nil {
			return nil, err
		}
		tips, err := p.Tips(ctx, worktree.Heads+w.job.Work.Branch)
		if err != nil {
			return nil, err
		}
		if now.SeeBranch(tips[0]); now.Round != w.job.Round || now.Trust() < job.MayLand {
			return new(held(w.job, "it changed while the checks ran", again)), nil
		}
		landings[w.job.ID] = job.Landing{Head: w.job.Work.Head, Commit: w.commit, Tip: tip}
	}
	// A landing counts only while a branch holds its commit, so it can be noted first.
	description := l.Store.Home.Job(works[0].job.ID).PullRequest()
	if err := errors.Join(l.Store.AddLandings(landings), os.WriteFile(description, []byte(describe(works, l.reply.Combined)), 0o600)); err != nil {
		return nil, l.Store.Home.Unusable(err)
	}
	commands := l.publishCommands(ctx, works, description)

	if l.Branch != "" {
		if err := p.CreateBranch(ctx, l.Branch, tip); err != nil {
			return nil, err
		}
	} else if now, err := worktree.Find(ctx, p.Dir); err != nil {
		return nil, err
	} else if now.Branch != p.Branch || now.Head != p.Head {
		return &reply.Refusal{Reason: "your checkout moved while the checks ran", Next: again}, nil
	} else if err := p.FastForward(ctx, tip); err != nil {
		return &reply.Refusal{Reason: err.Error(), Next: landCommand("NAME", job.IDs(l.named))}, nil //nolint:nilerr // the reply has it
	}
	l.reply.Head, l.reply.Description, l.reply.Commands = &tip, &description, commands
	for _, w := range works {
		_ = l.Store.Harvest(w.job) // it would only be listed as unread
	}
	return nil, nil
}

func (l landing) publishCommands(ctx context.Context, works []work, description string) []string {
	branch, base := job.ShellWord(l.reply.Branch), ""
	if l.Branch != "" && l.p.Branch != "" {
		base = " --base " + job.ShellWord(worktree.Short(l.p.Branch))
	}
	return []string{
		"git push -u " + job.ShellWord(l.p.PushRemote(ctx)) + " " + branch,
		"gh pr create --head " + branch + base + " --title=" + job.ShellWord(pullRequestTitle(works)) + " --body-file " + job.ShellWord(description),
	}
}
