package config

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"subagy/internal/job"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	t.Setenv("HOME", "/home/u")
	t.Setenv("SUB_AGY_CONFIG", filepath.Join(t.TempDir(), "config.toml"))
	write(t, Path(), text)
	return Load()
}

// wantError fails unless err exits 1, has a hint, and says want in its message or hint.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	e, ok := errors.AsType[*job.Error](err)
	if !ok || e.Code != job.ExitFailure || e.Hint == "" || !strings.Contains(e.Message+" | "+e.Hint, want) {
		t.Errorf("got %#v, want %q", err, want)
	}
}

const everyKey = `default_agent = "mine"
default_model = "m"
default_effort = "XHigh"
default_timeout = 0
queue_timeout = "1h30m"
check_timeout = "90s"
quota_wait = "1d"
max_concurrent = "8"
max_retries = 0
max_repairs = 1_0
agy_bin = "~/bin/agy"
sandbox = "off"
sandbox_writable = ["~", "cache", "/opt/x/"]
env_pass = "APP_*"
notify = ["./tell", "", "a/b"]
agents.other = { acp = "other" }

[agents.mine]
command = ["mine", "--flag"]
`

func TestEveryKey(t *testing.T) {
	got, err := load(t, "\ufeff"+strings.ReplaceAll(everyKey, "\n", "\r\n"))
	dir := filepath.Dir(Path())
	want := &Config{
		DefaultAgent: "mine", DefaultModel: "m", DefaultEffort: "xhigh",
		QueueTimeout: 90 * time.Minute, CheckTimeout: 90 * time.Second, QuotaWait: 24 * time.Hour,
		MaxConcurrent: 8, MaxRepairs: 10, AgyBin: "/home/u/bin/agy",
		Agents:          map[string]Agent{"mine": {Command: []string{"mine", "--flag"}}, "other": {Command: []string{"other"}, ACP: true}},
		SandboxWritable: []string{"/home/u", dir + "/cache", "/opt/x"},
		EnvPass:         []string{"APP_*"}, Notify: []string{dir + "/tell", "", "a/b"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v, %v\nwant %+v", got, err, want)
	}
	for _, c := range []*Config{got, Default()} {
		var back *Config
		data, err := json.Marshal(c)
		if err := errors.Join(err, json.Unmarshal(data, &back)); err != nil || !reflect.DeepEqual(back, c) {
			t.Errorf("through JSON: got %+v, %v", back, err)
		}
	}
}

func TestMissingFiles(t *testing.T) {
	t.Setenv("SUB_AGY_CONFIG", filepath.Join(t.TempDir(), "none.toml"))
	if c, err := Load(); err != nil || !reflect.DeepEqual(c, Default()) {
		t.Errorf("got %+v, %v", c, err)
	}
	if repo, err := LoadRepo(t.TempDir()); err != nil || len(repo.Checks)+len(repo.Setup) > 0 {
		t.Errorf("got %+v, %v", repo, err)
	}
	t.Setenv("SUB_AGY_CONFIG", t.TempDir())
	_, err := Load()
	wantError(t, err, "is a directory")
}

func TestBadSettings(t *testing.T) {
	for text, want := range map[string]string{
		"\ndefault_timeout = 30":               `config.toml, line 2: default_timeout: "30" has no unit`,
		"default_timeout = 30m":                "line 1: not valid TOML",
		"sandbox =\u00a0'on'":                  "no-break space",
		"max_retries = 1\nmax_retries = 2":     "line 2: not valid TOML",
		"quota_wait = '-1h'":                   "negative",
		"check_timeout = true":                 "a duration in quotes",
		"default_effort = 'hi'":                `one of low, medium, high, xhigh, max, not "hi"`,
		"default_model = 3.5":                  "text in quotes",
		"max_concurrent = 0":                   "1 or more",
		"max_repairs = 1.5":                    "whole number",
		"sandbox = 'no'":                       `"on" or "off"`,
		"sandbox_writable = ['$HOME/x']":       "not expanded",
		"sandbox_writable = ['']":              "no empty entry",
		"env_pass = ['*']":                     "variable names",
		"env_pass = ['A=b']":                   "without values",
		"notify = 'say done'":                  "the program, then each argument",
		"max_concurent = 2":                    "Did you mean max_concurrent?",
		"model = 'm'":                          "Did you mean default_model?",
		"[colour]":                             `unknown key "colour" | The keys allowed`,
		"checks = ['a']":                       "Move it to .subagy.toml",
		"default_agent = 'codx'":               "Did you mean codex?",
		"\n[agents.a]":                         `line 2: the agent "a" has no command`,
		"[agents.a]\ncommand = []":             "has no command",
		"[agents.a]\ncommand = ['']":           "line 2: agents.a.command must be",
		"[agents.a]\ncomand = ['a']":           "Did you mean command?",
		"[agents.a]\nsandbox = 'off'":          "Move it above",
		"[agents.a]\nacp = 'a'\ncommand = 'b'": "has both command and acp",
		"[[agents.a]]":                         "must be a table",
		"a = '\xff'":                           "not UTF-8",
	} {
		_, err := load(t, text)
		wantError(t, err, want)
	}
}

func TestLoadRepo(t *testing.T) {
	root := t.TempDir()
	write(t, filepath.Join(root, RepoFile), "checks = ['a # b', '[ -f c ]']\nsetup = 'npm ci'")
	got, err := LoadRepo(root)
	if want := (Repo{Checks: []string{"a # b", "[ -f c ]"}, Setup: []string{"npm ci"}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for text, want := range map[string]string{
		"check = 'a'":               "Did you mean checks?",
		"sandbox = 'off'":           ".subagy.toml, line 1: a repository may not set sandbox",
		"[checks]\na = 'b'":         "must be a list",
		"checks = [['go', 'test']]": "must be a list",
		"checks = ['`go test`']":    "backtick",
		`checks = ["! grep \bx f"]`: "control character",
	} {
		write(t, filepath.Join(root, RepoFile), text)
		_, err := LoadRepo(root)
		wantError(t, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(everyKey)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := load(t, text); err != nil {
			wantError(t, err, "config.toml")
		} else if c.MaxConcurrent < 1 || c.AgyBin == "" || c.DefaultTimeout < 0 {
			t.Errorf("accepted %+v", c)
		}
	})
}

func TestPath(t *testing.T) {
	home, xdg := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", xdg)
	t.Setenv("SUB_AGY_CONFIG", "")
	want := func(path string) {
		t.Helper()
		if got := Path(); got != path {
			t.Errorf("got %s, want %s", got, path)
		}
	}
	inHome, inXDG := home+"/.config/sub-agy/config.toml", xdg+"/sub-agy/config.toml"
	want(inXDG)
	write(t, inHome, "")
	want(inHome)
	write(t, inXDG, "")
	want(inXDG)
	t.Setenv("SUB_AGY_CONFIG", "~/mine.toml")
	want(home + "/mine.toml")
}

func TestStateDir(t *testing.T) {
	t.Setenv("HOME", "/home/u")
	for xdg, want := range map[string]string{"/s/": "/s/sub-agy", "": "/home/u/.local/state/sub-agy", "s": "/home/u/.local/state/sub-agy"} {
		t.Setenv("XDG_STATE_HOME", xdg)
		if got, err := StateDir(); got != want || err != nil {
			t.Errorf("%q: got %s, %v", xdg, got, err)
		}
	}
	t.Setenv("HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	_, err := StateDir()
	wantError(t, err, "Set HOME")
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{"0": 0, "1h30m": 90 * time.Minute, " 1.5d ": 36 * time.Hour} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"30": "write 30s, 30m, 30h or 30d", "-1s": "negative", "": "not a duration", "999999d": "not a duration"} {
		if _, err := ParseDuration(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"stauts": "status", "STAT": "stats", "lst": "list", "merge": "", "": ""} {
		if got, ok := Nearest(word, []string{"status", "stats", "list"}); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
