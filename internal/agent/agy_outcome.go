package agent

import (
	"strings"

	"subagy/internal/job"
)

// agyError is the AGY_ERROR line of stderr, which tells of this run's failure.
type agyError struct {
	present   bool
	Retryable bool `json:"retryable"`
}

func findAgyError(stderr string) agyError {
	var e agyError
	for line := range strings.Lines(stderr) {
		if payload, ok := strings.CutPrefix(line, "AGY_ERROR:"); ok {
			e = agyError{present: true}
			decode([]byte(payload), &e)
		}
	}
	return e
}

// End believes neither SUCCESS nor ERROR without the other signs.
func (s *agyStream) End(exit Exit) Outcome {
	fatal := findAgyError(exit.Stderr)
	exit.TimedOut = exit.TimedOut || s.finished == "print_timeout" || strings.Contains(exit.Stderr, "[agy] print timeout after")
	// On resume, the result can repeat the error of an earlier turn.
	inherited := s.resuming() && !fatal.present && (!s.retried || s.final)

	switch {
	case exit.TimedOut:
		if inherited {
			s.fault = ""
		}
	case !s.failed || s.finished == "interrupted":
	case s.artifact && s.workFinished():
		s.failed, s.answer.FalseError, exit.Code = false, "artifact_path", 0
	case inherited && (s.rested || s.final) && s.answer.Status == "ERROR" && (exit.Code == 0 || exit.Lingered):
		s.failed, s.answer.FalseError = false, "stale_error"
	}

	out := s.record.End(exit)
	out.Memo = s.memo
	if strings.Contains(exit.Stderr, "background task(s) on exit") {
		out.Notes = append(out.Notes, "agy ended while a command of its own was still running, so it never saw how that came out")
	}
	refused := len(s.denied) > 0 || strings.Contains(exit.Stderr, "so it was auto-denied")
	switch f := out.Failure; {
	case out.Lost:
	case refused && s.answered && out.Answer.Structured == nil && (f == nil || f.Reason == job.NoResult):
		message := "agy stopped because it was refused permission"
		if len(s.denied) > 0 {
			message += " for " + job.Few(s.denied)
		}
		out.Failure, out.Retryable = s.failure(job.Denied, message), false
	case f == nil:
	case f.Reason == job.NoResult && !s.answered:
		if last := s.transcript.lastWords(s.answer.Conversation); last != "" {
			out.Answer.Text, out.Answer.Status, out.Answer.Recovered = last, "RECOVERED", true
		}
	case f.Reason == job.Auth:
		out.Retryable = !s.started // now and then it fails to read a good login
	case f.Reason == job.AgentFailed:
		out.Retryable = fatal.Retryable
	}
	return out
}

// workFinished reports whether the agent got as far as its answer in this run.
func (s *agyStream) workFinished() bool {
	if reason, _ := diagnose(s.fault); reason != "" {
		return false
	}
	if s.req.Schema != nil {
		return s.answer.Structured != nil
	}
	return s.rested && s.words.all.Len() > 0
}
