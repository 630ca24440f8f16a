package agent

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"subagy/internal/config"
	"subagy/internal/job"
)

func jobError(t *testing.T, err error, code int) string {
	t.Helper()
	e, ok := errors.AsType[*job.Error](err)
	if !ok || e.Code != code || e.Hint == "" {
		t.Fatalf("got %#v, want exit %d and a hint", err, code)
	}
	return e.Message + " " + e.Hint
}

func TestFind(t *testing.T) {
	home := newHome(t)
	t.Setenv("PATH", t.TempDir())
	cfg := &config.Config{Agents: map[string]config.Agent{"mine": {Command: []string{"no-such-program"}}}}
	a, err := Find("agy", cfg)
	if err != nil || a.Path != home+"/.local/bin/agy" {
		t.Fatalf("off PATH: got %v, %v", a, err)
	}
	_, err = Find("agi", cfg)
	contains(t, jobError(t, err, job.ExitUsage), "agy, gemini, codex, claude, opencode, qwen, kimi, mine")
	_, err = Find("mine", cfg)
	contains(t, jobError(t, err, job.ExitNoAgent), "no-such-program", "[agents.mine]")
	_, err = Find("agy", &config.Config{AgyBin: home + "/elsewhere"})
	contains(t, jobError(t, err, job.ExitNoAgent), "install.sh")
}

func TestUsage(t *testing.T) {
	knob := newHome(t) + "/" + agyState + "/standin-usage"
	a, _ := Find("agy", &config.Config{})
	for mode, source := range map[string]string{"": "structured", "text": "text_fallback"} {
		write(t, knob, mode)
		q, err := Usage(t.Context(), a, testEnv(Needs{}))
		if err != nil || q.Source != source || len(q.Groups) != 2 {
			t.Fatalf("%s: got %+v, %v", source, q, err)
		}
		if b := q.Groups[1].Buckets[1]; b.Window != "5h" || b.RemainingPct != 75 || b.ResetTime == nil {
			t.Errorf("%s: got %+v", source, b)
		}
	}
	for mode, want := range map[string]string{"signed_out": "not signed in", "api_key": "uses an API key"} {
		write(t, knob, mode)
		_, err := Usage(t.Context(), a, testEnv(Needs{}))
		contains(t, jobError(t, err, job.ExitFailure), want)
	}

	write(t, knob, "hang")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, login, _ := askUsage(ctx, a, testEnv(Needs{}))
	equal(t, "a hang", login, "no_answer")
}

func TestInspect(t *testing.T) {
	for name, c := range map[string]struct{ preferred, version, usage, login, issue string }{
		"ready":            {"agy", "1.4.10", "", "ok", ""},
		"API key":          {"agy", "1.10.0", "api_key", "api_key", ""},
		"signed out":       {"agy", "1.5.0", "signed_out", "signed_out", "not signed in"},
		"old":              {"agy", "1.4.9", "", "ok", "older than 1.4.10"},
		"old but not used": {"codex", "1.4.9", "signed_out", "signed_out", ""},
		"default missing":  {"gone", "1.5.0", "", "ok", "not installed"},
		"default broken":   {"claude", "1.5.0", "", "ok", "did not tell its version"},
	} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t)
			write(t, home+"/"+agyState+"/standin-version", c.version)
			write(t, home+"/"+agyState+"/standin-usage", c.usage)
			write(t, home+"/.local/bin/codex", "#!/bin/sh\nsleep 600 &\necho codex-cli 0.177.4\n")
			write(t, home+"/.local/bin/claude", "#!/bin/sh\necho Node.js v20.1.0 crashed; exit 1\n")
			write(t, home+"/.local/bin/gemini", "#!/bin/sh\necho 0.72.0\n")
			in := Inspect(t.Context(), &config.Config{DefaultAgent: c.preferred, Agents: map[string]config.Agent{
				"gone": {Command: []string{"no-such-program"}}, "mine": {Command: []string{"touch", home + "/ran"}, ACP: true},
			}}, testEnv)

			equal(t, "login", in.Login, c.login)
			equal(t, "agy", *in.Agy.Version, c.version)
			equal(t, "codex", *in.Agents[2].Version, "0.177.4")
			equal(t, "found", [2]bool{in.Agents[7].Found, in.Agents[8].Found}, [2]bool{false, true})
			equal(t, "auth found", in.AuthFound, true)
			equal(t, "has issues", len(in.Issues) > 0, c.issue != "")
			equal(t, "hints", len(in.Hints), len(in.Issues))
			contains(t, strings.Join(in.Issues, ""), c.issue)
			if _, err := os.Stat(home + "/ran"); err == nil {
				t.Error("it ran the user's command")
			}
		})
	}
}
