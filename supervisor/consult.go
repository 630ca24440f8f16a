package supervisor

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"subagy/acceptance/review"
	"subagy/internal/agent"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/schemas"
	"subagy/worktree"
)

// consult is the one round of a job that only reads: a question, a diagnosis or a review.
func (r *runner) consult(ctx context.Context) (err error) {
	defer func() { r.watch.Lap(job.SegTail, time.Now()) }()
	if tree := r.space.Tree; tree.Dir != r.job.Root {
		shown, err := tree.HeadCommit(ctx)
		if err != nil {
			return err
		}
		defer r.dropView(context.WithoutCancel(ctx), shown)
	}
	if r.spec.Review != nil {
		err = r.review(ctx)
	} else if err = r.converse(ctx, r.brief(), nil); err == nil && strings.TrimSpace(r.round.Answer.Text) == "" {
		err = r.noAnswer("the agent ended without an answer")
	}
	return err
}

// prepareView chooses what a read-only agent looks at. Under the sandbox that
// is the checkout itself. Without it, or for a commit, it is a throw-away copy.
func (r *runner) prepareView(ctx context.Context) error {
	space, commit := r.space, ""
	if r.spec.Review != nil {
		commit = r.spec.Review.Commit
	}
	if commit == "" && r.job.Root == r.job.Project && !r.spec.Plain { // a bare repository
		commit = r.spec.Origin
	}
	if commit == "" && r.config.Sandbox {
		return nil
	}
	if commit == "" {
		head, err := space.Tree.HeadCommit(ctx)
		if err != nil {
			return err
		}
		checkout := worktree.Checkout{Repo: space.Tree.Repo, GitDir: space.Tree.GitDir, Head: head}
		frozen, err := checkout.Freeze(ctx, "The checkout as job "+r.job.ID+" saw it")
		if err != nil {
			return err
		}
		commit = frozen.Commit
	}
	view, err := space.scratch(space.folder.View())
	if err == nil {
		err = view.Show(ctx, commit, r.spec.Review == nil || r.spec.Review.Commit == "", nil)
	}
	if err != nil {
		return err
	}
	space.Tree = &view.Tree
	return os.MkdirAll(filepath.Join(view.Dir, r.job.Prefix()), 0o755)
}

// dropView throws away the copy that the agent read, and tells what it wrote there.
func (r *runner) dropView(ctx context.Context, shown string) {
	if written, _ := r.space.Tree.Written(ctx, shown); len(written) > 0 {
		r.tell("The agent was to read only, but wrote to its copy of the project, which is thrown away: " + job.Few(written))
	}
	_ = fsutil.RemoveAll(r.space.folder.View()) // the next round or a purge tries again
}

// review asks about each part in a conversation of its own, and allows one
// more turn for an answer that does not fit the schema.
func (r *runner) review(ctx context.Context) error {
	target := r.spec.Review
	var answers []*job.Review
	for n := 1; n <= target.Parts; n++ {
		text, err := os.ReadFile(r.space.folder.ReviewPart(n))
		if err == nil && target.Parts > 1 {
			err = r.forgetConversation()
		}
		if err != nil {
			return err
		}
		brief := r.brief()
		brief.Review = &agent.ReviewPart{Target: target.Target, Number: n, Of: target.Parts, Text: string(text), Skipped: review.Mentioned(target.Skipped)}

		for {
			if err := r.converse(ctx, brief, schemas.Review.JSON()); err != nil {
				return err
			}
			answer, err := review.Read(r.round.Answer.Structured)
			if err == nil {
				answers = append(answers, answer)
				break
			}
			if brief.Invalid != "" {
				return r.noAnswer("the reviewer's answer does not fit the schema: " + err.Error())
			}
			brief.Invalid = err.Error()
		}
	}
	r.round.Review = review.Merge(target, answers, r.space.Tree.Dir)
	return nil
}

func (r *runner) noAnswer(message string) *job.Failure {
	return &job.Failure{
		Reason: job.NoResult, Message: message,
		Hint: "What it did say is in " + r.space.folder.Events() + ". To ask again: sub-agy retry " + r.job.ID,
	}
}

// ReviewTarget freezes the changes of the job that name stands for.
func (s *Service) ReviewTarget(ctx context.Context, p *Project, name string) (*review.Target, error) {
	j, err := s.Find(ctx, p.Dir, name)
	switch {
	case err != nil:
		return nil, err
	case j.State.Active():
		return nil, stillActive(j, job.ExitNotFinished)
	case j.Mode == job.ReadOnly:
		return nil, job.Errorf(job.ExitUsage, "job %s only read, so it has no changes to review", j.ID).Hintf("See this project's jobs: sub-agy list")
	case j.Project != p.Key:
		return nil, job.Errorf(job.ExitUsage, "job %s belongs to %s", j.ID, j.Root).Hintf("Run this there, or pass --cwd.")
	}
	spec, err := s.Store.Spec(j.ID)
	if err != nil {
		return nil, err
	}
	target, err := review.OfJob(ctx, s.repo(j), j, spec.Plan)
	if err == nil && p.Plain { // its commits are its own, so the reviewer reads the folder
		target.Spec.Commit = ""
	}
	return target, err
}
