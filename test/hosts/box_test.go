//go:build hosts

package hosts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"subagy/internal/job"
)

// box is one user's machine: a home, a repository, and hosts that are pointed
// at a mock model with a dummy key. Nothing else of the environment gets in.
type box struct {
	*model
	dir, home, project string
	env                []string
}

// The shim notes how each hook call ended, since a stop that is let through
// leaves no other trace.
const shim = `#!/bin/sh
[ "$1" = hook ] || exec %[1]s/sub-agy "$@"
%[1]s/sub-agy "$@"
code=$?
echo $code >>%[2]s/hook-$2
exit $code
`

// The worker makes the file that its plan names, once the test lets it.
const worker = `#!/bin/sh
name=$(grep -o 'Make [a-z]*\.txt' | head -n 1 | cut -d ' ' -f 2)
until [ -e %s/release-$name ]; do sleep 0.1; done
echo made >$name
echo '{"summary": "` + workersWords + `", "files_changed": [], "tests_passed": true}'
`

const workersWords = "These words are from the worker."

const codexConfig = `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

[projects.%q]
trust_level = "trusted"
`

const openCodeConfig = `{"$schema": "https://opencode.ai/config.json", "model": "mock/other", "provider": {"mock": {
	"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "dummy-key"}, "models": {"mock": {}, "other": {}}}}}`

const qwenConfig = `{"security": {"auth": {"selectedType": "openai", "apiKey": "dummy-key", "baseUrl": "%s/v1"}}, "privacy": {"usageStatisticsEnabled": false}}`

// instructions are where each worker finds the user's standing instructions.
var instructions = map[string]string{
	"claude": ".claude/CLAUDE.md", "codex": ".codex/AGENTS.md", "gemini": ".gemini/GEMINI.md",
	"opencode": ".config/opencode/AGENTS.md", "qwen": ".qwen/QWEN.md", "kimi": ".kimi-code/AGENTS.md",
}

func newBox(t *testing.T) *box {
	t.Parallel()
	dir, err := os.MkdirTemp(runDir, "")
	must(t, err)
	b := &box{model: newModel(t), dir: dir, home: dir + "/home", project: dir + "/project"}
	path := dir + "/bin:" + os.Getenv("PATH")
	b.env = []string{
		"HOME=" + b.home, "TMPDIR=" + dir + "/tmp", "PATH=" + path, "SHELL=/bin/bash", "TERM=xterm-256color", "LANG=C.UTF-8",
		"ANTHROPIC_BASE_URL=" + b.url, "ANTHROPIC_API_KEY=dummy-key", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"MOCK_API_KEY=dummy-key",
		"KIMI_MODEL_NAME=mock", "KIMI_MODEL_API_KEY=dummy-key", "KIMI_MODEL_BASE_URL=" + b.url + "/v1",
		"KIMI_DISABLE_TELEMETRY=1", "KIMI_CODE_NO_AUTO_UPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
		"GEMINI_API_KEY=dummy-key", "GOOGLE_GEMINI_BASE_URL=" + b.url,
	}
	for name, text := range map[string]string{
		"bin/sub-agy":                         fmt.Sprintf(shim, runDir, dir),
		"bin/worker":                          fmt.Sprintf(worker, dir),
		"tmp/.keep":                           "",
		"project/README.md":                   "A project about walruses.\n",
		"home/.profile":                       fmt.Sprintf("PATH='%s'\n", path), // Codex uses a login shell
		"home/.gitconfig":                     "[user]\nname = Dev\nemail = dev@example.com\n",
		"home/.config/sub-agy/config.toml":    "default_agent = 'worker'\n[agents.worker]\ncommand = ['worker']\n",
		"home/.codex/config.toml":             fmt.Sprintf(codexConfig, b.url, b.project),
		"home/.config/opencode/opencode.json": fmt.Sprintf(openCodeConfig, b.url),
		"home/.qwen/settings.json":            fmt.Sprintf(qwenConfig, b.url),
		"home/.gemini/settings.json":          `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`,
	} {
		b.write(name, text)
	}
	b.run("git", "init", "-q", "-b", "main")
	b.run("git", "add", ".")
	b.run("git", "commit", "-q", "-m", "Start")
	t.Cleanup(b.endJobs)
	return b
}

func (b *box) write(name, text string) {
	name = filepath.Join(b.dir, name)
	must(b.t, os.MkdirAll(filepath.Dir(name), 0o755))
	// A fork elsewhere in the suite would keep the file open, and so unfit to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	must(b.t, os.WriteFile(name, []byte(text), 0o755))
}

func (b *box) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(b.dir, name))
	return string(text)
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}
	return value
}

type listed struct {
	ID    string
	State job.State
}

func (b *box) jobs() []listed { return decode[[]listed](b.t, b.run("sub-agy", "list")) }

func (b *box) endJobs() {
	if b.t.Failed() {
		b.t.Log("jobs:", b.run("sub-agy", "status", "--all"))
	}
	for _, j := range b.jobs() {
		if j.State.Active() {
			b.run("sub-agy", "cancel", j.ID)
		}
	}
}

// release lets the worker make NAME.txt.
func (b *box) release(name string) { b.write("release-"+name+".txt", "") }

func planFor(name string) string {
	return strings.ReplaceAll("---\nscope: NAME.txt\nchecks:\n  - grep -qx made NAME.txt\n---\nMake NAME.txt\n", "NAME", name)
}
