package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"subagy/internal/config"
	"subagy/internal/job"
)

var codexProgram = program{
	name:    "codex",
	install: "Install or update Codex with `npm install -g @openai/codex`.",
	signIn:  "Run `codex login`, or set CODEX_API_KEY. If your provider's key is in another variable, name it in env_pass in your config.",
	models:  "`/model` in Codex lists the models of your account.",
}

// codex is the adapter for OpenAI's Codex.
type codex struct{}

// Needs takes the folder ~/.codex, since it cannot otherwise save its login.
func (codex) Needs() Needs {
	home := stateDir("CODEX_HOME", ".codex")
	return Needs{
		Env: append([]string{
			"CODEX_HOME", "CODEX_API_KEY", "CODEX_CA_CERTIFICATE", "OPENAI_*", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR",
		}, codexProviderKey(home)...),
		Dirs:     within(home, "."),
		Settings: within(home, "config.toml", ".env", "AGENTS.md", "AGENTS.override.md", "hooks.json", "rules", "prompts", "agents", "skills", "plugins"),
		Reads:    append(named("CODEX_CA_CERTIFICATE"), inHome(sharedInstructions)...),
	}
}

// codexProviderKey names the variable that holds the key of the user's own provider.
func codexProviderKey(home string) []string {
	var settings struct {
		Provider  string `toml:"model_provider"`
		Providers map[string]struct {
			Key string `toml:"env_key"`
		} `toml:"model_providers"`
	}
	text, err := os.ReadFile(filepath.Join(home, "config.toml"))
	if err != nil || toml.Unmarshal(text, &settings) != nil {
		return nil // Codex has its defaults, or will say what is wrong
	}
	if key := settings.Providers[settings.Provider].Key; validID(key) {
		return []string{key}
	}
	return nil
}

func (codex) Quota(string) string { return "codex" }

func (codex) Validate(model, effort string) error {
	return codexProgram.validate(model, effort, config.Efforts...)
}

func (c codex) Begin(req Request) (Launch, Stream, error) {
	if err := req.check(c); err != nil {
		return Launch{}, nil, err
	}
	args := flags{"exec", "--json", "--skip-git-repo-check", "--disable", "hooks", "-c", "approval_policy=never", "-c", "notify=[]"}
	switch {
	case req.Confined: // inside our sandbox, its own makes every command fail unseen
		args.add("-s", "danger-full-access")
		args.add("-c", "allow_login_shell=false") // which cannot read the profile, and would lose the user's PATH
	case req.ReadOnly:
		args.add("-s", "read-only")
	default:
		args.add("-s", "workspace-write", "--add-dir", req.Root)
	}
	if req.Schema != nil {
		schema, err := simplify(req.Schema, requireAll)
		if err != nil {
			return Launch{}, nil, err
		}
		path, err := req.save("schema-*.json", schema)
		if err != nil {
			return Launch{}, nil, err
		}
		args.add("--output-schema", path)
	}
	args.set("-m", req.Model)
	if req.Effort != "" {
		args.add("-c", "model_reasoning_effort="+req.Effort)
	}
	args.set("resume", req.Conversation) // after the flags, since it lacks some of them
	args.add("-")
	return Launch{Args: args, Stdin: req.Prompt, Announces: true}, &codexStream{newRecord(&codexProgram, req)}, nil
}

type codexLine struct {
	Type    string    `json:"type"`
	Thread  string    `json:"thread_id"`
	Message string    `json:"message"`
	Item    codexItem `json:"item"`
	Error   apiError  `json:"error"`
	Usage   struct {
		Input     int64 `json:"input_tokens"` // includes Cached
		Cached    int64 `json:"cached_input_tokens"`
		Output    int64 `json:"output_tokens"`
		Reasoning int64 `json:"reasoning_output_tokens"`
	} `json:"usage"`
}

type codexItem struct {
	toolInput
	ID      string      `json:"id"`
	Type    string      `json:"type"`
	Text    string      `json:"text"`
	Tool    string      `json:"tool"`
	Status  string      `json:"status"`
	Changes []toolInput `json:"changes"`
}

type codexStream struct{ record }

func (s *codexStream) Line(text []byte) []job.Event {
	var line codexLine
	if s.answered || !decode(text, &line) {
		return nil
	}
	switch line.Type {
	case "thread.started":
		s.start(line.Thread)
		s.useModel(s.req.Model)
	case "item.started", "item.completed":
		s.item(line.Item, line.Type == "item.completed")
	case "error": // only turn.failed is final
		if s.warning = tidy(line.Message); strings.HasPrefix(line.Message, "Reconnecting") {
			s.retry(line.Message)
		}
	case "turn.completed":
		u := line.Usage
		s.spendUpTo(job.Usage{Input: u.Input - u.Cached, CacheRead: u.Cached, Output: u.Output, Thinking: u.Reasoning})
		s.deliver(s.words.object)
		s.finish(false, "")
	case "turn.failed":
		s.finish(true, line.Error.Message)
	}
	return s.flush()
}

func (s *codexStream) item(item codexItem, completed bool) {
	switch item.Type {
	case "agent_message":
		if completed {
			s.emit(s.words.message(item.Text)...)
		}
	case "command_execution", "file_change", "mcp_tool_call", "web_search":
		if len(item.Changes) > 0 {
			item.toolInput = item.Changes[0]
		}
		s.call(item.ID, cmp.Or(item.Tool, item.Type), item.toolInput)
		if item.Status == "failed" || item.Status == "declined" {
			s.called(item.ID, item.Status)
		} else if completed {
			s.called(item.ID, "")
		}
	}
}
