package agent

import (
	"cmp"
	"fmt"
	"strings"
	"syscall"
	"time"

	"subagy/internal/job"
)

// End judges the attempt. An adapter whose program needs more wraps it.
func (r *record) End(exit Exit) Outcome {
	r.words.stop()
	out := Outcome{Answer: r.answer}
	out.Answer.Text = r.words.all.String()
	if out.Answer.Structured != nil {
		out.Answer.Text = r.words.prose.String()
	}
	if exit.Lingered {
		exit.Code = 0
	}
	broke := !r.answered || r.failed || exit.Code != 0
	switch {
	case r.lost(exit, broke):
		out.Lost = true
		out.Failure = r.failure(job.AgentFailed, fmt.Sprintf("%s no longer has conversation %s", r.name, r.req.Conversation))
	case exit.TimedOut:
		out.Failure = r.timedOut(exit)
	case broke:
		out.Failure = r.explain(exit)
	case out.Answer.Structured == nil && strings.TrimSpace(out.Answer.Text) == "":
		out.Failure = r.failure(job.NoResult, r.name+" ended normally but gave no answer")
	}
	if out.Failure != nil {
		switch out.Failure.Reason {
		case job.Timeout, job.Network, job.RateLimit, job.NoResult:
			out.Retryable = true
		}
	}
	return out
}

func (r *record) lost(exit Exit, broke bool) bool {
	if !r.resuming() {
		return false
	}
	if r.started {
		return r.answer.Conversation != r.req.Conversation
	}
	return broke && patterns().lost.MatchString(r.fault+"\n"+exit.Stderr)
}

// timedOut looks for a spent quota first, since a program may retry one until
// the deadline, and another attempt would only do the same.
func (r *record) timedOut(exit Exit) *job.Failure {
	if reason, words := diagnose(r.fault, r.warning, exit.Stderr); reason == job.QuotaSpent {
		return r.failure(reason, words)
	}
	message := r.name + " ran out of time"
	switch {
	case !r.started && r.words.all.Len() == 0:
		message = r.name + " said nothing before it was stopped"
	case r.req.Timeout > 0:
		message = fmt.Sprintf("%s did not finish within %s", r.name, r.req.Timeout)
	}
	if r.warning != "" {
		message += "; its last error was: " + r.warning
	}
	return r.failure(job.Timeout, message)
}

// explain finds why the program failed. It reads errors only: the agent's own
// words may well be about quotas or sign-in.
func (r *record) explain(exit Exit) *job.Failure {
	if flag := patterns().badFlag.FindString(exit.Stderr); flag != "" && !r.started {
		return r.failure(job.NotInstalled, r.name+" is too old: "+flag)
	}
	killed := !r.answered && exit.Code == 128+int(syscall.SIGKILL) // so stderr tells only of errors that it got over
	if reason, words := diagnose(r.fault, exit.Stderr); reason != "" && !killed {
		if r.fault != "" && words != r.fault {
			words = r.fault + " (" + words + ")"
		}
		return r.failure(reason, words)
	}
	if r.fault != "" {
		return r.failure(job.AgentFailed, r.fault)
	}
	reason, message := job.AgentFailed, fmt.Sprintf("%s failed with exit code %d", r.name, exit.Code)
	switch {
	case !r.answered && !r.started && (exit.Code == 126 || exit.Code == 127):
		reason, message = job.NotInstalled, r.name+" could not be started"
	case !r.answered:
		reason, message = job.NoResult, fmt.Sprintf("%s exited with code %d and no result", r.name, exit.Code)
	case exit.Code == 0:
		message = r.name + " ended with status " + r.answer.Status
	}
	if last := cmp.Or(lastLines(exit.Stderr, 3), r.warning); last != "" {
		message += ": " + last
	}
	return r.failure(reason, message)
}

// failure adds the hint, and the time at which a spent quota resets.
func (p *program) failure(reason job.Reason, message string) *job.Failure {
	f := &job.Failure{Reason: reason, Message: tidy(message)}
	switch reason {
	case job.NotInstalled:
		f.Hint = p.install
	case job.Auth:
		f.Hint = p.signIn
	case job.BadModel:
		f.Hint = p.models + " Or leave out the model and the effort."
	case job.QuotaSpent:
		f.ResetsAt = resetTime(message, time.Now())
		f.Hint = "Use `sub-agy retry` once the quota has reset or been topped up, or choose another --model or --agent."
	case job.RateLimit:
		f.Hint = "Wait a minute and use `sub-agy retry`. If it happens often, lower max_concurrent."
	case job.Network:
		f.Hint = "Check your connection, your proxy and the service's status, then use `sub-agy retry`."
	case job.Denied:
		f.Hint = "Allow that action in " + p.name + "'s own settings, or use `sub-agy feedback` to suggest another way."
	case job.Timeout:
		f.Hint = "`sub-agy retry` carries on from where it stopped. For long tasks, raise --timeout."
	default:
		f.Hint = "`sub-agy tail --raw` shows what " + p.name + " printed, and `sub-agy retry` tries again."
	}
	return f
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
