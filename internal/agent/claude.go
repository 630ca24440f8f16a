package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"subagy/internal/config"
	"subagy/internal/job"
)

var claudeProgram = program{
	name:    "claude",
	install: "Install or update Claude Code with `npm install -g @anthropic-ai/claude-code`.",
	signIn:  "Run `claude` and sign in with /login, or set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`.",
	models:  "`/model` in Claude Code lists the models of your account.",
}

// claude is the adapter for Claude Code.
type claude struct{}

// Needs leaves its settings and plugins read-only, since both hold hooks, and
// passes none of the variables that name the planner's own session.
func (claude) Needs() Needs {
	home := stateDir("CLAUDE_CONFIG_DIR", ".claude")
	needs := Needs{
		Env: []string{
			"ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*",
			"CLAUDE_CODE_DISABLE_*", "CLAUDE_CODE_MAX_*",
		},
		Dirs:  append(within(home, "projects", "sessions", "session-env", "shell-snapshots", "backups"), keychain()...),
		Files: within(home, ".credentials.json"),
		Reads: append(within(home, "."), inHome(".claude.json")...),
	}
	if claudeMayRenew(home, time.Now()) {
		needs.Dirs = append(needs.Dirs, within(home, ".")...)
		needs.Settings = within(home, "settings.json", "settings.local.json", "CLAUDE.md", "rules", "hooks", "commands", "agents", "skills", "plugins", "output-styles")
	}
	if os.Getenv("CLAUDE_CODE_USE_BEDROCK") != "" {
		needs.Env = append(needs.Env, "AWS_*")
		needs.Reads = slices.Concat(needs.Reads, inHome(".aws"), named("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"))
	}
	if os.Getenv("CLAUDE_CODE_USE_VERTEX") != "" {
		needs.Env = append(needs.Env, "CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*")
		needs.Reads = append(needs.Reads, cloudLogin("CLAUDE_CODE_USE_VERTEX")...)
	}
	return needs
}

func (claude) Quota(string) string { return "claude" }

func (claude) Validate(model, effort string) error {
	return claudeProgram.validate(model, effort, config.Efforts...)
}

func (c claude) Begin(req Request) (Launch, Stream, error) {
	if err := req.check(c); err != nil {
		return Launch{}, nil, err
	}
	schema, err := simplify(req.Schema, keepOptional)
	if err != nil {
		return Launch{}, nil, err
	}
	settings := `{"disableAllHooks":true}`
	if req.Confined {
		settings = `{"disableAllHooks":true,"sandbox":{"enabled":false}}`
	}
	args := flags{"-p", "--output-format", "stream-json", "--verbose", "--disable-slash-commands", "--settings", settings, "--add-dir", req.Root}
	if req.ReadOnly {
		args.add("--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config")
	} else { // it refuses --dangerously-skip-permissions as root
		args.add("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
	}
	args.set("--json-schema", schema)
	args.set("--model", req.Model)
	args.set("--effort", req.Effort)
	args.set("--resume", req.Conversation)
	env := []string{"DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1"} // the second keeps @path as text
	return Launch{Args: args, Env: env, Stdin: req.Prompt, Announces: true}, &claudeStream{record: newRecord(&claudeProgram, req)}, nil
}

type claudeLine struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Session string `json:"session_id"`
	Parent  string `json:"parent_tool_use_id"` // set on a subagent's lines
	Error   string `json:"error"`
	Message struct {
		Model   string        `json:"model"`
		Content []claudeBlock `json:"content"`
	} `json:"message"`
	Limit struct {
		Status   string `json:"status"`
		ResetsAt int64  `json:"resetsAt"`
	} `json:"rate_limit_info"`

	Failed     bool            `json:"is_error"` // whatever Subtype says
	Status     int             `json:"api_error_status"`
	Result     string          `json:"result"`
	Errors     []string        `json:"errors"`
	Structured json.RawMessage `json:"structured_output"`
	Turns      int             `json:"num_turns"`
	Usage      struct {
		Input      int64 `json:"input_tokens"`
		CacheWrite int64 `json:"cache_creation_input_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		Output     int64 `json:"output_tokens"`
		Details    struct {
			Thinking int64 `json:"thinking_tokens"`
		} `json:"output_tokens_details"`
	} `json:"usage"`
}

type claudeBlock struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Input   toolInput       `json:"input"`
	Call    string          `json:"tool_use_id"`
	Failed  bool            `json:"is_error"`
	Content json.RawMessage `json:"content"`
}

type claudeStream struct {
	record
	resetsAt *time.Time // of a usage limit that has been reached
}

func (s *claudeStream) Line(text []byte) []job.Event {
	var line claudeLine
	if s.answered || !decode(text, &line) || line.Parent != "" {
		return nil
	}
	switch line.Type {
	case "system":
		switch line.Subtype {
		case "init":
			s.start(line.Session)
		case "api_retry":
			s.retry(line.Error)
		}
	case "rate_limit_event":
		const year2100 = 4102444800
		if at := line.Limit.ResetsAt; line.Limit.Status == "rejected" && at > 0 && at < year2100 {
			s.resetsAt = new(time.Unix(at, 0).UTC())
		}
	case "assistant", "user":
		if line.Error == "" { // otherwise it is an API error dressed as a message
			s.message(&line)
		}
	case "result":
		s.result(&line)
	}
	return s.flush()
}

func (s *claudeStream) message(line *claudeLine) {
	s.useModel(line.Message.Model)
	for _, block := range line.Message.Content {
		switch {
		case block.Type == "text" && line.Type == "assistant":
			s.emit(s.words.message(block.Text)...)
		case block.Type == "tool_use" && block.Name != "StructuredOutput":
			s.call(block.ID, block.Name, block.Input)
		case block.Type == "tool_result" && block.Failed:
			s.called(block.Call, cmp.Or(contentText(block.Content), "failed"))
		case block.Type == "tool_result":
			s.called(block.Call, "")
		}
	}
}

func (s *claudeStream) result(line *claudeLine) {
	u := line.Usage
	s.spend(job.Usage{Input: u.Input + u.CacheWrite, CacheRead: u.CacheRead, Output: u.Output, Thinking: u.Details.Thinking})
	s.answer.Turns = line.Turns
	if line.Failed || strings.HasPrefix(line.Subtype, "error") {
		fault := cmp.Or(strings.Join(line.Errors, "; "), line.Result, line.Subtype)
		if line.Status != 0 {
			fault += fmt.Sprintf(" (HTTP %d)", line.Status)
		}
		s.finish(true, fault)
		return
	}
	if s.words.all.Len() == 0 {
		s.emit(s.words.message(line.Result)...)
	}
	s.deliver(line.Structured)
	s.finish(false, "")
}

func (s *claudeStream) End(exit Exit) Outcome {
	out := s.record.End(exit)
	if f := out.Failure; f != nil && s.resetsAt != nil && (f.Reason == job.QuotaSpent || f.Reason == job.RateLimit) {
		out.Failure, out.Retryable = s.failure(job.QuotaSpent, f.Message), false
		out.Failure.ResetsAt = s.resetsAt
	}
	return out
}
