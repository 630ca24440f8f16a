package run

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"subagy/internal/agent"
	"subagy/internal/environment"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/schemas"
)

// askWorker gives the job's agent its turn.
func (r *runner) askWorker(ctx context.Context) error {
	tree, err := r.space.Tree(ctx)
	if err != nil {
		return err
	}
	r.round.Worker = job.Worker{Agent: r.job.Agent, Model: r.spec.Model}
	session, err := r.newSession(ctx, r.round.Worker, tree, &workerEvents{runner: r, ctx: ctx, tree: tree})
	if err != nil {
		return err
	}
	session.Name, session.Conversation, session.Request.Effort, session.Clock = "attempt", r.job.Work.Conversation, r.spec.Effort, r.clock
	if !r.job.Work.Foreground { // whoever waits has already waited as long as they meant to
		session.RetryTimeouts, session.QuotaWait = true, r.Config.QuotaWait
	}

	if len(r.past) > 0 && r.past[len(r.past)-1].FinishedAt.Before(r.spec.AmendedAt()) { // while it had no supervisor
		session.Conversation.Briefed = false
	}

	brief := r.brief(session)
	switch {
	case r.spec.Review != nil:
		r.round.Review, err = r.review(ctx, session, brief, r.spec.Review, r.storedPart)
	case session.Request.ReadOnly:
		if err = session.Ask(ctx, brief, nil); err == nil && strings.TrimSpace(session.Answer.Text) == "" {
			err = r.noAnswer("the agent ended without an answer")
		}
	case r.spec.NoSchema:
		err = session.Ask(ctx, brief, nil)
	default:
		err = session.Ask(ctx, brief, schemas.Report.JSON())
	}
	r.round.Answered = err == nil
	return err
}

// brief gathers what the worker must be told this round.
func (r *runner) brief(s *agent.Session) agent.Brief {
	work := &r.job.Work
	b := agent.Brief{
		Kind: r.job.Kind, Mode: r.job.Mode, Plan: r.spec.Plan, RepoChecks: r.spec.RepoChecks, Base: work.Base,
		Root: s.Request.Root, Dir: s.Request.Dir, Confined: r.Config.Sandbox, NoSchema: r.spec.NoSchema,
	}
	if r.history().Brief(&b); work.Merging != "" || b.Resumed {
		b.Conflicts, b.OtherSide = work.Conflicts, work.OtherSide
	}
	return b
}

// newSession readies a talk with an agent in a tree, once the job has a slot for it.
func (r *runner) newSession(ctx context.Context, worker job.Worker, tree *environment.Tree, owner agent.Owner) (*agent.Session, error) {
	found, err := r.findAgent(worker.Agent)
	if err == nil && standsInLine(r.job, true) {
		err = r.awaitSlot(ctx)
	}
	if err != nil {
		return nil, err
	}
	root := tree.Files.Dir
	return &agent.Session{
		Agent: found, Owner: owner, Logs: r.logs, Access: tree.AgentAccess, Guard: tree.Project, Retries: r.Config.MaxRetries,
		Request: agent.Request{
			Root: root, Dir: filepath.Join(root, r.job.Prefix()), Files: r.logsFolder(), Scratch: r.Home.Job(r.job.ID).Agent(),
			Model: worker.Model, Timeout: r.spec.Timeout, ReadOnly: tree.Use == environment.AgentReads, Confined: r.Config.Sandbox,
		},
	}, nil
}

func (r *runner) findAgent(name string) (*agent.Agent, error) {
	found, err := agent.Find(name, r.Config)
	if err == nil && fsutil.Exists(r.Programs[name]) {
		found.Path = r.Programs[name]
	}
	if missing, ok := errors.AsType[*job.Error](err); ok {
		return nil, &job.Failure{Reason: job.NotInstalled, Message: missing.Message, Hint: missing.Hint}
	}
	return found, err
}

// escalate hands the job to another agent, in a new conversation.
func (r *runner) escalate(to job.Worker) error {
	found, err := r.findAgent(to.Agent)
	if err != nil {
		return err
	}
	if r.spec.Model = to.Model; found.Validate(to.Model, r.spec.Effort) != nil {
		r.spec.Effort = ""
	}
	r.waiter.Job.Quota = found.Quota(to.Model)
	r.post(func(j *job.Job) {
		j.Agent, j.Quota, j.Work.Conversation = to.Agent, r.waiter.Job.Quota, job.Conversation{}
	})
	return r.store.Amend(r.job, r.spec)
}

func (r *runner) noAnswer(message string) *job.Failure {
	return &job.Failure{
		Reason: job.NoResult, Message: message,
		Hint: "What it did say is in " + r.Home.Job(r.job.ID).Events() + ". To ask again: sub-agy retry " + r.job.ID,
	}
}
