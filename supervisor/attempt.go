package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"subagy/internal/agent"
	"subagy/internal/job"
	"subagy/internal/journal"
	"subagy/internal/proc"
)

const stderrKept = 256 << 10

// attempt runs the agent once. An error means that the job cannot go on,
// whereas the agent's own failure is in the outcome.
func (r *runner) attempt(ctx context.Context, prompt string, schema []byte) (agent.Outcome, error) {
	if ctx.Err() != nil {
		return agent.Outcome{}, context.Cause(ctx)
	}
	r.round.Attempts++
	root, folder := r.space.Tree.Dir, r.space.folder
	req := agent.Request{
		Prompt: prompt, Schema: schema, Root: root, Dir: filepath.Join(root, r.job.Prefix()),
		Files: folder.Round(r.round.Number), Scratch: folder.Agent(),
		Conversation: r.job.Work.Conversation, Spent: r.job.Work.Spent, Memo: r.job.Work.Memo,
		Model: r.spec.Model, Effort: r.spec.Effort, Timeout: r.spec.Timeout,
		ReadOnly: r.job.Mode == job.ReadOnly, Confined: r.config.Sandbox,
	}
	err := errors.Join(os.MkdirAll(req.Files, 0o700), os.MkdirAll(req.Scratch, 0o700))
	if err == nil {
		err = os.WriteFile(filepath.Join(req.Files, fmt.Sprintf("attempt-%d.md", r.round.Attempts)), []byte(prompt), 0o600)
	}
	if err != nil {
		return agent.Outcome{}, r.Home.Unusable(err)
	}
	launch, stream, err := r.agent.Begin(req)
	if err != nil {
		return agent.Outcome{}, err
	}
	command, err := r.agentCommand(req, launch)
	if err != nil {
		return agent.Outcome{}, err
	}

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ear := &listener{runner: r, stream: stream, resumed: req.Conversation, stop: stop, redact: proc.Env(command.Env).Redact()}
	ear.setTimers(req.Timeout, launch)
	defer ear.stopTimers()
	lines, stderr := &journal.Lines{Each: ear.line}, proc.NewEnds(stderrKept)
	command.Stdout, command.Stderr = lines, stderr

	began, usedBefore := time.Now(), r.job.Progress.Usage
	r.watch.Launch(began)
	process, err := proc.Start(ctx, command)
	if err != nil {
		return agent.Outcome{}, &job.Failure{Reason: job.NotInstalled, Message: err.Error(), Hint: "See what is wrong with: sub-agy doctor"}
	}
	r.post(func(j *job.Job) { j.Progress.Phase, j.Progress.LastEventAt = job.Working, began.UTC() })
	r.logs.Stderr(fmt.Appendf(nil, "--- round %d, attempt %d: %q", r.round.Number, r.round.Attempts, append([]string{command.Path}, command.Args...)))
	r.whileAgentWorks(ctx)

	code, stopped := process.Wait(running)
	lines.Flush()
	r.watch.Exit(time.Now())
	said := ear.redact(stderr.Bytes())
	r.logs.Stderr(said)
	outcome := stream.End(agent.Exit{
		Code: code, Stderr: string(said), TimedOut: errors.Is(stopped, errDeadline), Lingered: errors.Is(stopped, errLingered),
	})
	outcome.Lost = outcome.Lost || errors.Is(context.Cause(running), errStranger)
	if f := outcome.Failure; f != nil && f.Reason == job.Timeout && errors.Is(stopped, errSilent) {
		f.Message = fmt.Sprintf("%s said nothing within %s of starting", r.agent.Name, longestStart)
		f.Hint = "It may hang on a busy machine. Lower max_concurrent or close other agents, then: sub-agy retry " + r.job.ID
	}

	r.tell(outcome.Notes...)
	r.post(func(j *job.Job) {
		if !outcome.Lost {
			j.Work.Conversation = cmp.Or(outcome.Answer.Conversation, j.Work.Conversation)
			j.Work.Briefed = j.Work.Briefed || outcome.Failure == nil
			j.Work.Spent = *j.Work.Spent.Plus(outcome.Answer.Usage)
			j.Work.Memo = outcome.Memo
		}
		j.Progress.Usage, j.Progress.AgentStatus, j.Progress.Activity = usedBefore.Plus(outcome.Answer.Usage), outcome.Answer.Status, ""
	})
	r.take(outcome.Answer, time.Since(began))
	return outcome, context.Cause(ctx)
}

// agentCommand gives the agent what any command of the job has, and its own sign-in and state.
func (r *runner) agentCommand(req agent.Request, launch agent.Launch) (proc.Command, error) {
	env, rules, err := r.space.env.AgentAccess(r.agent.Needs(), req.Scratch, req.Files)
	return proc.Command{
		Path: r.agent.Path, Args: launch.Args, Dir: req.Dir, Stdin: strings.NewReader(launch.Stdin),
		Env: env.With("PWD=" + req.Dir).With(launch.Env...), Sandbox: rules,
	}, err
}
