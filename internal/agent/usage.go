package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
)

// usageWait allows for agy's slowest known start, of 28 s.
const usageWait = 45 * time.Second

// What a question about the quota showed of agy's login: reply.Doctor's Login.
const (
	loginOK        = "ok"
	loginAPIKey    = "api_key"
	loginSignedOut = "signed_out"
	loginNoAnswer  = "no_answer"
	loginUnknown   = "unknown"
)

// Usage asks agy how much of its quota is left, which costs none of it. Its
// errors are *job.Error.
func Usage(ctx context.Context, a *Agent, env []string) (*reply.Quota, error) {
	if _, ok := a.Backend.(agy); !ok {
		return nil, job.Errorf(job.ExitFailure, "%s cannot tell its quota", a.Name).Hintf("Only agy can.")
	}
	quota, _, err := askUsage(ctx, a, env)
	if err != nil {
		return nil, err
	}
	return quota, nil
}

// probe runs a's program in the root folder, where no project's hooks or
// settings can load.
func probe(ctx context.Context, a *Agent, env []string, wait time.Duration, args ...string) (stdout, stderr []byte, code int, err error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return proc.Output(ctx, proc.Command{Path: a.Path, Args: args, Env: append(slices.Clip(env), agyNoUpdate), Dir: "/"})
}

func askUsage(ctx context.Context, a *Agent, env []string) (quota *reply.Quota, login string, problem *job.Error) {
	stdout, stderr, code, err := probe(ctx, a, env, usageWait, "-p", "/usage", "--output-format", "json")
	var answer usageReply
	if !decode(stdout, &answer) {
		_, object := cutObject(string(stdout))
		decode(object, &answer)
	}
	if quota := answer.quota(stdout); quota != nil && answer.Error == "" {
		return quota, loginOK, nil // even if it then failed to exit
	}
	reason, words := diagnose(answer.Error, string(stderr))
	words = tidy(cmp.Or(words, answer.Error, lastLines(string(stderr), 3)))
	switch {
	case reason == job.Auth:
		return nil, loginSignedOut, job.Errorf(job.ExitFailure, "agy is not signed in: %s", words).Hintf("%s", agyProgram.signIn)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, loginNoAnswer, job.Errorf(job.ExitFailure, "agy did not answer when asked for its quota").
			Hintf("It may be signed in all the same. Check your connection, close other busy agents and try again.")
	case err != nil:
		return nil, loginUnknown, job.Errorf(job.ExitFailure, "run agy: %v", err).Hintf("%s", agyProgram.install)
	case patterns().badFlag.Match(stderr):
		return nil, loginUnknown, job.Errorf(job.ExitFailure, "agy is too old: %s", words).Hintf("%s", agyProgram.install)
	case code == 2 && !bytes.Contains(stderr, []byte("goroutine ")): // a panic exits 2 as well
		return nil, loginAPIKey, job.Errorf(job.ExitFailure, "agy has no quota to show when it uses an API key").
			Hintf("See the key's limits in Google AI Studio or the Google Cloud console.")
	}
	return nil, loginUnknown, job.Errorf(job.ExitFailure, "agy did not tell its quota: %s", cmp.Or(words, "it printed none")).
		Hintf("Run `agy -p /usage` to see what it says.")
}

type usageReply struct {
	Response string `json:"response"`
	Error    string `json:"error"`
	Command  struct {
		Data struct {
			Groups []struct {
				Name    string `json:"name"`
				Buckets []struct {
					Name        string   `json:"name"`
					Window      string   `json:"window"`
					Description string   `json:"description"`
					Remaining   *float64 `json:"remaining_fraction"`
					Reset       string   `json:"reset_time"`
				} `json:"buckets"`
			} `json:"groups"`
		} `json:"data"`
	} `json:"command"`
}

// quota reads the structured figures, or else the table of text. It returns nil if there is neither.
func (r *usageReply) quota(stdout []byte) *reply.Quota {
	q := &reply.Quota{OK: true, Source: "structured"}
	for _, g := range r.Command.Data.Groups {
		for _, b := range g.Buckets {
			if b.Remaining != nil {
				_, resetIn, _ := strings.Cut(b.Description, "refresh in ")
				addBucket(q, g.Name, cmp.Or(b.Window, b.Name), *b.Remaining*100, b.Reset, strings.TrimSuffix(resetIn, "."))
			}
		}
	}
	if len(q.Groups) > 0 {
		return q
	}
	q.Source = "text_fallback"
	for line := range strings.Lines(cmp.Or(r.Response, string(stdout))) {
		var cells []string
		for cell := range strings.SplitSeq(strings.ReplaceAll(line, "  ", "\t"), "\t") {
			if cell = strings.TrimSpace(cell); cell != "" {
				cells = append(cells, cell)
			}
		}
		if len(cells) < 3 {
			continue
		}
		if percent, err := strconv.ParseFloat(strings.TrimSuffix(cells[2], "%"), 64); err == nil && percent >= 0 && percent <= 100 {
			addBucket(q, cells[0], cells[1], percent, strings.Join(cells[3:], " "), "")
		}
	}
	if len(q.Groups) == 0 {
		return nil
	}
	return q
}

func addBucket(q *reply.Quota, group, window string, percent float64, resetAt, resetIn string) {
	switch window = strings.ToLower(window); {
	case strings.Contains(window, "week"):
		window = "weekly"
	case strings.Contains(window, "five hour"):
		window = "5h"
	}
	bucket := reply.QuotaBucket{Window: window, RemainingPct: math.Round(percent*10) / 10, ResetIn: job.OrNull(resetIn)}
	if at, err := time.Parse(time.RFC3339, resetAt); err == nil {
		bucket.ResetTime = &at
	}
	i := slices.IndexFunc(q.Groups, func(g reply.QuotaGroup) bool { return g.Name == group })
	if i < 0 {
		i, q.Groups = len(q.Groups), append(q.Groups, reply.QuotaGroup{Name: group})
	}
	q.Groups[i].Buckets = append(q.Groups[i].Buckets, bucket)
}
