package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
)

const (
	defaultReport = `{"summary":"The stand-in ran its script.","files_changed":[],"tests_passed":true}`
	defaultReview = `{"verdict":"approve","summary":"The stand-in found nothing.","findings":[],"next_steps":[]}`
	defaultText   = "The stand-in answers.\n"

	quotaError = "Individual quota reached. Please upgrade your subscription to increase your limits. Resets in %s."
)

func (t *turn) succeed() (int, error) {
	r := result{Status: "SUCCESS"}
	answers := t.opts.schema != nil && !t.asked["no_report"] && !t.asked["stale_report"]
	switch {
	case answers && t.report != nil:
		t.Answer = t.report
	case answers && t.opts.schema.Properties["findings"] != nil:
		t.Answer = json.RawMessage(defaultReview)
	case answers:
		t.Answer = json.RawMessage(defaultReport)
	case t.response == "":
		t.say(defaultText)
	}
	if answers {
		t.say(string(t.Answer) + "\n")
	}
	t.spend.Total = t.spend.Input + t.spend.Output
	t.Usage = usage{Input: t.Usage.Input + t.spend.Input, Output: t.Usage.Output + t.spend.Output, Total: t.Usage.Total + t.spend.Total}
	t.step("agent_response", "DONE", object{"usage": t.spend})
	if answers {
		t.step("finish", "DONE", object{})
	}
	if answers || t.asked["stale_report"] {
		r.Structured = t.Answer
	}
	switch {
	case t.asked["stale_error"]:
		r.Status, r.Error = "ERROR", fmt.Sprintf(quotaError, "22h3m37s")
	case t.asked["artifact_error"]:
		r.Status, r.Error = "ERROR", "notes.md is not a valid artifact path; artifacts must be in "+statePath("brain", t.ID)
		return t.end(r, 1)
	}
	return t.end(r, 0)
}

func (t *turn) fail(kind, arg string) (int, error) {
	switch kind {
	case "quota":
		return t.fatal(fmt.Sprintf(quotaError, cmp.Or(arg, "1h0m0s")), "RESOURCE_EXHAUSTED", true)
	case "credits":
		return t.fatal("Your AI credits balance is too low to continue.", "RESOURCE_EXHAUSTED", false)
	case "auth":
		return t.fatal("Authentication expired. Please log back in.", "UNAUTHENTICATED", false)
	case "rate_limit":
		return t.fatal("Error 429, Message: Quota exceeded for requests per minute", "RESOURCE_EXHAUSTED", true)
	case "network":
		return t.fatal("There was a network issue connecting to the server, please try again.", "UNKNOWN", true)
	case "outage":
		return t.fatal("UNAVAILABLE (code 503): The service is currently unavailable.", "UNAVAILABLE", true)
	case "error":
		return t.fatal(cmp.Or(arg, "agent executor error"), "INVALID_ARGUMENT", false)
	case "bad_model":
		return t.end(result{Status: "ERROR", Error: "invalid model selection: model is not recognized as a known model", Finished: "error"}, 1)
	case "signed_out":
		return signedOut(t.opts), nil
	case "interrupted":
		return t.end(result{Status: "ERROR", Error: "interrupted", Finished: "interrupted"}, 1)
	case "timeout", "quiet_timeout":
		fmt.Fprintf(os.Stderr, "[agy] print timeout after %s with turn in progress; returning partial output\n", t.opts.timeout)
		if kind == "quiet_timeout" {
			return t.end(result{Status: "SUCCESS"}, 0)
		}
		problem := fmt.Sprintf("print timeout after %s with the turn still in progress; the response is partial", t.opts.timeout)
		return t.end(result{Status: "ERROR", Error: problem, Finished: "print_timeout"}, 3)
	case "denied":
		return t.end(result{Status: "SUCCESS", Denied: []object{{"action": "command", "display_name": "RunCommand"}}}, 0)
	case "empty":
		return t.end(result{Status: "SUCCESS"}, 0)
	case "crash":
		return strconv.Atoi(cmp.Or(arg, "1"))
	}
	return 0, fmt.Errorf("the script asked for an unknown failure %q", kind)
}

// fatal ends the turn as agy does when a model request fails for good.
func (t *turn) fatal(problem, status string, retryable bool) (int, error) {
	t.step("error_message", "DONE", object{})
	fmt.Fprintf(os.Stderr, "error: %s\nAGY_ERROR: ", problem)
	printJSON(os.Stderr, object{"short_error": problem, "status": status, "retryable": retryable})
	return t.end(result{Status: "ERROR", Error: problem, Finished: "error"}, 3)
}

func (t *turn) end(r result, code int) (int, error) {
	t.announce()
	if err := t.save(); err != nil {
		return 0, err
	}
	r.Conversation, r.Response, r.Turns, r.Usage = t.ID, t.response, t.Turns, t.Usage
	t.opts.printResult(r)
	return code, nil
}
